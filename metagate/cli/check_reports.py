"""What `check` prints. Each form is whole by itself, since only one of them may be read."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.exits import Exit, exit_for
from metagate.model.errors import MetagateError
from metagate.v1.verdict_pb2 import ChangeVerdict

_NOTICE_BYTES = 2_000


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


@dataclass
class Report:
    """It has a verdict or an error."""

    name: str
    verdict: ChangeVerdict | None = None
    error: MetagateError | None = None
    notice: str = ""
    """That the server was down, and what was done instead."""
    offline: dict[str, Any] | None = None
    """The same, for JSON."""
    waived: bool = False
    """The team has chosen only to be warned."""

    @property
    def code(self) -> Exit:
        """1 is kept for a rejection, so a refusal of the principal gets another code here."""
        if self.waived:
            return Exit.OK
        if self.error:
            return Exit.UNCHECKED if exit_for(self.error) is Exit.NO else exit_for(self.error)
        outcomes = {"compatible": Exit.OK, "overridden": Exit.OK, "rejected": Exit.NO}
        return outcomes.get(self.verdict.outcome if self.verdict else "", Exit.UNCHECKED)


def print_report(report: Report, shape: Format) -> None:
    from metagate.compatibility.messages import as_markdown, as_text
    from metagate.compatibility.quoting import clipped, code, prose

    verdict, cause = report.verdict, str(report.error or "")
    if shape is Format.JSON:
        output.print_json(_document(report))
    elif shape is Format.MARKDOWN:
        lines = [f"> **Offline check.** {prose(clipped(report.notice, _NOTICE_BYTES))}", ""] * bool(
            report.notice
        )
        if verdict:
            lines += as_markdown(verdict).split("\n")
        else:
            lines += [f"### Could not check: {code(report.name)}", "", prose(clipped(cause, _NOTICE_BYTES))]
        output.print_lines(lines)
    else:
        lines = [f"Offline check. {report.notice}", ""] * bool(report.notice)
        text = as_text(verdict) if verdict else f"Could not check: {output.visible(report.name)}"
        output.print_lines([*lines, *text.split("\n")])
    if report.error:
        output.print_error(cause)
    if report.waived:
        output.warn(f"{report.name} is let through only because Metagate is down")


def _document(report: Report) -> dict[str, Any]:
    verdict = report.verdict or ChangeVerdict(name=report.name, outcome="unjudged")
    document = MessageToDict(verdict) | {"passed": report.code is Exit.OK}
    if report.error:
        document["error"] = {"code": report.error.code, "message": str(report.error)}
    if report.offline is not None:
        document["offline"] = report.offline | {"notice": report.notice}
    return document
