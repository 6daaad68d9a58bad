"""One serving worker: putting its parts together, and running them until it is told to stop."""

import asyncio
import logging
import socket
import sys
from collections.abc import Coroutine
from contextlib import AsyncExitStack, closing
from typing import Any

import uvloop

from metagate.audit.log import DecisionLog
from metagate.cache.answers import AnswerCache
from metagate.catalog.access import Access
from metagate.catalog.caller import Caller
from metagate.catalog.crawls.requests import Crawls
from metagate.catalog.decision_history import DecisionHistory
from metagate.catalog.engines.judge import Judges
from metagate.catalog.engines.naming import Naming
from metagate.catalog.events.watching import Watching
from metagate.catalog.federation import Federation
from metagate.catalog.gate.checking import Gate
from metagate.catalog.gate.mode_calls import ModeCalls
from metagate.catalog.governance.annotations import Annotations
from metagate.catalog.governance.invalidations import Invalidations
from metagate.catalog.governance.rollbacks import Rollbacks
from metagate.catalog.governance.rules import Rules
from metagate.catalog.governance.write_history import WriteHistory
from metagate.catalog.governance.writer import Writer
from metagate.catalog.ingestion.dead_letters import DeadLetters
from metagate.catalog.ingestion.intake import Intake
from metagate.catalog.inventory.history import History
from metagate.catalog.lineage.impact import Impact
from metagate.catalog.lineage.names import Names
from metagate.catalog.links import catalogs_of
from metagate.catalog.meaning.calls import Definitions
from metagate.catalog.mounts import Mounts
from metagate.catalog.offline.reconciling import Reconciliation
from metagate.catalog.offline.snapshots import Snapshots
from metagate.catalog.ownership.calls import Ownership
from metagate.catalog.principals import Principals
from metagate.catalog.queries.running import Queries
from metagate.catalog.recorder import Recorder
from metagate.catalog.registration.assets import Registrations
from metagate.catalog.registration.kinds import Kinds
from metagate.catalog.registry.importing import Imports
from metagate.catalog.registry.service import Registry
from metagate.catalog.search.searching import Search
from metagate.catalog.search.usage import keep_saving_usage
from metagate.catalog.serving import Serving
from metagate.catalog.state.layout import Layout
from metagate.catalog.state.live import LiveState
from metagate.catalog.state.tailing import Tail
from metagate.catalog.trust.calls import Trust
from metagate.gateway.admission import Admission
from metagate.gateway.auth.authenticator import Authenticator
from metagate.gateway.config import Config
from metagate.gateway.dispatch import Dispatcher
from metagate.gateway.grpc_door import GrpcDoor
from metagate.gateway.http_door import HttpDoor
from metagate.gateway.lineage_door import LineageDoor
from metagate.gateway.methods import UseCases
from metagate.gateway.processes.children import STOP_SIGNALS, Beat
from metagate.gateway.processes.node import Node
from metagate.gateway.registry.door import RegistryDoor
from metagate.gateway.server_settings import Address
from metagate.gateway.shadow_notice import ShadowNotice
from metagate.gateway.telemetry.metrics import MountSample, Sample
from metagate.gateway.telemetry.tracing import Tracing
from metagate.gateway.trino_door import TrinoDoor
from metagate.gateway.trino_names import mapped_catalogs
from metagate.store.store import Store

# At the default of 5 ms, one busy adapter thread would alone use half of a decision's latency budget.
SWITCH_INTERVAL_SECONDS = 0.0005
REPORT_SECONDS = 0.25

log = logging.getLogger(__name__)


def run(node: Node, number: int, grpc_address: Address, listeners: list[socket.socket], beat: Beat) -> None:
    async def main() -> None:
        async with AsyncExitStack() as stack:
            await _Worker(node, number, stack).serve(grpc_address, listeners, beat)

    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    # Not `uvloop.run`, which would then wait for threads that a dead source may hold.
    uvloop.new_event_loop().run_until_complete(main())


class _Worker:
    def __init__(self, node: Node, number: int, stack: AsyncExitStack) -> None:
        settings, server = node.settings, node.settings.server
        self._node = node
        self._stack = stack
        self._draining = False
        self._shadow = ShadowNotice()
        self._metrics = node.metrics.for_worker(number)
        self._cache = AnswerCache(settings.cache.max_size)
        self._mounts = stack.enter_context(closing(Mounts(self._cache)))
        self._audit = stack.enter_context(
            closing(DecisionLog(node.audit_folder, settings.audit.decisions, number))
        )
        self._recorder = Recorder(self._audit)
        store = Store(node.store_address)
        tail = Tail(store, node.copy_of(store))
        self._state = LiveState(tail, node.barrier, number, settings.store.max_outage, self._mounts.forget)
        self._authenticator = Authenticator(node.auth) if node.auth else None
        self._admission = Admission(server.max_in_flight, self._metrics.shed)
        tracing = stack.enter_context(closing(Tracing(settings.tracing)))
        principals = Principals(node.directory)
        writer = stack.enter_context(
            closing(Writer(store, self._state, principals, self._recorder, node.store_is_temporary))
        )
        self._serving = Serving(
            self._mounts,
            Names(),
            self._state,
            principals,
            self._recorder,
            writer,
            store,
            node.store_is_temporary,
            node.data_dir,
            node.audit_folder,
            stack.enter_context(closing(Queries(self._state, store, node.store_address))),
            settings.health,
        )
        use_cases = self._use_cases(self._serving)
        dispatcher = Dispatcher(
            use_cases,
            self._authenticator,
            self._admission,
            self._metrics,
            tracing,
            self._record_refusal,
        )
        self._grpc = GrpcDoor(dispatcher, server.tls or None)
        judges = Judges(self._serving)
        self._trino = TrinoDoor(dispatcher, judges, self._mounts)
        self._http = HttpDoor(
            dispatcher,
            server.tls or None,
            server.grace,
            self._is_ready,
            self._scrape,
            self._trino,
            LineageDoor(dispatcher, use_cases.intake),
            RegistryDoor(dispatcher, Registry(self._serving)),
        )
        self._thrift = self._metastore = None
        self._thrift_settings = settings.thrift
        if settings.thrift:
            # Imported here because Hive's generated code takes a tenth of a second to load.
            from metagate.catalog.engines.metastore.service import Metastore
            from metagate.gateway.thrift.door import ThriftDoor

            self._metastore = Metastore(judges, self._mounts, use_cases.invalidations, writer)
            self._thrift = ThriftDoor(dispatcher, self._metastore, settings.thrift)

    async def serve(self, grpc_address: Address, listeners: list[socket.socket], beat: Beat) -> None:
        server = self._node.settings.server
        self._configure(self._node.plan.build())
        await self._state.start()
        stopping = asyncio.Event()
        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        for work in (
            self._admission.watch(self._grpc.queue.length),
            self._node.directory.watch(),
            self._follow_config(),
            keep_saving_usage(self._serving),
        ):
            self._run_beside(work)
        await self._report()
        await self._grpc.open(grpc_address)
        await self._http.open(listeners[0])
        if self._thrift:
            await self._thrift.open(listeners[1:])
        self._run_beside(self._keep_reporting(beat))
        await stopping.wait()
        self._draining = True
        await self._report()
        await asyncio.sleep(server.drain)
        thrift = [self._thrift.close(server.grace)] if self._thrift else []
        await asyncio.gather(self._grpc.close(server.grace), self._http.close(), *thrift)
        if self._authenticator:
            await self._authenticator.close()

    def _use_cases(self, serving: Serving) -> UseCases:
        node, mounts, writer = self._node, serving.mounts, serving.writer

        return UseCases(
            Federation(serving),
            Access(serving.state, serving.principals, serving.recorder),
            Invalidations(writer, mounts),
            Annotations(serving),
            Rules(writer, mounts),
            Rollbacks(writer),
            WriteHistory(writer),
            DecisionHistory(node.audit_folder),
            Impact(serving),
            self._stack.enter_context(closing(Intake(serving, node.settings.ingestion))),
            DeadLetters(serving),
            Crawls(serving),
            History(serving),
            Registrations(serving),
            Kinds(serving),
            Search(serving),
            self._stack.enter_context(closing(Watching(serving))),
            Gate(serving),
            ModeCalls(serving),
            Snapshots(serving),
            Reconciliation(serving),
            Imports(serving),
            Ownership(serving),
            Trust(serving),
            Definitions(serving),
        )

    def _record_refusal(self, caller: Caller, request: object) -> None:
        self._recorder.refused(caller, request, self._state.picture.position.revision)

    def _run_beside(self, work: Coroutine[Any, Any, None]) -> None:
        self._stack.callback(asyncio.create_task(work).cancel)

    def _configure(self, config: Config) -> None:
        # With no wait between the two, so that no request meets a mount under another's case rule.
        self._mounts.configure(config.mounts)
        self._serving.names.catalogs = mapped_catalogs(config)
        self._serving.names.brokers = config.settings.registry.aliases
        self._serving.names.configure(config.mounts)
        self._state.configure(Layout(config.cases, config.importing, catalogs_of(config.mounts)))
        naming, shadow = None, {"trino": config.settings.trino.shadow}
        if self._thrift_settings and self._metastore:
            # Its listeners stay open until a restart, so a section that was deleted still counts.
            thrift = self._thrift_settings = config.settings.thrift or self._thrift_settings
            naming = Naming(self._mounts, thrift.separator, thrift.unprefixed)
            shadow["thrift"] = thrift.shadow and config.settings.thrift is not None
            self._metastore.configure(
                naming, shadow=shadow["thrift"], catalogs=config.settings.trino.thrift_catalogs
            )
        self._trino.configure(config.settings.trino, naming)
        self._shadow.set(shadow)

    async def _follow_config(self) -> None:
        async for config in self._node.edited_configs():
            try:
                if self._authenticator and config.settings.auth:
                    self._authenticator.reconfigure(config.settings.auth)
                self._configure(config)
            except Exception:
                log.exception("configuration could not be applied")

    def _is_ready(self) -> bool:
        return self._state.is_ready and not self._draining

    async def _keep_reporting(self, beat: Beat) -> None:
        while True:
            beat()
            self._shadow.remind()
            await asyncio.sleep(REPORT_SECONDS)
            await self._report()

    async def _report(self) -> None:
        state = self._state
        mounts = [
            MountSample(
                mount.name, mount.status().health, *mount.cache_counts(), state.awaits_tags(mount.name)
            )
            for mount in self._mounts
        ]
        sample = Sample(
            ready=self._is_ready(),
            revision=state.picture.position.revision,
            store_revision=state.tail.store_revision,
            lag_seconds=state.lag,
            store_reachable=not state.fault,
            rules=state.picture.index.rule_count,
            in_flight=self._admission.in_flight,
            cache_bytes=self._cache.used_bytes,
            decisions=self._recorder.counts,
            audit_written=self._audit.written,
            audit_dropped=self._audit.dropped,
            mounts=mounts,
            shadow=self._shadow.doors,
            unenforced=self._recorder.unenforced,
        )
        self._metrics.publish(sample)
        await self._grpc.set_ready(sample.ready)

    async def _scrape(self) -> tuple[bytes, str]:
        await self._report()
        return await asyncio.to_thread(self._node.metrics.render)
