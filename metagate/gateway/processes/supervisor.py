"""Starting the node's processes, keeping them running, and stopping them."""

import gc
import logging
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from metagate.gateway.processes import background, loading, worker
from metagate.gateway.processes.children import STOP_SIGNALS, Beat, Child, Children
from metagate.gateway.processes.listeners import Listeners
from metagate.gateway.processes.node import Node
from metagate.gateway.processes.reloading import Reloader
from metagate.gateway.telemetry.logs import configure_logging, name_process
from metagate.model.errors import NotReady
from metagate.store.store import Store

TICK_SECONDS = 0.05
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.05, 5.0
# A process that lasted this long was no crash loop.
STEADY_SECONDS = 10.0
# A worker that hangs still gets its share of new connections, and jobs that hang protect nothing new.
SILENCE_SECONDS = 30.0
# Beyond the drain and the grace, for closing sources and flushing the audit.
CLOSING_SECONDS = 3.0

log = logging.getLogger(__name__)


class _Post:
    """A place that some process should always fill."""

    def __init__(self, start: Callable[[], Child], on_death: Callable[[], None]) -> None:
        self._start = start
        self._on_death = on_death
        self._pause = FIRST_PAUSE_SECONDS
        self._beats, self._silence = 0, 0.0
        self._due: float | None = None
        self._fill()

    def tend(self, elapsed: float) -> None:
        child, now = self.child, time.monotonic()
        if child.status is None:
            self._silence = 0.0 if child.beats != self._beats else self._silence + elapsed
            self._beats = child.beats
            if child.beats and self._silence > SILENCE_SECONDS:
                log.error("%s has been stuck for %.0fs", child.name, self._silence)
                child.send(signal.SIGKILL)
        elif self._due is None:
            steady = now - self._since > STEADY_SECONDS
            self._pause = FIRST_PAUSE_SECONDS if steady else min(2 * self._pause, LONGEST_PAUSE_SECONDS)
            self._due = now + self._pause
            self._on_death()
            log.error(
                "%s (pid %d) is gone, and will be restarted: %s",
                child.name,
                child.pid,
                child.error or "it stopped",
            )
        elif now >= self._due:
            try:
                self._fill()
            except OSError as error:
                log.error("%s cannot be restarted yet: %s", child.name, error.strerror)
                self._due = now + LONGEST_PAUSE_SECONDS

    def _fill(self) -> None:
        self.child = self._start()
        self._since, self._beats, self._silence = time.monotonic(), 0, 0.0
        self._due = None
        log.info("%s has pid %d", self.child.name, self.child.pid)


def serve(path: Path) -> None:
    """Serve a configuration file until SIGTERM or SIGINT."""
    node = Node(path)
    configure_logging(node.settings.log)
    name_process("supervisor")
    with ExitStack() as stack:
        _Supervisor(node, stack).run()


class _Supervisor:
    def __init__(self, node: Node, stack: ExitStack) -> None:
        self._node = node
        self._stack = stack
        self._children = Children()
        self._listeners: Listeners | None = None
        self._stopping = False

    def run(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, self._ask_to_stop)
        try:
            self._serve()
        except _Stopped:
            log.info("stopping")
        finally:
            self._stop()

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True
        self._children.interrupt()

    def _serve(self) -> None:
        node = self._node
        # This imports the store's driver, which each child would otherwise load and hold for itself.
        with suppress(Exception):  # The loader meets the same fault, and reports it.
            Store(node.store_address).close()
        # The collector would write to every inherited object, and so copy the pages that children share.
        gc.freeze()
        gc.enable()
        self._run_child("check", node.plan.build)
        # Before the store is touched: a server started twice by mistake must not change the policy.
        thrift = node.settings.thrift.listeners if node.settings.thrift else ()
        listeners = self._listeners = Listeners(node.settings.server, [each.address for each in thrift])
        self._stack.enter_context(closing(listeners))
        node.make_room(self._stack)
        reloader = Reloader(node, self._start_aside, self._run_child)
        try:
            self._run_child("loader", partial(loading.prepare, node))
        except NotReady:
            reloader.load_policy(edited=False)
        if node.settings.policy is None:
            log.warning("no policy file is configured, so only rules written through the API allow anything")

        posts = [self._worker_post(listeners, number) for number in range(node.settings.server.workers)]
        while not all(post.child.beats for post in posts):
            self._listen()
            if error := next((post.child.error for post in posts if post.child.error), None):
                raise error
            for post in posts:
                post.tend(0.0)
        start = partial(self._children.start, "background", partial(self._run_background, listeners))
        posts.append(_Post(start, node.metrics.background_restarted))
        for settings, address in zip(thrift, listeners.thrift_addresses, strict=True):
            log.info("serving Thrift on %s", address)
            if node.settings.auth and not settings.asks_certificates:
                log.warning(
                    '"auth" does not cover the Thrift listener %s: %s can %s; set its "tls" with "client_ca"',
                    address,
                    "anyone in its trusted networks" if settings.trusted_networks else "any local user",
                    f'act as "{settings.user}"' if settings.user else "claim to be anyone",
                )
        scheme = "https" if node.settings.server.tls else "http"
        log.info("the console is at %s://%s/", scheme, listeners.http_address)
        log.info("serving gRPC on %s and HTTP on %s", listeners.grpc_address, listeners.http_address)
        while True:
            filled = all(post.child.status is None for post in posts)
            elapsed = self._listen(reloader.seconds_to_next_look if filled else TICK_SECONDS)
            reloader.step()
            for post in posts:
                post.tend(elapsed)

    def _worker_post(self, listeners: Listeners, number: int) -> _Post:
        def work(beat: Beat) -> None:
            worker.run(self._node, number, listeners.grpc_address, listeners.take(number), beat)

        def on_death() -> None:
            self._node.metrics.forget(number)
            self._node.metrics.worker_restarted()

        return _Post(partial(self._children.start, f"worker-{number}", work), on_death)

    def _run_background(self, listeners: Listeners, beat: Beat) -> None:
        listeners.close()
        background.run(self._node, beat)

    def _start_aside(self, name: str, work: Callable[[], object]) -> Child:
        def without_ports(_: Beat) -> None:
            if self._listeners:
                self._listeners.close()
            work()

        return self._children.start(name, without_ports)

    def _run_child(self, name: str, work: Callable[[], object]) -> None:
        child = self._start_aside(name, work)
        while child.status is None:
            self._listen()
        if error := child.error:
            raise error

    def _listen(self, seconds: float = TICK_SECONDS) -> float:
        """Gives the time waited, less any in which this process was itself suspended."""
        began = time.monotonic()
        self._children.listen(seconds)
        if self._stopping:
            raise _Stopped
        return min(time.monotonic() - began, seconds)

    def _stop(self) -> None:
        if self._listeners:
            self._listeners.close()
        server = self._node.settings.server
        for number, seconds in (
            (signal.SIGTERM, server.drain + server.grace + CLOSING_SECONDS),
            (signal.SIGKILL, 1.0),
        ):
            for child in self._children.alive:
                child.send(number)
            end = time.monotonic() + seconds
            while self._children.alive and time.monotonic() < end:
                self._children.listen(TICK_SECONDS)


class _Stopped(BaseException):
    """A signal asked for it. No handler of errors should catch this."""
