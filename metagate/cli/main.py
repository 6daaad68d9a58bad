"""The `metagate` command: its subcommands, and how an error ends it."""

import io
import sys
import traceback
from typing import Annotated

import typer

from metagate.cli import (
    access,
    annotations,
    audit,
    browse,
    check,
    compatibility,
    connect,
    crawl,
    dead_letters,
    definitions,
    history,
    impact,
    ingest,
    mounts,
    output,
    policy,
    policy_diff,
    register,
    registry,
    rules,
    scaffold,
    search,
    serve,
    snapshot,
    store,
    teams,
    tokens,
    tree,
    trust,
    watch,
    writes,
)
from metagate.cli.exits import Exit, exit_for
from metagate.model.errors import MetagateError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    *(serve.serve, browse.ls, tree.tree, browse.show, access.decide, access.explain),
    *(annotations.annotate, writes.invalidate, audit.audit, store.backup, store.restore, scaffold.init),
    *(connect.connect, search.search, impact.impact, history.history, history.diff, crawl.crawl),
    register.register,
    watch.watch,
    trust.health,
    snapshot.snapshot,
    check.check,
):
    app.command()(command)
policy.app.command()(policy_diff.diff)
policy.app.command()(writes.rollback)
app.add_typer(annotations.tag_app, name="tag")
app.add_typer(ingest.app, name="ingest")
app.add_typer(rules.app, name="rule")
app.add_typer(dead_letters.app, name="dead-letters")
app.add_typer(register.kind_app, name="kind")
app.add_typer(compatibility.app, name="compatibility")
app.add_typer(snapshot.checks_app, name="offline-checks")
app.add_typer(registry.app, name="registry")
app.add_typer(teams.app, name="team")
app.add_typer(trust.frequency_app, name="frequency")
app.add_typer(definitions.app, name="definition")
app.add_typer(tokens.app, name="token")
app.add_typer(mounts.app, name="mounts")
app.add_typer(scaffold.adapter_app, name="adapter")
app.add_typer(policy.app, name="policy")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"metagate {version('metagate')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """One namespace and fast access decisions over many catalogs."""


def _describe(error: MetagateError) -> str:
    """With the request's id where the server's log may say more than the error does."""
    if error.__cause__ is None or exit_for(error) not in (
        Exit.UNAVAILABLE,
        Exit.FAILURE,
        Exit.UNAUTHENTICATED,
    ):
        return str(error)
    from metagate.client import request_id_of

    request_id = request_id_of(error)
    return f"{error} (request {request_id})" if request_id else str(error)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the locale cannot spell must not end a listing.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="metagate")
    except MetagateError as error:
        output.print_error(_describe(error))
        sys.exit(exit_for(error))
    except UnicodeEncodeError as error:
        # Python keeps an argument's stray bytes as surrogates, which no request can carry.
        output.print_error(f"{error.object!r} is not valid UTF-8")
        sys.exit(Exit.BAD_INPUT)
    except Exception:
        # Python's own code for a crash is 1, which a script would read as "denied".
        traceback.print_exc()
        sys.exit(Exit.FAILURE)
