"""`check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from metagate.cli import check_records
from metagate.cli.check_files import SchemaFormat, read_schema
from metagate.cli.check_reports import Format, Report, print_report
from metagate.cli.connecting import Server, names_server
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.snapshot import SnapshotFile
from metagate.cli.snapshot_files import Heading, default_snapshot
from metagate.model import limits
from metagate.model.errors import InvalidArgument, MetagateError
from metagate.model.names import parse_name
from metagate.v1.gate_pb2 import CheckChangeRequest
from metagate.v1.model_pb2 import Principal
from metagate.v1.verdict_pb2 import ChangeVerdict


class Choice(StrEnum):
    BLOCK = "block"
    WARN = "warn"


def _for_outage(name: str, explanation: str, **more: Any) -> Any:
    variable = f"METAGATE_{name.upper().replace('-', '_')}"
    panel = "When Metagate is down"
    return typer.Option(f"--{name}", envvar=variable, help=explanation, rich_help_panel=panel, **more)


@names_server
def check(
    server: Server,
    name: Annotated[str, typer.Argument(help="The full name of the table or topic.")],
    schema: Annotated[
        str | None,
        typer.Option("--schema", metavar="FILE", help="An .avsc, .json, .proto or .sql file; - for stdin."),
    ] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Check dropping it, in place of --schema.")] = False,
    schema_format: Annotated[
        SchemaFormat | None, typer.Option(case_sensitive=False, help="If the file does not tell.")
    ] = None,
    import_paths: Annotated[
        list[Path] | None,
        typer.Option("--import-path", "-I", metavar="DIR", help="Where .proto imports lie. Repeatable."),
    ] = None,
    references: Annotated[
        list[str] | None,
        typer.Option("--reference", metavar="NAME=FILE", help="A schema that it refers to. Repeatable."),
    ] = None,
    dialect: Annotated[str, typer.Option("--dialect", metavar="DIALECT", help="That of the SQL.")] = "",
    allow_new: Annotated[bool, typer.Option("--allow-new", help="Let a name pass that is new.")] = False,
    override: Annotated[
        str | None,
        typer.Option("--override", metavar="REASON", help="Let a rejection through. It is audited."),
    ] = None,
    shape: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print it.")
    ] = Format.TEXT,
    as_json: AsJson = False,
    user: User = None,
    groups: Groups = None,
    file: SnapshotFile = None,
    when_down: Annotated[
        Choice, _for_outage("when-down", "What a rejection by the snapshot does.", case_sensitive=False)
    ] = Choice.BLOCK,
    without_snapshot: Annotated[
        Choice | None,
        _for_outage(
            "without-snapshot",
            "If it is missing, damaged, too old or lacks the name. The default is as --when-down.",
            case_sensitive=False,
        ),
    ] = None,
    max_age: Annotated[str, _for_outage("max-age", "An older snapshot is not used.", metavar="SPAN")] = "7d",
    timeout: Annotated[
        str, _for_outage("check-timeout", "How long to wait for the server.", metavar="SPAN")
    ] = "60s",
) -> None:
    """Check a change of schema. Exit code 0 lets it ship, 1 rejects it, and others could not check."""
    reached = False
    try:
        proposal = _proposal(name, schema is not None, drop, override)
        proposal.dialect, proposal.allow_new = dialect, allow_new
        if schema is not None:
            proposal.schema.CopyFrom(read_schema(schema, schema_format, import_paths or [], references or []))
        principal, oldest = read_principal(user, groups), _seconds("--max-age", max_age)
        try:
            report = Report(name, _ask(server, proposal, principal, _seconds("--check-timeout", timeout)))
            reached = True
        except MetagateError as error:
            from metagate.cli.check_offline import Choices, check_offline, is_outage

            if not is_outage(error):
                raise
            warns = when_down is Choice.WARN, (without_snapshot or when_down) is Choice.WARN
            asker = Heading(check_records.servers_of(server), principal)
            report = check_offline(
                proposal, asker, error, Choices(file or default_snapshot(), oldest, *warns)
            )
    except MetagateError as error:
        report = Report(name, error=error)
    print_report(report, Format.JSON if as_json else shape)
    if reached:
        check_records.send_in_passing(server)
    raise typer.Exit(report.code)


def _proposal(name: str, has_schema: bool, drop: bool, override: str | None) -> CheckChangeRequest:
    """Refuses what the server would, so that an outage lets none of it through."""
    if has_schema == drop:
        raise InvalidArgument("give either --schema FILE or --drop")
    if not parse_name(name):
        raise InvalidArgument("the name is empty")
    if override is not None:
        limits.require_within("characters in an override's reason", len(override), limits.FACT_LENGTH)
        if not any(map(str.isalnum, override)):
            raise InvalidArgument("--override needs a reason, in words that the consumers' owners will read")
    return CheckChangeRequest(name=name, drop=drop, override_reason=override or "")


def _seconds(flag: str, text: str) -> float:
    from pydantic import TypeAdapter, ValidationError

    from metagate.formats.fields import Duration

    try:
        seconds: float = TypeAdapter(Duration).validate_python(text)
    except ValidationError:
        seconds = 0
    if seconds <= 0:
        raise InvalidArgument(f"cannot read {flag} {text!r}; write a span above zero, like 30s, 12h or 7d")
    return seconds


def _ask(
    server: Server, proposal: CheckChangeRequest, principal: Principal | None, timeout: float
) -> ChangeVerdict:
    with server.connect() as client:
        return client.check_change(
            proposal.name,
            None if proposal.drop else proposal.schema.text,
            format=proposal.schema.format,
            references=proposal.schema.references,
            drop=proposal.drop,
            dialect=proposal.dialect,
            allow_new=proposal.allow_new,
            override_reason=proposal.override_reason,
            principal=principal,
            timeout=timeout,
        )
