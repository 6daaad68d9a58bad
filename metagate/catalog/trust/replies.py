"""The four parts of a reply to `GetTrust`."""

from collections.abc import Callable
from operator import attrgetter

import msgspec
from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp
from msgspec import Raw

from metagate.catalog.lens import Lens
from metagate.catalog.lineage.names import Names
from metagate.catalog.meaning.reviews import Review
from metagate.catalog.replies import timestamp_of
from metagate.catalog.trust.dossiers import Dossier
from metagate.catalog.trust.evidence import COLUMN, Write
from metagate.catalog.trust.freshness import UNKNOWN
from metagate.lineage.statements import Ref
from metagate.model.names import parse_name
from metagate.v1 import trust_pb2 as api
from metagate.v1.model_pb2 import Check

SHOWN_WRITES = 10

_QUALITIES = {"failed": "bad", "warned": "warned", "passed": "good"}
_read_job = msgspec.msgpack.Decoder(Ref | None).decode

JobNames = Callable[[Raw], str]


def job_names(names: Names, lens: Lens) -> JobNames:
    """Gives an empty text for no job, and for a hidden one."""
    known: dict[bytes, str] = {}

    def name_of(job: Raw) -> str:
        if (key := bytes(job)) not in known:
            name = names.of_job(ref) if (ref := _read_job(key)) else ""
            known[key] = name if name and lens.describes(parse_name(name)) else ""
        return known[key]

    return name_of


def freshness_of(dossier: Dossier, jobs: JobNames, now: float) -> api.Freshness:
    def written(one: Write) -> api.DataWrite:
        job = jobs(one.job)
        return api.DataWrite(
            time=timestamp_of(one.time),
            source=one.source,
            job=job,
            run_id=one.id if job or one.source == "trino" else "",
            column=one.id if one.source == COLUMN else "",
            rows=one.rows if dossier.shows_counts else None,
            bytes=one.size if dossier.shows_counts else None,
            time_estimated=one.is_guessed,
        )

    (state, reason, basis), frequency = dossier.age, dossier.frequency
    return api.Freshness(
        state=state,
        reason=reason,
        last_write=written(basis) if basis else None,
        age=_since(basis.time, now) if basis else None,
        frequency=_duration(frequency.seconds) if frequency and frequency.seconds else None,
        frequency_set_on=frequency.set_on if frequency else "",
        writes=map(written, sorted(dossier.writes, key=attrgetter("time"), reverse=True)[:SHOWN_WRITES]),
    )


def quality_of(dossier: Dossier, jobs: JobNames) -> api.Quality:
    results = [
        api.CheckResult(
            check=Check(name=one.name, column=one.column, outcome=one.verdict, time=_moment(one.time)),
            source=one.source,
            job=jobs(one.job),
        )
        for one in dossier.results
    ]
    return api.Quality(
        state=_QUALITIES.get(results[0].check.outcome if results else "", UNKNOWN), results=results
    )


def entry_of(witness: str, confirmed: float, changed: float, longest: float, now: float) -> api.EntryAge:
    return api.EntryAge(
        state=UNKNOWN if not confirmed else "stale" if now - confirmed > longest else "current",
        witness=witness,
        confirm_time=_moment(confirmed),
        age=_since(confirmed, now),
        change_time=_moment(changed),
    )


def review_of(review: Review, longest: float, now: float) -> api.MeaningReview:
    return api.MeaningReview(
        state=UNKNOWN if not review.time else "overdue" if now - review.time > longest else "reviewed",
        review_time=_moment(review.time),
        age=_since(review.time, now),
        reviewer=review.reviewer,
        pending=review.pending,
        definition=review.definition,
    )


def _moment(time: float) -> Timestamp | None:
    return timestamp_of(time) if time else None


def _since(time: float, now: float) -> Duration | None:
    # Another replica's clock may be ahead.
    return Duration(seconds=max(0, int(now - time))) if time else None


def _duration(seconds: float) -> Duration:
    duration = Duration()
    duration.FromMilliseconds(round(seconds * 1000))
    return duration
