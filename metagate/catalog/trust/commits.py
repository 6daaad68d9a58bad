"""A lakehouse table's commits, as crawls and change feeds see them. Everything here blocks."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from metagate.adapters import Commit
from metagate.catalog.trust.evidence import COMMIT, Evidence, Write, as_rows, encode, stored
from metagate.lineage.signals import believed, count_of
from metagate.store import trust
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.view import View

# Iceberg's name for a compaction, and Delta's for those and for changes of metadata.
_UPKEEP = (
    *("replace", "optimize", "vacuum start", "vacuum end", "reorg", "fsck", "compute stats", "cluster by"),
    *("set tblproperties", "unset tblproperties", "add columns", "add column", "change column"),
    *("drop columns", "rename column", "replace columns", "update schema", "upgrade protocol"),
    *("add constraint", "drop constraint", "add feature", "drop feature", "update field metadata"),
)
_MOST_UPKEEP = 8
_TABLES_AT_ONCE = 200


class Seen(NamedTuple):
    time: float
    commit: Commit | None = None
    """None where only the time of the table's last commit is known."""


def add_commits(evidence: Evidence, commits: Iterable[Seen], now: float) -> None:
    for moment, commit in commits:
        identity = str(round(moment * 1000))
        if commit and commit.operation in _UPKEEP:
            evidence.upkeep = list(dict.fromkeys([*evidence.upkeep, identity]))[-_MOST_UPKEEP:]
            evidence.retract_write(identity)
        elif identity not in evidence.upkeep:
            moment, is_guessed = believed(moment, now)
            rows = count_of(commit.rows_added) if commit else None
            evidence.add_write(Write(moment, COMMIT, identity, rows, is_guessed=is_guessed))


def record_commits(store: Store, intent: Intent, seen: Mapping[str, Sequence[Seen]], followed: bool) -> None:
    """By canonical name. A table of which nothing is new costs no write."""
    names = list(seen)
    for start in range(0, len(names), _TABLES_AT_ONCE):
        some = {name: seen[name] for name in names[start : start + _TABLES_AT_ONCE]}
        with store.view() as view:
            if not _news(view, some, followed):
                continue
        with store.write(intent) as transaction:
            trust.put_evidence(transaction, as_rows(COMMIT, _news(transaction, some, followed)))


def _news(view: View, seen: Mapping[str, Sequence[Seen]], followed: bool) -> dict[str, Evidence]:
    known, news, now = stored(view, COMMIT, seen), {}, time.time()
    for name, commits in seen.items():
        before = encode(evidence := known.get(name) or Evidence())
        evidence.is_followed = followed
        add_commits(evidence, commits, now)
        if encode(evidence) != before:
            evidence.time, news[name] = now, evidence
    return news
