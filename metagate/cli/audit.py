"""`audit`."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.exits import Exit
from metagate.cli.options import AsJson, read_moment
from metagate.cli.shadow import Summary
from metagate.model.errors import InvalidArgument, MetagateError
from metagate.v1.audit_pb2 import DecisionRecord, ListDecisionsResponse, ListWritesResponse, WriteRecord

_LARGEST_PAGE = 1000


class Trail(StrEnum):
    WRITES = "writes"
    DECISIONS = "decisions"
    SHADOW = "shadow"


@asks_server
def audit(
    server: Server,
    trail: Annotated[
        Trail | None,
        typer.Argument(
            help="Without one, writes and decisions. shadow sums up whom enforcing would affect.",
            show_default=False,
        ),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            "--since", metavar="WHEN", help="How long ago, as in 2h, or a time, as in 2030-01-31T08:00Z."
        ),
    ] = None,
    until: Annotated[str | None, typer.Option("--until", metavar="WHEN", help="As --since.")] = None,
    user: Annotated[
        str, typer.Option("--user", metavar="NAME", help="Only those by this caller or for this user.")
    ] = "",
    resource: Annotated[
        str, typer.Option("--resource", metavar="NAME", help="Only those at and below this name.")
    ] = "",
    outcome: Annotated[
        str, typer.Option("--outcome", metavar="OUTCOME", help="Only decisions: allowed, denied or error.")
    ] = "",
    limit: Annotated[
        int, typer.Option("--limit", min=1, max=1_000_000, metavar="N", help="The most to show of each.")
    ] = 50,
    as_json: AsJson = False,
) -> None:
    """Show what was written and decided, newest first. Exits with 4 when a replica could not be asked."""
    if outcome and trail is Trail.WRITES:
        raise InvalidArgument("--outcome is for decisions; every write that is listed succeeded")
    now = datetime.now(UTC)
    start, end = read_moment("--since", since, now), read_moment("--until", until, now)
    if start and end and start > end:
        raise InvalidArgument("--since is later than --until")
    conditions: dict[str, Any] = {"start_time": start, "end_time": end, "user": user, "resource": resource}
    missing: dict[str, MetagateError] = {}
    if trail is Trail.SHADOW:
        conditions |= {"outcome": outcome, "unenforced": True, "page_size": _LARGEST_PAGE}
        with server.connect() as client:
            summary = Summary(client.list_decisions(on_missing=missing.__setitem__, **conditions).pages())
        if as_json:
            output.print_json(summary.document() | _absent(missing))
        else:
            summary.print()
        return _tell_of_gaps(summary.notes, missing)
    # One record more than is shown tells whether there are older ones.
    conditions["page_size"] = min(limit + 1, _LARGEST_PAGE)
    writes, decisions = ListWritesResponse(), ListDecisionsResponse()
    with server.connect() as client:
        if trail is not Trail.DECISIONS and not outcome:
            writes.writes.extend(islice(client.list_writes(**conditions), limit + 1))
        if trail is not Trail.WRITES:
            listing = client.list_decisions(outcome=outcome, on_missing=missing.__setitem__, **conditions)
            decisions = _join(listing.pages(), limit + 1)
    counts = {Trail.WRITES: len(writes.writes), Trail.DECISIONS: len(decisions.decisions)}
    cut = [name for name, count in counts.items() if count > limit]
    del writes.writes[limit:], decisions.decisions[limit:]

    if as_json:
        output.print_json(MessageToDict(writes) | MessageToDict(decisions) | _absent(missing))
    else:
        _print_writes(writes.writes)
        if writes.writes and decisions.decisions:
            output.print_line()
        _print_decisions(decisions.decisions)
    for name in cut:
        output.warn(f"there are older {name}; raise --limit to see them")
    return _tell_of_gaps(decisions, missing)


def _absent(missing: dict[str, MetagateError]) -> dict[str, Any]:
    nodes = [{"address": node, "code": error.code, "message": str(error)} for node, error in missing.items()]
    return {"missing": nodes} if nodes else {}


def _tell_of_gaps(decisions: ListDecisionsResponse, missing: dict[str, MetagateError]) -> None:
    if decisions.dropped:
        output.warn(f"{output.counted(decisions.dropped, 'decision')} in this time went unrecorded")
    for warning in decisions.warnings:
        output.warn(warning)
    for node, error in missing.items():
        output.warn(f"the decisions of {node} are missing: {error}")
    if missing:
        raise typer.Exit(Exit.UNAVAILABLE)


def _join(pages: Iterable[ListDecisionsResponse], enough: int) -> ListDecisionsResponse:
    whole = ListDecisionsResponse()
    for page in pages:
        whole.decisions.extend(page.decisions)
        whole.warnings.extend(warning for warning in page.warnings if warning not in whole.warnings)
        whole.dropped += page.dropped
        if len(whole.decisions) >= enough:
            break
    return whole


def _print_writes(writes: Sequence[WriteRecord]) -> None:
    output.print_table(
        ["TIME", "REVISION", "CALLER", "FOR", "WRITE", "RESOURCE", "CHANGES"],
        [
            (
                output.format_time(write.time),
                str(write.revision),
                write.caller,
                write.principal,
                write.action,
                write.resource,
                str(write.edit_count),
            )
            for write in writes
        ],
    )


def _print_decisions(decisions: Sequence[DecisionRecord]) -> None:
    output.print_table(
        ["TIME", "CALLER", "FOR", "ACTION", "RESOURCE", "OUTCOME", "DENIED COLUMNS", "MASKS", "RULES"],
        [
            (
                output.format_time(one.time),
                one.caller,
                one.principal.user or ", ".join(f"group:{group}" for group in one.principal.groups),
                one.action,
                one.resource,
                ": ".join(
                    filter(
                        None, [f"shadow {one.outcome}" if one.shadow else one.outcome, one.error, one.reason]
                    )
                ),
                ", ".join(one.denied_columns),
                ", ".join(f"{column}={kind}" for column, kind in sorted(one.masks.items())),
                ", ".join(one.rule_ids),
            )
            for one in decisions
        ],
    )
