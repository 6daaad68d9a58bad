"""`health` and `frequency`."""

from contextlib import suppress
from datetime import timedelta
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.exits import Exit
from metagate.cli.options import AsJson, Groups, MinRevision, User, read_principal
from metagate.cli.writes import report
from metagate.model.errors import InvalidArgument, MetagateError, NotFound
from metagate.model.spans import PERIODS, format_span
from metagate.v1.trust_pb2 import GetHealthResponse, HealthScore

frequency_app = typer.Typer(no_args_is_help=True, help="Declare how often data is written.")

Name = Annotated[str, typer.Argument(help="The full name of an asset, or of a namespace for all below it.")]

# The write is done by then, so a source that hangs is not waited for as long as usual.
_LOOKUP_SECONDS = 10


@asks_server
def health(
    server: Server,
    name: Annotated[str, typer.Argument(help="Only at and below this name. Without one, everything.")] = "",
    examples: Annotated[
        int, typer.Option("--examples", min=1, max=100, metavar="N", help="How many to show of each fault.")
    ] = 5,
    user: User = None,
    groups: Groups = None,
    min_revision: MinRevision = None,
    as_json: AsJson = False,
) -> None:
    """Score the catalog itself. Exits with 1 if a score is past its threshold."""
    principal = read_principal(user, groups)
    with server.connect() as client:
        reply = client.get_health(name, max_examples=examples, principal=principal, min_revision=min_revision)
    if as_json:
        output.print_json(MessageToDict(reply, always_print_fields_with_no_presence=True))
    else:
        _print_health(reply)
    for warning in reply.warnings:
        output.warn(warning)
    if not reply.healthy:
        raise typer.Exit(Exit.NO)


@frequency_app.command("set")
@asks_server
def set_frequency(
    server: Server,
    name: Name,
    frequency: Annotated[str, typer.Argument(help="Such as 15m, 6h, 1d, hourly, daily, weekly, or static.")],
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Declare how often the data at and below a name is written."""
    every = _read_frequency(frequency)
    with server.connect() as client:
        reply = client.set_frequency(
            name, every, static=every is None, principal=read_principal(user, groups)
        )
        said = "static" if every is None else f"due every {format_span(every.total_seconds())}"
        report(reply, f"{name} is {said}: revision {reply.revision}", as_json, reply.warnings)
        with suppress(MetagateError):
            try:
                client.get_asset(name, timeout=_LOOKUP_SECONDS)
            except NotFound:
                output.warn(f"{name} was not found; the frequency counts once it exists")


@frequency_app.command()
@asks_server
def clear(
    server: Server, name: Name, user: User = None, groups: Groups = None, as_json: AsJson = False
) -> None:
    """Take back the frequency that is set on a name."""
    with server.connect() as client:
        reply = client.set_frequency(name, principal=read_principal(user, groups))
    report(reply, f"cleared the frequency of {name}: revision {reply.revision}", as_json, reply.warnings)


def _read_frequency(text: str) -> timedelta | None:
    """None for static."""
    from pydantic import TypeAdapter

    from metagate.formats.fields import Duration

    if (word := text.strip().lower()) == "static":
        return None
    try:
        return timedelta(seconds=TypeAdapter(Duration).validate_python(PERIODS.get(word, word)))
    except (ValueError, OverflowError):
        raise InvalidArgument(
            f"cannot read the frequency {text!r}; write it like 15m, 6h, 1d, hourly, daily, weekly or static"
        ) from None


def _print_health(reply: GetHealthResponse) -> None:
    output.print_table(["SCORE", "SHARE", "ASSETS", "THRESHOLD", "STATE"], map(_row, reply.scores))
    if faults := [(score.name, one) for score in reply.scores for one in score.examples]:
        output.print_line()
        output.print_table(
            ["SCORE", "EXAMPLE", "OWNER", "WHY"],
            [(name, one.name, one.owner, one.reason) for name, one in faults],
        )
    breached = [score.name for score in reply.scores if score.breached]
    looked = f"{'a random sample of ' * reply.sampled}{output.counted(reply.assets, 'asset')}"
    output.print_line()
    output.print_line(
        f"unhealthy: {', '.join(breached)} ({looked})" if breached else f"healthy ({looked})", "bold"
    )


def _row(score: HealthScore) -> tuple[str, ...]:
    limit = f"at {'least' if score.name == 'coverage' else 'most'} {score.threshold * 100:g}%"
    return (
        score.name,
        f"{score.share:.1%}" if score.total else "-",
        f"{score.count:,} of {score.total:,}",
        limit if score.HasField("threshold") else "off",
        "BREACHED" if score.breached else "ok" if score.total else "unknown",
    )
