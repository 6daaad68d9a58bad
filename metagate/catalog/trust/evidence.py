"""What one witness has said of one asset's data. It is stored, so every later release must read it."""

from collections.abc import Iterable
from operator import attrgetter

import msgspec
from msgspec import Raw, Struct

from metagate.lineage.signals import MOST_CHECKS, NO_JOB, Verdict, larger
from metagate.model.names import fold
from metagate.store import trust
from metagate.store.inventory import id_of
from metagate.store.view import View

COMMIT, COLUMN, REGISTRATION = "commit", "column", "registration"
"""The witnesses beside events, and the sources of what they say."""

MOST_WRITES = 5
SEVERITY: dict[Verdict, int] = {"": 0, "passed": 1, "warned": 2, "failed": 3}

# A job may run only some of its checks, so one that it leaves out has not at once been removed.
_LEFT_OUT_SECONDS = 3 * 86_400.0
_SILENT_SECONDS = 35 * 86_400.0
_TIME = attrgetter("time")


class Write(Struct, array_like=True, gc=False):
    time: float
    source: str
    id: str
    """Of the run, the query or the commit. For a column, its name."""
    rows: int | None = None
    size: int | None = None
    is_guessed: bool = False
    job: Raw = NO_JOB


class Result(Struct, array_like=True, gc=False):
    name: str
    column: str
    verdict: Verdict
    time: float
    source: str
    job: Raw = NO_JOB


class Evidence(Struct, array_like=True, gc=False):
    time: float = 0.0
    """When the witness last spoke."""
    naming: int = 0
    """For events: the fingerprint of the configuration under which their dataset was given its asset."""
    writes: list[Write] = []
    """Oldest first."""
    results: list[Result] = []
    frequency: float | None = None
    """That of the registrations."""
    upkeep: list[str] = []
    """The last commits that are known to have changed no data."""
    is_followed: bool = False
    """For commits: whether a feed tells of each, where otherwise only crawls do."""

    def add_write(self, new: Write) -> None:
        writes = self.writes
        for old in writes:
            if old.id == new.id:
                if not new.is_guessed and (old.is_guessed or new.time > old.time):
                    old.time, old.is_guessed = new.time, False
                old.rows, old.size = larger(old.rows, new.rows), larger(old.size, new.size)
                break
        else:
            writes.append(new)
        writes.sort(key=_TIME)
        del writes[:-MOST_WRITES]

    def retract_write(self, identity: str) -> None:
        self.writes = [one for one in self.writes if one.id != identity]

    def add_results(self, new: Iterable[Result]) -> None:
        results = newest_results([*self.results, *new])
        by_job: dict[bytes, float] = {}
        for one in results:
            job = bytes(one.job)
            by_job[job] = max(one.time, by_job.get(job, 0.0))
        floor = max(by_job.values(), default=0.0) - _SILENT_SECONDS
        current = (
            one for one in results if one.time >= max(floor, by_job[bytes(one.job)] - _LEFT_OUT_SECONDS)
        )
        self.results = list(current)[:MOST_CHECKS]


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Evidence).decode


def newest_results(results: Iterable[Result]) -> list[Result]:
    """One for each check, worst first. Of two from the same moment, the worse holds."""
    newest: dict[tuple[str, str], Result] = {}
    for one in sorted(results, key=lambda one: (bool(one.verdict), one.time, SEVERITY[one.verdict])):
        newest[one.name, fold(one.column)] = one
    return sorted(newest.values(), key=lambda one: (-SEVERITY[one.verdict], one.name, one.column))


def row_of(witness: str, name: str) -> int:
    return id_of(f"\0{witness} {name}")


def stored(view: View, witness: str, names: Iterable[str]) -> dict[str, Evidence]:
    """By canonical name, for those of which the witness has spoken."""
    rows = {row_of(witness, name): name for name in names}
    return {rows[row]: decode(data) for row, _, data in trust.evidence_by_id(view, rows)}


def as_rows(witness: str, said: dict[str, Evidence]) -> list[tuple[int, int, bytes]]:
    return [(row_of(witness, name), id_of(name), encode(one)) for name, one in said.items()]
