"""What new events change of the runs that are kept for their reporter, and so of the graph."""

from collections.abc import Callable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from metagate.catalog.trust.heard import News, hear
from metagate.lineage.runs import Run, packed_statement_of, unpack, with_run
from metagate.lineage.signals import Progress, Signal, worth_keeping
from metagate.lineage.statements import Statement
from metagate.store import inbox
from metagate.store.inbox import Event

# A statement that is only repeated gets a new time this often, from which the age of its nodes is told.
_CONFIRM_SECONDS = 3600.0


class _Kept(Struct, gc=False):
    """For one reporter. It is stored, so every later release must read it."""

    runs: list[Run] = []
    recorded: float = 0.0
    """The time of its statement in the graph, which must always grow."""
    progress: list[Progress] = []


class Read(Struct, gc=False):
    """Its event is seldom needed again, and thousands of them would take fresh memory in every step."""

    parcel: bytes
    place: int
    run: Run
    signal: Signal | None

    @property
    def event(self) -> Event:
        return inbox.unpack(self.parcel)[self.place]


class Update(Struct, gc=False):
    reporter: int
    kept: bytes
    statement: Statement | None
    """None if the graph has it."""
    weight: int
    reads: list[Read]
    news: list[News]
    confirmed: float
    """If not 0, when it said again what the graph has."""


_decode = msgspec.msgpack.Decoder(_Kept).decode


def update_of(
    reporter: int,
    stored: bytes | None,
    reads: list[Read],
    bury: Callable[[Event, float, BaseException], None],
) -> Update | None:
    """`bury` gets each event that cannot be used. None if none can."""
    kept = _Kept() if stored is None else _decode(stored)
    runs, used, news, confirmed = kept.runs, [], list[News](), 0.0
    for read in reads:
        try:
            runs = with_run(runs, read.run)
            if read.signal:
                hear(kept.progress, read.signal, news)
            used.append(read)
        except Exception as error:
            bury(read.event, read.run.accepted, error)
    if not used:
        return None
    packed, statement, weight = packed_statement_of(runs), None, 1
    if not kept.runs or packed != packed_statement_of(kept.runs):
        said = unpack(packed)
        kept.recorded = max(kept.recorded + 0.001, used[-1].run.accepted)
        statement, weight = replace(said, time=kept.recorded), _weight_of(said)
    elif used[-1].run.accepted > kept.recorded + _CONFIRM_SECONDS:
        kept.recorded = confirmed = used[-1].run.accepted
    data = msgspec.msgpack.encode(_Kept(runs, kept.recorded, worth_keeping(kept.progress)))
    weight += len(data) // 2_000 + len(news) // 2
    return Update(reporter, data, statement, weight, used, news, confirmed)


def _weight_of(said: Statement) -> int:
    """Roughly what recording it costs, where keeping a reporter's runs is 1."""
    nodes = said.inputs + said.outputs
    details = sum(len(node.columns) for node in nodes) + sum(len(link.flows or ()) for link in said.links)
    return 5 + 3 * len(nodes) + (details + len(said.inputs) * len(said.outputs)) // 4
