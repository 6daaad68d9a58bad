"""`compatibility`: the modes that the gate judges by."""

from typing import TYPE_CHECKING, Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.writes import report
from metagate.model.errors import InvalidArgument

if TYPE_CHECKING:
    from metagate.v1.gate_pb2 import CompatibilitySetting

app = typer.Typer(no_args_is_help=True, help="Set and show the modes that changes of schema are judged by.")

_MODES = "none, backward, forward or full, the last three also with _transitive; or inherit, to clear it."


@app.command("set")
@asks_server
def set_mode(
    server: Server,
    mode: Annotated[str, typer.Argument(help=_MODES)],
    name: Annotated[str, typer.Argument(help="A mount, a namespace or an asset.")] = "",
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="Set the default, in place of a name.")
    ] = False,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Set the mode of a name and all below it."""
    # An unset shell variable must not change the mode of everything.
    if bool(name) == everywhere:
        raise InvalidArgument(
            "give either a name or --everywhere, as in: metagate compatibility set full lake.sales"
        )
    with server.connect() as client:
        reply = client.set_compatibility(name, mode, principal=read_principal(user, groups))
    report(reply, f"{_in_force(name, reply.in_force)}: revision {reply.revision}", as_json, reply.warnings)


@app.command()
@asks_server
def show(
    server: Server,
    name: Annotated[str, typer.Argument(help="Without one, the default and every setting.")] = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Show the mode in force at a name, and those that are set below it."""
    with server.connect() as client:
        reply = client.list_compatibility(name, principal=read_principal(user, groups))
    if as_json:
        output.print_json(MessageToDict(reply))
        return
    output.print_line(_in_force(name, reply.in_force))
    rows = [(one.name, one.mode, one.author, output.format_time(one.update_time)) for one in reply.below]
    output.print_table(("NAME", "MODE", "SET BY", "SET AT"), rows)
    if reply.truncated:
        output.warn("there are more; ask for a name lower down")


def _in_force(name: str, setting: "CompatibilitySetting") -> str:
    if not name:
        return f"the default is {setting.mode}"
    return f"{name} is {setting.mode}, {f'set on {setting.name}' if setting.name else 'by default'}"
