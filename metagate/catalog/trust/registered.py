"""What deploys say of an asset's data. Everything here blocks."""

import time
from collections.abc import Collection, Sequence

from google.protobuf.timestamp_pb2 import Timestamp

from metagate.catalog.registration.claims import Claim
from metagate.catalog.trust.evidence import (
    REGISTRATION,
    Evidence,
    Result,
    Write,
    as_rows,
    newest_results,
    row_of,
    stored,
)
from metagate.lineage.signals import believed, count_of
from metagate.model.names import fold
from metagate.store import registrations, trust
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.v1.registration_pb2 import Registration

# So that a deploy which is repeated at once writes nothing.
_SEEN_SECONDS = 60.0


def note_registered(
    transaction: Transaction, changed: Sequence[Claim], seen: Sequence[Claim], ended: Collection[str]
) -> None:
    """After the registrations are stored. `seen` are all those of the call, changed or not."""
    now, present = time.time(), {claim.name for claim in (*changed, *seen)}
    known = stored(transaction, REGISTRATION, {*present, *ended})
    due = {*(claim.name for claim in changed), *ended, *(present - known.keys())}
    said: dict[str, list[Registration]] = {}
    for row in registrations.registered(transaction, map(id_of, due)):
        said.setdefault(row.name, []).append(Registration.FromString(row.data))
    new = {name: _gathered(known.get(name, Evidence()), some, now) for name, some in said.items()}
    new |= {name: known[name] for name in present - due if now - known[name].time > _SEEN_SECONDS}
    for name in present & new.keys():
        new[name].time = now
    trust.delete_evidence(transaction, [row_of(REGISTRATION, name) for name in due - said.keys()])
    trust.put_evidence(transaction, as_rows(REGISTRATION, new))


def _gathered(evidence: Evidence, said: Sequence[Registration], now: float) -> Evidence:
    """A deploy of older artifacts, or of some that only compiled, leaves the newer results in place."""
    declared = [
        one.frequency.seconds + one.frequency.nanos / 1e9 for one in said if one.HasField("frequency")
    ]
    evidence.frequency = min((seconds for seconds in declared if seconds > 0), default=None)
    results = [
        Result(check.name, check.column, check.outcome, _time(check.time, now), REGISTRATION)  # type: ignore[arg-type]
        for one in said
        for check in one.asset.checks
    ]
    # An outcome without a time cannot be put in order, so it is taken for the newest.
    open_to_older = {(one.name, fold(one.column)) for one in results if one.time or not one.verdict}
    older = [one for one in evidence.results if (one.name, fold(one.column)) in open_to_older]
    evidence.results = newest_results([*older, *results])
    for one in said:
        if one.write_time.seconds > 0:
            moment, is_guessed = believed(one.write_time.seconds + one.write_time.nanos / 1e9, now)
            rows = count_of(one.written_rows) if one.HasField("written_rows") else None
            identity = f"{one.write_time.seconds}.{one.write_time.nanos}"
            evidence.add_write(Write(moment, REGISTRATION, identity, rows, is_guessed=is_guessed))
    return evidence


def _time(stated: Timestamp, now: float) -> float:
    return believed(stated.seconds + stated.nanos / 1e9, now)[0] if stated.seconds > 0 else 0.0
