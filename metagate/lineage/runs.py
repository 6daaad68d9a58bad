"""From the events of a job's runs, in any order and any number of times, to the one statement that holds.

The newest run that succeeded and named a dataset replaces all before it. Later runs that are still open add
to it. Failed runs count only while nothing else is known.

Most runs say what the last one said. So statements stay packed here, where they are compared as bytes, and
what two of them add up to is remembered.
"""

import hashlib
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import reduce
from operator import attrgetter

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace

from metagate.lineage.joining import join_links, join_nodes, join_statements
from metagate.lineage.memo import Memo
from metagate.lineage.packing import packed
from metagate.lineage.statements import Link, Node, Statement
from metagate.model.errors import InvalidArgument

MOST_RUNS = 16
MOST_DATASETS = 5_000
MOST_PAIRS = 20_000
MOST_FLOWS = 100_000
_CLOCK_ERROR_SECONDS = 86_400
_REMEMBERED_BYTES = 16 << 20
# No statement this short is past a limit: that takes 283 datasets, and each takes over 20 bytes.
_HARMLESS_BYTES = 5_000
_NO_LINKS = Raw(msgspec.msgpack.encode(()))


class Outcome(IntEnum):
    """Of two that are reported for one run, the higher holds."""

    OPEN = 0
    FAILED = 1
    SUCCEEDED = 2


class Run(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one event says of a run, or all so far. Runs are stored, so every later release must read them."""

    id: str
    time: float
    """Of its newest event."""
    accepted: float
    outcome: Outcome
    packed: Raw = field(name="said")
    guessed: Raw = _NO_LINKS
    """Links from its SQL, for the outputs of which no event gives the column lineage."""

    @property
    def said(self) -> Statement:
        return unpack(self.packed)

    @property
    def reporter(self) -> str:
        return _outline(self.packed).reporter


class _Outline(Struct, gc=False):
    """Of a packed statement."""

    reporter: str
    job: Raw = Raw()
    inputs: tuple[Raw, ...] = ()
    outputs: tuple[Raw, ...] = ()


unpack = msgspec.msgpack.Decoder(Statement).decode
_links = msgspec.msgpack.Decoder(tuple[Link, ...]).decode
_outline = msgspec.msgpack.Decoder(_Outline).decode
_ORDER = attrgetter("time", "id")
_answers = Memo[Raw | int](_REMEMBERED_BYTES)


def pack(value: Statement | tuple[Link, ...]) -> Raw:
    return packed(value) if value else _NO_LINKS


def with_run(runs: Sequence[Run], new: Run) -> list[Run]:
    """Those that can still matter, oldest first. Raises `InvalidArgument` for a run past the limits."""
    horizon = new.accepted + _CLOCK_ERROR_SECONDS
    others = []
    for run in runs:
        if run.id == new.id:
            new = _one_run(run, new) if run.time <= new.time else _one_run(new, run)
        else:
            # Or one event from a wrong clock would outrank the job's runs for years.
            others.append(replace(run, time=run.accepted) if new.time <= horizon < run.time else run)
    if len(new.packed) > _HARMLESS_BYTES:
        _checked(new.packed)
    ordered = sorted([*others, new], key=_ORDER)
    if (at := _last_good(ordered)) is None:
        return ordered[-MOST_RUNS:]
    # An older run that is open may yet end after the good one.
    earlier = [run for run in ordered[:at] if run.outcome is Outcome.OPEN]
    later = ordered[at + 1 :][-MOST_RUNS:]
    return [*earlier[max(0, len(earlier) + len(later) - MOST_RUNS) :], ordered[at], *later]


def packed_statement_of(runs: Sequence[Run]) -> Raw:
    """Takes what `with_run` gives. Equal lineage gives equal statements, without a time."""
    if len(runs) == 1:
        return _with_guesses(runs[0])
    at = _last_good(runs)
    counted = [run for run in runs[at or 0 :] if run.outcome is not Outcome.FAILED]
    if not any(map(_has_lineage, counted)):
        counted = list(runs)
    return reduce(_packed_within_limits, map(_with_guesses, counted))


def _remembered(work: Callable[..., Raw]) -> Callable[..., Raw]:
    """For a function of packed values. An answer that is one of them is kept as its place."""
    name = work.__name__.encode()

    def recall(*values: Raw) -> Raw:
        key = hashlib.sha256(b"".join(values)).digest() + name
        if (answer := _answers.get(key)) is None:
            if (answer := work(*values)) in values:
                _answers.put(key, values.index(answer), 0)
            else:
                _answers.put(key, answer, len(answer))
        return values[answer] if isinstance(answer, int) else answer

    return recall


@_remembered
def _checked(said: Raw) -> Raw:
    if excess := _excess(unpack(said)):
        raise InvalidArgument(f"its run has {excess}")
    return said


@_remembered
def _packed_sum(older: Raw, newer: Raw) -> Raw:
    return pack(join_statements(unpack(older), unpack(newer)))


@_remembered
def _packed_within_limits(older: Raw, newer: Raw) -> Raw:
    return pack(_within_limits(unpack(older), unpack(newer)))


@_remembered
def _packed_links(older: Raw, newer: Raw) -> Raw:
    return pack(join_links(_links(older) + _links(newer)))


def _has_lineage(run: Run) -> bool:
    said = _outline(run.packed)
    return bool(said.inputs or (said.job and said.outputs))


def _last_good(runs: Sequence[Run]) -> int | None:
    for at in reversed(range(len(runs))):
        if runs[at].outcome is Outcome.SUCCEEDED and _has_lineage(runs[at]):
            return at
    return None


def _one_run(older: Run, newer: Run) -> Run:
    said = newer.packed if older.packed == newer.packed else _packed_sum(older.packed, newer.packed)
    guessed = newer.guessed if older.guessed == newer.guessed else _packed_links(older.guessed, newer.guessed)
    return Run(newer.id, newer.time, newer.accepted, max(older.outcome, newer.outcome), said, guessed)


def _within_limits(older: Statement, newer: Statement) -> Statement:
    return older if _excess(both := join_statements(older, newer)) else both


def _with_guesses(run: Run) -> Raw:
    return run.packed if run.guessed == _NO_LINKS else _packed_with_guesses(run.packed, run.guessed)


@_remembered
def _packed_with_guesses(given: Raw, guesses: Raw) -> Raw:
    said = unpack(given)
    stated = {link.target for link in said.links if link.flows is not None}
    if not (guessed := [link for link in _links(guesses) if link.target not in stated]):
        return given
    inputs = join_nodes([*(Node(link.source) for link in guessed), *said.inputs])
    return pack(_within_limits(said, replace(said, inputs=inputs, links=tuple(guessed))))


def _excess(said: Statement) -> str:
    """The graph is written under the store's one lock, so no statement may take long."""
    inputs, outputs = len(said.inputs), len(said.outputs)
    for what, count, limit in (
        ("datasets", inputs + outputs, MOST_DATASETS),
        ("pairs of an input and an output", inputs * outputs, MOST_PAIRS),
        ("pairs of columns", sum(len(link.flows or ()) for link in said.links), MOST_FLOWS),
    ):
        if count > limit:
            return f"{count:,} {what}; the limit is {limit:,}"
    return ""
