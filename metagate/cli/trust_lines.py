"""An asset's trust, as `show` prints it."""

from collections import Counter

from metagate.cli import output
from metagate.model.spans import format_span
from metagate.v1 import trust_pb2 as api


def print_trust(trust: api.GetTrustResponse) -> None:
    output.print_line()
    output.print_facts(
        [
            ("freshness", _freshness(trust.freshness)),
            ("volume", _volume(trust.freshness)),
            ("quality", _quality(trust.quality)),
            ("entry", _entry(trust.entry)),
            ("meaning", _review(trust.review)),
            ("definition", trust.review.definition),
        ]
    )
    if trust.quality.results:
        output.print_line()
        output.print_table(
            ["CHECK", "COLUMN", "OUTCOME", "RAN", "TOLD BY"],
            [
                (it.name, it.column, it.outcome, output.format_time(it.time), one.job or one.source)
                for one in trust.quality.results
                if (it := one.check)
            ],
        )


def _freshness(freshness: api.Freshness) -> str:
    parts, write = [freshness.reason] if freshness.reason else [], freshness.last_write
    if freshness.HasField("last_write"):
        ago = f"{'about ' * write.time_estimated}{format_span(freshness.age.seconds)} ago"
        told = (
            f"by {write.job}"
            if write.job
            else f"(from {' '.join(filter(None, (write.source, write.column)))})"
        )
        parts.append(f"written {ago} {told}")
    origin = f"set on {freshness.frequency_set_on}" if freshness.frequency_set_on else "as registered"
    if freshness.HasField("frequency"):
        parts.append(f"due every {format_span(freshness.frequency.seconds)}, {origin}")
    elif freshness.frequency_set_on:
        parts.append(origin)
    return _stated(freshness.state, parts)


def _volume(freshness: api.Freshness) -> str:
    """From one source, since a run and its commit would otherwise show as two writes."""
    counted = [one for one in freshness.writes if one.HasField("rows") or one.HasField("bytes")]
    if not counted:
        return ""
    last, *earlier = (one for one in counted if one.source == counted[0].source)
    sizes = [output.counted(last.rows, "row")] * last.HasField("rows")
    sizes += [output.counted(last.bytes, "byte")] * last.HasField("bytes")
    before = ", ".join(f"{one.rows:,}" for one in earlier if one.HasField("rows"))
    return (
        f"{', '.join(sizes)} at {output.format_time(last.time)}{f'; rows before: {before}' if before else ''}"
    )


def _quality(quality: api.Quality) -> str:
    counts = Counter(one.check.outcome or "not run" for one in quality.results)
    told = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    return _stated(quality.state, [told or "no check of it is known"])


def _entry(entry: api.EntryAge) -> str:
    parts = [f"confirmed {format_span(entry.age.seconds)} ago (from {entry.witness})"] * entry.HasField("age")
    if entry.HasField("change_time"):
        parts.append(f"this schema since {output.format_time(entry.change_time)}")
    return _stated(entry.state, parts)


def _review(review: api.MeaningReview) -> str:
    by = f" by {review.reviewer}" if review.reviewer else ""
    last = f"last {format_span(review.age.seconds)} ago{by}" if review.HasField("age") else "never reviewed"
    return _stated(review.state, [last, *["a new definition waits for review"] * review.pending])


def _stated(state: str, parts: list[str]) -> str:
    return f"{state}: {'; '.join(parts)}" if parts else state
