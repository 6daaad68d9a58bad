"""`metagate policy diff`. It runs beside the server, on the store and the audit files."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from metagate.cli import output
from metagate.cli.exits import Exit
from metagate.cli.options import DEFAULT_CONFIG, AsPlainJson, ConfigFile
from metagate.model.errors import InvalidArgument

if TYPE_CHECKING:
    from metagate.catalog.replay import Change, Replay, Topic


def diff(
    new: Annotated[
        Path,
        typer.Argument(help="The file or folder that would replace the policy files.", show_default=False),
    ],
    config: ConfigFile = DEFAULT_CONFIG,
    decisions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="Another replica's audit folder, to replay too. Repeatable."),
    ] = None,
    since: Annotated[
        str, typer.Option(metavar="DURATION", help="How far back to replay, such as 12h or 30d.")
    ] = "7d",
    as_json: AsPlainJson = False,
) -> None:
    """Replay recorded decisions against new policy files, and show who would gain or lose what."""
    # Imported here so that the other commands start without the server's libraries.
    from metagate.audit.questions import read_questions
    from metagate.catalog.links import catalogs_of
    from metagate.catalog.replay import replay
    from metagate.catalog.state.proposals import indexes_for
    from metagate.gateway.config import read_config
    from metagate.policy.files import read_policy
    from metagate.store.store import Store

    now = time.time()
    start = now - _seconds(since)
    for folder in decisions or ():
        if not folder.is_dir():
            raise InvalidArgument(f"--decisions {folder} is not a folder")
    configured = read_config(config)
    policy = read_policy(new, configured.mounts)
    with closing(Store(configured.store)) as store:
        catalogs = catalogs_of(configured.mounts)
        current, proposed = indexes_for(store, configured.cases, configured.importing, catalogs, policy)
    folders = [configured.audit_folder, *(decisions or ())]
    recorded = read_questions(folders, start)
    result = replay(recorded, current, proposed, now)
    warnings = [*policy.warnings, *recorded.warnings]
    if as_json:
        output.print_json(_document(result) | {"dropped": recorded.dropped, "warnings": warnings})
    else:
        for warning in warnings:
            output.warn(warning)
        _print(result, recorded.dropped)
    if not result.decisions:
        places = ", ".join(map(str, folders))
        output.print_error(f"nothing was compared: there are no decisions of the last {since} in {places}")
        raise typer.Exit(Exit.NOT_FOUND)
    if result.changes:
        raise typer.Exit(Exit.NO)


def _seconds(text: str) -> float:
    from pydantic import TypeAdapter, ValidationError

    from metagate.formats.fields import Duration

    try:
        return TypeAdapter[float](Duration).validate_python(text)
    except ValidationError:
        raise InvalidArgument(f"cannot read --since {text!r}; write it like 30m, 12h or 7d") from None


def _document(result: "Replay") -> dict[str, Any]:
    changes = [
        {
            **topic._asdict(),
            "gains_asset": change.gains_asset,
            "loses_asset": change.loses_asset,
            "gained_columns": sorted(change.gained_columns),
            "lost_columns": sorted(change.lost_columns),
            "masks": [
                {"column": column, "before": old, "after": new} for column, old, new in sorted(change.masks)
            ],
            "row_filters": [{"before": old, "after": new} for old, new in sorted(change.row_filters)],
            "decisions": change.decisions,
            "last_seen": f"{change.last_seen:%Y-%m-%dT%H:%M:%S.%fZ}",
        }
        for topic, change in sorted(result.changes.items())
    ]
    return {
        "changes": changes,
        "replayed": result.decisions,
        "questions": result.questions,
        "skipped": result.skipped,
    }


def _print(result: "Replay", dropped: int) -> None:
    who = None
    for topic, change in sorted(result.changes.items()):
        if who != (topic.user, topic.groups):
            who = topic.user, topic.groups
            output.print_line(topic.user or f"a member of {', '.join(topic.groups)}", "bold")
        for line in _describe(topic, change):
            output.print_line(line)
    if result.decisions:
        affected = sum(change.decisions for change in result.changes.values())
        if affected:
            output.print_line()
        output.print_line(
            f"Replayed {output.counted(result.decisions, 'decision')} "
            f"({output.counted(result.questions, 'distinct question')}): "
            + (f"{affected:,} would change." if affected else "no change.")
        )
    if result.decisions or result.skipped or dropped:
        output.print_line(f"Not replayed: {dropped:,} dropped, {result.skipped:,} not decided by the policy.")


def _describe(topic: "Topic", change: "Change") -> Iterator[str]:
    count = output.counted(change.decisions, "decision")
    yield f"  {topic.action} {topic.resource} ({count}, last at {change.last_seen:%Y-%m-%d %H:%M:%S} UTC)"
    if change.gains_asset:
        yield "    gains the asset"
    if change.loses_asset:
        yield "    loses the asset"
    if change.gained_columns:
        yield f"    gains columns: {', '.join(sorted(change.gained_columns))}"
    if change.lost_columns:
        yield f"    loses columns: {', '.join(sorted(change.lost_columns))}"
    for column, old, new in sorted(change.masks):
        yield f"    mask on {column}: {old or 'none'} -> {new or 'none'}"
    for old, new in sorted(change.row_filters):
        yield f"    row filter: {old or 'none'} -> {new or 'none'}"
