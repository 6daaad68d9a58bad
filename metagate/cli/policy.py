"""`metagate policy check` and `metagate policy test`. Neither needs a server."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer

from metagate.cli.exits import Exit
from metagate.cli.options import AsPlainJson
from metagate.model.errors import InvalidArgument, InvalidFile

app = typer.Typer(
    help="Check, test and compare policy files, and roll back a server's rules.", no_args_is_help=True
)


@app.command()
def check(
    path: Annotated[Path | None, typer.Argument(help="A policy file or folder.", show_default=False)] = None,
    config: Annotated[
        Path | None,
        typer.Option(
            "--config", "-c", help="Check this configuration too, and the policy against its mounts."
        ),
    ] = None,
    as_json: AsPlainJson = False,
) -> None:
    """Check that a policy is valid."""
    # Imported here so that the other commands start without the server's libraries.
    from metagate.gateway.config import read_config
    from metagate.policy.files import read_policy

    try:
        configured = read_config(config) if config else None
        if not (path := path or (configured.settings.policy if configured else None)):
            raise InvalidArgument("name a policy file or folder, or a --config that has one")
        policy = read_policy(path, configured.mounts if configured else ())
    except InvalidFile as error:
        if as_json:
            typer.echo(json.dumps({"valid": False, "problems": error.problems}))
        raise
    if as_json:
        typer.echo(json.dumps({"valid": True, "rules": len(policy.rules), "warnings": policy.warnings}))
        return
    for warning in policy.warnings:
        typer.echo(f"warning: {warning}", err=True)
    typer.echo(f"{path} is valid: {len(policy.rules):,} rule{'' if len(policy.rules) == 1 else 's'}")


@app.command("test")
def run_tests(
    files: Annotated[list[Path], typer.Argument(help="Files of expected decisions.", show_default=False)],
    policy: Annotated[
        Path | None, typer.Option(help="The policy file or folder, in place of the one that each file names.")
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option("--config", "-c", help="Take the policy and the mounts' case rules from this file."),
    ] = None,
    as_json: AsPlainJson = False,
) -> None:
    """Compare a policy's decisions with the expected ones."""
    from metagate.gateway.config import read_config
    from metagate.policy.expectations import run_expectations

    cases = {}
    if config:
        configured = read_config(config)
        policy = policy or configured.settings.policy
        cases = configured.cases
    outcomes = [outcome for file in files for outcome in run_expectations(file, policy, cases, time.time())]
    failed = [outcome for outcome in outcomes if outcome.differences]
    passed = len(outcomes) - len(failed)
    if as_json:
        failures = [outcome._asdict() for outcome in failed]
        typer.echo(json.dumps({"passed": passed, "failed": len(failed), "failures": failures}))
    else:
        for outcome in failed:
            typer.echo("\n  ".join([f'{outcome.where}: test "{outcome.id}" failed', *outcome.differences]))
        typer.echo(f"{passed} passed, {len(failed)} failed")
    if failed:
        raise typer.Exit(Exit.NO)
