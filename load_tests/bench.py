"""What the scenarios share: the size of the run, the workload, and a place for servers."""

import asyncio
import json
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from load_tests.calls import Decisions
from load_tests.findings import CALM_SHARE, Findings
from load_tests.generator.arrivals import Meter, Window, closed_loop, open_loop
from load_tests.generator.tallies import Tally
from load_tests.generator.wires import Traffic
from load_tests.oracle import Oracle
from load_tests.servers.cerbos import cerbos
from load_tests.servers.gateway import Doors, Gateway, gateway
from load_tests.servers.opa import opa
from load_tests.servers.process import Server, Site
from load_tests.workload import Json, make_plain_policy, make_plain_requests, make_policy, make_requests


@dataclass(frozen=True)
class Size:
    rules: int = 100_000
    scales: Sequence[int] = (1_000, 10_000, 100_000, 1_000_000)
    """The sizes of policy tried in process."""
    requests: int = 50_000
    tables: int = 100_000
    partitions: int = 100_000
    seconds: float = 2.0
    """Of one turn. Servers that are compared take turns, since a machine's speed drifts."""
    rounds: int = 7
    soak_seconds: float = 600
    pace: float = 1.0
    """Scales every rate."""
    repeat_seconds: float = 40
    """The most that a scenario spends on repeating turns which the host disturbed."""
    assets: int = 1_000_000
    """In the inventory that is searched."""
    edges: int = 5_000_000
    affected: int = 10_000
    """The assets in one impact."""


SMOKE = Size(
    2_000,
    (500, 2_000),
    500,
    500,
    120,
    seconds=0.2,
    rounds=1,
    soak_seconds=1,
    pace=0.1,
    repeat_seconds=0,
    assets=2_000,
    edges=5_000,
    affected=100,
)
MOST_REPEATS = 2


@dataclass
class Bench:
    size: Size
    rates: Mapping[str, float]
    findings: Findings
    scratch: Path
    core: int
    deployment: Doors | None = None
    """A running server to measure, in place of those started here."""
    own_requests: Sequence[Json] = ()

    @cached_property
    def policy(self) -> Json:
        return make_policy(self.size.rules)

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.policy)

    @cached_property
    def uniform(self) -> Decisions:
        if self.own_requests:
            return Decisions(self.own_requests, None)
        return Decisions(make_requests(self.policy, self.size.requests), self.oracle)

    @cached_property
    def skewed(self) -> Decisions:
        return Decisions(make_requests(self.policy, self.size.requests, skewed=True), self.oracle)

    @cached_property
    def plain_policy(self) -> Json:
        return make_plain_policy(self.size.rules)

    @cached_property
    def plain(self) -> Decisions:
        return Decisions(
            make_plain_requests(self.plain_policy, self.size.requests), Oracle(self.plain_policy)
        )

    @property
    def seconds(self) -> float:
        """Of all the turns of one kind of traffic."""
        return self.size.seconds * self.size.rounds

    def rate(self, door: str, share: float = 1.0) -> float:
        return self.rates[door] * share * self.size.pace

    def site(self) -> Site:
        return Site(Path(tempfile.mkdtemp(dir=self.scratch)), self.core)

    def gateway(self, policy: Json | None = None, **settings: Any) -> AbstractContextManager[Gateway]:
        return gateway(self.site(), json.dumps(policy or self.policy).encode(), **settings)

    def opa(self) -> AbstractContextManager[tuple[Server, Traffic]]:
        return opa(self.site(), self.plain_policy, self.plain.requests)

    def cerbos(self) -> AbstractContextManager[tuple[Server, Traffic]]:
        return cerbos(self.site(), self.plain_policy, self.size.requests)

    @contextmanager
    def subject(self) -> Iterator[tuple[Doors, Meter]]:
        if self.deployment:
            yield self.deployment, float
        else:
            with self.gateway() as started:
                yield started.doors, started.server.cpu_seconds

    async def warm(self, traffic: Traffic) -> None:
        """Connections, imports and compilers. Its latencies are left out, but not its failures."""
        tally = Tally(
            f"{traffic.name}, warming up",
            None,
            [await closed_loop(traffic, 4, seconds=self.size.seconds / 4)],
        )
        if tally.failures:
            self.findings.keep(tally)

    async def calmly(self, turn: Callable[[], Awaitable[Window]]) -> Window:
        """Repeat a turn in which the host withheld the cores. Latency has no say, and failures are kept."""
        window = await turn()
        for _ in range(MOST_REPEATS):
            if (
                window.stolen <= CALM_SHARE * window.seconds
                or self.findings.repeated_seconds() >= self.size.repeat_seconds
            ):
                break
            window, other = sorted([window, await turn()], key=lambda each: each.stolen / each.seconds)
            self.findings.set_aside(Tally(other.traffic.name, None, [other]))
        return window

    async def at_half_rates(
        self, doors: Doors, during: Callable[[Traffic, float], Awaitable[Window]], *, control: bool = False
    ) -> None:
        """Each door's p99 `during` something. With `control`, a turn without that comes just before."""
        for door in self.rates:
            traffic, rate = self.uniform.traffic(doors, door), self.rate(door, 0.5)
            await self.warm(traffic)
            if control:
                window = await self.calmly(partial(open_loop, traffic, [(rate, self.seconds)]))
                before = self.findings.keep(Tally(f"{traffic.name}, undisturbed", rate, [window]))
            window = await self.calmly(partial(during, traffic, rate))
            tally = self.findings.keep(Tally(traffic.name, rate, [window]))
            note = (
                f"undisturbed {before.milliseconds(99):.1f} ms" if control else f"over {tally.seconds:.0f} s"
            )
            self.findings.p99(f"{door}_p99", tally, note)

    async def beside(self, other: Traffic, tally: Tally, traffic: Traffic, rate: float) -> Window:
        """A turn of `traffic`, while `other` comes at the rate of its tally."""
        assert tally.rate
        window, others = await asyncio.gather(
            open_loop(traffic, [(rate, self.seconds)]), open_loop(other, [(tally.rate, self.seconds)])
        )
        tally.add(others)
        return window

    async def take_turns(
        self, entrants: Sequence[tuple[Traffic, float, Meter]], length: float = 1
    ) -> list[Tally]:
        """Open-loop load on each in turn, at its rate."""
        tallies = [self.findings.keep(Tally(traffic.name, rate)) for traffic, rate, _ in entrants]
        for traffic, _, _ in entrants:
            await self.warm(traffic)
        for _ in range(self.size.rounds):
            for tally, (traffic, rate, meter) in zip(tallies, entrants, strict=True):
                tally.add(
                    await self.calmly(
                        partial(open_loop, traffic, [(rate, self.size.seconds * length)], meter)
                    )
                )
        return tallies
