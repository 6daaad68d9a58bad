"""The schema gate, as both doors ask it for a mount that has `guard`."""

import asyncio
import shlex
from collections.abc import Awaitable, Sequence
from typing import NamedTuple

from metagate.catalog.engines.judge import Judge
from metagate.catalog.gate import judging
from metagate.catalog.gate.removal import judge_drops
from metagate.catalog.gate.threads import with_view
from metagate.compatibility.messages import as_error
from metagate.compatibility.quoting import clipped, visible
from metagate.compatibility.verdicts import COMPATIBLE, CONSUMERS, OVERRIDDEN, REJECTED
from metagate.model.errors import MetagateError
from metagate.model.names import Path, format_name, parse_name
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import ChangeVerdict, Violation

_MOST_SECONDS = 45
_NAME_BYTES = 400

Judgement = Awaitable[ChangeVerdict | None]
"""None where there is nothing to judge."""


class Finding(NamedTuple):
    refused: bool = False
    reason: str = ""
    """For the audit, and for whoever is refused."""


async def find(judgement: Judgement, *, anonymous: bool = False) -> Finding:
    """What cannot be checked is refused. `anonymous` leaves the consumers unnamed."""
    try:
        async with asyncio.timeout(_MOST_SECONDS):
            verdict = await judgement
    except (MetagateError, TimeoutError) as error:
        cause = str(error) or "it took too long"
        return Finding(True, f"Metagate could not check whom this would break, so it is refused: {cause}")
    if verdict is None or verdict.outcome == COMPATIBLE:
        return Finding(False, clipped(" ".join(verdict.warnings), 1_000) if verdict else "")
    if verdict.outcome == OVERRIDDEN:
        return Finding(False, f"an override lets this pass the gate, in mode {verdict.mode}")
    if anonymous:
        _unname(verdict)
    return Finding(True, f"{as_error(verdict)} {_way_through(verdict)}")


async def on_change(judge: Judge, path: Path, proposal: Asset, current: Asset) -> ChangeVerdict:
    return await judging.judge(judge.serving, judge.subject, path, proposal, current, judge.caller.deadline)


async def on_drop(judge: Judge, path: Path, held: Sequence[Path] | None = None) -> ChangeVerdict | None:
    """Of a table or, with the tables that it holds, of a database. A rename counts as a drop."""
    serving = judge.serving
    names = [format_name(serving.names.canonical(one)) for one in ([path] if held is None else held)]

    def work(view: View) -> ChangeVerdict | None:
        passed = None
        for verdict in judge_drops(view, serving, serving.state.picture, judge.subject, names):
            if not judge.permits("describe", parse_name(verdict.name)):
                verdict = _as_hidden(verdict, path)
            if verdict.outcome == REJECTED:
                return verdict
            passed = verdict if verdict.warnings else passed
        return passed

    return await with_view(serving, work) if names else None


def _as_hidden(verdict: ChangeVerdict, database: Path) -> ChangeVerdict:
    told = ChangeVerdict(name=format_name(database), mode=verdict.mode, outcome=verdict.outcome, dropped=True)
    cause = "It holds a table that you may not see, and which is in use."
    told.violations.append(
        Violation(rule=CONSUMERS, cause=cause, fix="Have its owner drop that table first.")
    )
    return told


def _unname(verdict: ChangeVerdict) -> None:
    verdict.ClearField("consumers")
    for violation in verdict.violations:
        if violation.rule == CONSUMERS:
            violation.cause = "It has consumers, which metagate check names."


def _way_through(verdict: ChangeVerdict) -> str:
    if len(parse_name(verdict.name)) < 3:
        return "Nothing was dropped."
    name = shlex.quote(clipped(visible(verdict.name), _NAME_BYTES))
    proposal = "--drop" if verdict.dropped else "--schema STATEMENT.sql"
    return (
        f'If this is agreed with the owners, run metagate check {name} {proposal} --override "REASON", '
        "and repeat the statement within an hour."
    )
