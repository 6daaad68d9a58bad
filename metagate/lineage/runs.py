"""From the events of a job's runs, in any order and any number of times, to the one statement that holds.

The newest run that succeeded and named a dataset replaces all before it. Later runs that are still open add
to it. Failed runs count only while nothing else is known.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from metagate.lineage.statements import Flow, How, Link, Node, Ref, Statement
from metagate.model.errors import InvalidArgument

MOST_RUNS = 16
MOST_DATASETS = 5_000
MOST_PAIRS = 20_000
MOST_FLOWS = 100_000
_CLOCK_ERROR_SECONDS = 86_400

SHOWING: dict[How, int] = {"indirect": 0, "count": 1, "mask": 2, "copy": 3, "transform": 4}
"""Of two ways between the same columns, the higher describes both."""


class Outcome(IntEnum):
    """Of two that are reported for one run, the higher holds."""

    OPEN = 0
    FAILED = 1
    SUCCEEDED = 2


class Run(Struct, frozen=True, omit_defaults=True):
    """What one event says of a run, or all so far. Runs are stored, so every later release must read them."""

    id: str
    time: float
    """Of its newest event."""
    accepted: float
    outcome: Outcome
    said: Statement
    guessed: tuple[Link, ...] = ()
    """From its SQL, for the outputs of which no event gives the column lineage."""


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
    if excess := _excess(new.said):
        raise InvalidArgument(f"its run has {excess}")
    ordered = sorted([*others, new], key=lambda run: (run.time, run.id))
    if (at := _last_good(ordered)) is None:
        return ordered[-MOST_RUNS:]
    # An older run that is open may yet end after the good one.
    earlier = [run for run in ordered[:at] if run.outcome is Outcome.OPEN]
    later = ordered[at + 1 :][-MOST_RUNS:]
    return [*earlier[max(0, len(earlier) + len(later) - MOST_RUNS) :], ordered[at], *later]


def statement_of(runs: Sequence[Run]) -> Statement:
    """Takes what `with_run` gives. Equal lineage gives equal statements, without a time."""
    at = _last_good(runs)
    counted = [run for run in runs[at or 0 :] if run.outcome is not Outcome.FAILED]
    if not any(_has_lineage(run.said) for run in counted):
        counted = list(runs)
    return reduce(_within_limits, map(_with_guesses, counted))


def join_flows(flows: Iterable[Flow]) -> tuple[Flow, ...]:
    """One for each pair of columns, in order."""
    best: dict[tuple[str, str], Flow] = {}
    for flow in flows:
        known = best.setdefault((flow.source, flow.target), flow)
        if known is not flow and SHOWING[flow.how] > SHOWING[known.how]:
            best[flow.source, flow.target] = flow
    return tuple(sorted(best.values()))


def join_nodes(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """One for each name, in order. Where they differ, the later is right."""
    joined: dict[Ref, Node] = {}
    for node in nodes:
        joined[node.ref] = _one_node(joined[node.ref], node) if node.ref in joined else node
    return tuple(joined[ref] for ref in sorted(joined))


def join_links(links: Iterable[Link]) -> tuple[Link, ...]:
    """One for each pair of datasets, in order."""
    joined: dict[tuple[Ref, Ref], Link] = {}
    for link in links:
        known = joined.get(ends := (link.source, link.target))
        if known is None or known.flows is None:
            joined[ends] = link if known is None or link.flows is not None else known
        elif link.flows and link.flows != known.flows:
            joined[ends] = replace(known, flows=join_flows(known.flows + link.flows))
    return tuple(joined[ends] for ends in sorted(joined))


def _has_lineage(said: Statement) -> bool:
    return bool(said.inputs or (said.job and said.outputs))


def _last_good(runs: Sequence[Run]) -> int | None:
    for at in reversed(range(len(runs))):
        if runs[at].outcome is Outcome.SUCCEEDED and _has_lineage(runs[at].said):
            return at
    return None


def _one_run(older: Run, newer: Run) -> Run:
    outcome, guessed = max(older.outcome, newer.outcome), join_links(older.guessed + newer.guessed)
    return Run(newer.id, newer.time, newer.accepted, outcome, _sum(older.said, newer.said), guessed)


def _sum(older: Statement, newer: Statement) -> Statement:
    if older == newer:
        return newer
    return replace(
        newer,
        job=_one_node(older.job, newer.job) if older.job and newer.job else newer.job,
        inputs=join_nodes(older.inputs + newer.inputs),
        outputs=join_nodes(older.outputs + newer.outputs),
        links=join_links(older.links + newer.links),
        note=newer.note or older.note,
    )


def _within_limits(older: Statement, newer: Statement) -> Statement:
    return older if _excess(both := _sum(older, newer)) else both


def _one_node(older: Node, newer: Node) -> Node:
    if older == newer:
        return newer
    return replace(
        newer,
        aliases=tuple(sorted({*older.aliases, *newer.aliases})),
        kind=newer.kind or older.kind,
        description=newer.description or older.description,
        owner=newer.owner or older.owner,
        columns=newer.columns or older.columns,
    )


def _with_guesses(run: Run) -> Statement:
    said = run.said
    stated = {link.target for link in said.links if link.flows is not None} if run.guessed else ()
    if not (guessed := [link for link in run.guessed if link.target not in stated]):
        return said
    inputs = join_nodes([*(Node(link.source) for link in guessed), *said.inputs])
    return _within_limits(said, replace(said, inputs=inputs, links=tuple(guessed)))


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
