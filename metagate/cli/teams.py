"""`team list` and `team reorganize`."""

from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.writes import report
from metagate.v1.ownership_pb2 import FlaggedOwner, Team

app = typer.Typer(help="List and reorganise the teams that own assets.", no_args_is_help=True)

_NAMES_SHOWN = 3


@app.command("list")
@asks_server
def list_teams(server: Server, user: User = None, groups: Groups = None, as_json: AsJson = False) -> None:
    """List the teams with what they own, and the owners that are no team."""
    with server.connect() as client:
        reply = client.list_teams(counted=True, principal=read_principal(user, groups))
    if as_json:
        output.print_json(MessageToDict(reply))
    else:
        headings = ["TEAM", "ASSETS", "SET ON", "SUBJECTS", "SUCCESSOR", "CONTACT", "FROM"]
        output.print_table(headings, map(_team_row, reply.teams))
        if reply.flagged:
            output.print_line()
            output.print_table(["FLAGGED", "IN", "COUNT", "NAMES", "WHY"], map(_flagged_row, reply.flagged))
    if not reply.enforced:
        output.note('these are the owners in use, unchecked: the server\'s configuration has no "teams"')
    for warning in reply.warnings:
        output.warn(warning)


@app.command()
@asks_server
def reorganize(
    server: Server,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The team, or an owner that is flagged.")],
    new: Annotated[
        str, typer.Option("--to", metavar="NEW", help="Its successor. OLD itself makes OLD a team again.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would move.")] = False,
    as_json: AsJson = False,
) -> None:
    """Move all that a team owns to its successor, with the rights that the policy gives to an owner."""
    with server.connect() as client:
        reply = client.reorganize(old, new, dry_run=dry_run)
    counts = (
        (reply.annotations, "annotation"),
        (reply.declared, "declared owner"),
        (reply.subjects, "subject"),
    )
    moved = ", ".join(output.counted(*one) for one in counts if one[0]) or "nothing"
    moved += f" to {new}"
    summary = f"would move {moved}" if dry_run else f"moved {moved}: revision {reply.revision}"
    report(reply, summary, as_json, reply.warnings)


def _team_row(team: Team) -> list[str]:
    others = (f"{count:,}" if count else "" for count in (team.placements, team.subjects))
    return [team.name, f"{team.assets:,}", *others, team.successor, team.contact, team.source]


def _flagged_row(one: FlaggedOwner) -> list[str]:
    names = ", ".join(one.names[:_NAMES_SHOWN]) + (", ..." if one.count > _NAMES_SHOWN else "")
    return [one.owner, one.origin, f"{one.count:,}", names, one.cause]
