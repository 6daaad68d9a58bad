"""`metagate token new`: a secret for a caller, and its entry for the configuration."""

import hashlib
import secrets
from typing import Annotated, Any

import typer

from metagate.cli import output
from metagate.cli.options import AsPlainJson
from metagate.model.errors import InvalidArgument

app = typer.Typer(help="Make API tokens.", no_args_is_help=True)

# Lets a secret scanner find a leaked token. With it, a token is also too long for an error to repeat.
PREFIX = "metagate_"


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The user that rules and the audit know the caller as.")],
    role: Annotated[
        str, typer.Option("--role", metavar="ROLE", help="monitor, reader, engine or administrator.")
    ] = "reader",
    groups: Annotated[
        list[str] | None, typer.Option("--group", metavar="NAME", help="A group of the caller. Repeatable.")
    ] = None,
    as_json: AsPlainJson = False,
) -> None:
    """Print a new token, and the entry that makes a server accept it. Nothing is stored."""
    token = PREFIX + secrets.token_hex(32)
    entry = _entry(name, hashlib.sha256(token.encode()).hexdigest(), role, groups or [])
    if as_json:
        output.print_json({"token": token, "entry": entry})
        return
    output.print_line("Give this token to the caller. It cannot be shown again:")
    output.print_line()
    output.print_line(f"  {token}")
    output.print_line()
    output.print_line("Add this entry to the server's configuration:")
    output.print_line()
    output.print_line("auth:")
    output.print_line("  tokens:")
    for index, (key, value) in enumerate(entry.items()):
        output.print_line(f"    {' ' if index else '-'} {key}: {_as_yaml(value)}")


@app.command()
def trino() -> None:
    """Print a secret for the addresses in Trino's OPA plugin. It opens nothing else."""
    token = PREFIX + secrets.token_hex(32)
    output.print_line("Give this secret to Trino. It cannot be shown again:")
    for line in ("", f"  {token}", "", "Add this to the server's configuration:", "", "trino:"):
        output.print_line(line)
    output.print_line(f"  secret_sha256: {_as_yaml(hashlib.sha256(token.encode()).hexdigest())}")


def _entry(name: str, sha256: str, role: str, groups: list[str]) -> dict[str, Any]:
    from pydantic import ValidationError

    from metagate.gateway.auth.settings import TokenSettings

    try:
        checked = TokenSettings.model_validate(
            {"name": name, "sha256": sha256, "role": role, "groups": groups}
        )
    except ValidationError as error:
        detail = error.errors()[0]
        option = {"name": "NAME", "role": "--role", "groups": "--group"}[str(detail["loc"][0])]
        raise InvalidArgument(f"{option}: {detail['msg'].removeprefix('Value error, ')}") from None
    # The configuration would take ${env:...} in a name for a variable.
    name, *groups = (text.replace("${env:", "$${env:") for text in (name, *dict.fromkeys(groups)))
    entry = {"name": name, "sha256": sha256, "role": checked.role.name.lower()}
    return entry | {"groups": groups} if groups else entry


def _as_yaml(value: Any) -> str:
    """Always quoted, so that no tool on the way takes a hash or a name for a number."""
    import yaml

    return yaml.safe_dump(value, default_style='"', default_flow_style=True, width=2**30).strip()
