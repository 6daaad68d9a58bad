"""What events say of the data itself: which run wrote it, how much, and how its checks came out.

A run's facts are spread over its events: Spark gives row counts while it runs, and a COMPLETE may name no
output. So what is known of a job's last runs is kept, and their events may come in any order.
"""

import hashlib
from collections.abc import Iterable
from enum import IntEnum
from typing import Literal, NamedTuple

import msgspec
from msgspec import Raw, Struct

from metagate.lineage.packing import packed
from metagate.lineage.statements import Ref

CLOCK_SLACK_SECONDS = 300.0
"""A time that lies further ahead is that of a wrong clock."""
MOST_CHECKS = 1_000
"""Of one dataset."""
NO_JOB = Raw(msgspec.msgpack.encode(None))

_MOST_OPEN, _MOST_ENDED = 16, 3
_LARGEST_COUNT = 2**63 - 1

Verdict = Literal["", "passed", "warned", "failed"]


class Step(IntEnum):
    OTHER = 0
    START = 1
    COMPLETE = 2
    FAIL = 3


class Dataset(Struct, frozen=True, array_like=True, gc=False):
    """Stored, so every later release must read it."""

    key: int
    names: Raw
    """Packed: its name in the event, and then its aliases."""
    rows: int | None = None
    size: int | None = None
    is_written: bool = True
    """False for an output that is only dropped, renamed or altered."""

    @classmethod
    def named(cls, ref: Ref, aliases: Iterable[Ref] = ()) -> "Dataset":
        return cls(key_of(ref), packed((ref, *aliases)))


class Assertion(NamedTuple):
    name: str
    column: str
    verdict: Verdict


class Signal(Struct, gc=False):
    """From one event."""

    source: str
    job: Raw
    """Its packed name, or `NO_JOB`."""
    run: str
    step: Step
    time: float
    is_guessed: bool
    """Whether `time` is that of its arrival, since its own is missing or cannot be."""
    outputs: tuple[Dataset, ...]
    checked: tuple[tuple[Dataset, tuple[Assertion, ...]], ...] = ()


class Progress(Struct, array_like=True, gc=False):
    """Of one run. Stored, so every later release must read it."""

    run: str
    started: float = 0.0
    completed: float = 0.0
    failed: float = 0.0
    is_guessed: bool = False
    outputs: tuple[Dataset, ...] = ()

    @property
    def has_succeeded(self) -> bool:
        """Spark follows a FAIL with a COMPLETE, so only a new START lifts a failure."""
        return self.completed > 0 and (not self.failed or self.failed < self.started <= self.completed)


def key_of(ref: Ref) -> int:
    digest = hashlib.blake2b(f"{ref.namespace}\0{ref.name}".encode(errors="surrogatepass"), digest_size=8)
    return int.from_bytes(digest.digest()) >> 1


def believed(stated: float | None, accepted: float) -> tuple[float, bool]:
    """The time to go by, and whether it is a guess."""
    if stated is None or stated > accepted + CLOCK_SLACK_SECONDS:
        return accepted, True
    # Zero stands for no time at all.
    return max(1.0, min(stated, accepted)), False


def count_of(value: float | None) -> int | None:
    """Producers write -1 for what they do not know."""
    return int(value) if value is not None and 0 <= value <= _LARGEST_COUNT else None


def larger(one: int | None, other: int | None) -> int | None:
    return one if other is None else other if one is None else max(one, other)


def advance(runs: list[Progress], signal: Signal) -> tuple[Progress, tuple[Dataset, ...]]:
    """Changes `runs`. Gives the signal's run and, if that has ended, the outputs that are now decided."""
    for progress in runs:
        if progress.run == signal.run:
            break
    else:
        runs.append(progress := Progress(signal.run))
    ended = max(progress.completed, progress.failed)
    if signal.is_guessed and ended:
        # Or each repeat of the event would be news.
        signal.time = ended
    if signal.step is Step.START:
        progress.started = max(progress.started, signal.time)
    elif signal.step is Step.FAIL:
        progress.failed = max(progress.failed, signal.time)
    elif signal.step is Step.COMPLETE and signal.time > progress.completed:
        progress.completed, progress.is_guessed = signal.time, signal.is_guessed
    outputs = _joined(progress.outputs, signal.outputs) if progress.outputs else signal.outputs
    if signal.step < Step.COMPLETE and (not ended or progress.started > ended):
        progress.outputs = outputs
        return progress, ()
    progress.outputs = ()
    return progress, outputs


def worth_keeping(runs: list[Progress]) -> list[Progress]:
    if len(runs) <= _MOST_ENDED:
        return runs
    waiting = [one for one in runs if one.outputs]
    return [one for one in runs if not one.outputs][-_MOST_ENDED:] + waiting[-_MOST_OPEN:]


def _joined(older: tuple[Dataset, ...], newer: tuple[Dataset, ...]) -> tuple[Dataset, ...]:
    if older == newer:
        return newer
    joined = {one.key: one for one in older}
    for one in newer:
        old = joined.get(one.key, one)
        names = max(one.names, old.names, key=len)
        rows, size = larger(old.rows, one.rows), larger(old.size, one.size)
        joined[one.key] = Dataset(one.key, names, rows, size, old.is_written and one.is_written)
    return tuple(joined.values())
