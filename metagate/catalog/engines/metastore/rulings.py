"""What the door concludes from the policy. Nothing here records or refuses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from metagate.catalog.engines.judge import ALLOWED, DENIED, Judge, restrictions_in
from metagate.model.names import Path, format_name
from metagate.policy.decisions import Verdict
from metagate.policy.stand_ins import stand_in_columns

UNKNOWN_COLUMNS = ""
"""Among a table's columns: it may have others, in a schema that only its files hold."""


class Ruling(NamedTuple):
    action: str
    path: Path
    verdict: Verdict
    types: Mapping[str, str] | None = None
    reason: str = ""
    """Set where a rule of the door refuses, and not the policy's answer to `action` alone."""
    hidden: bool = False

    def refusal(self) -> str:
        return self.reason or f"this needs {self.action} on {format_name(self.path)}"


def sees(judge: Judge, path: Path) -> bool:
    return judge.permits("describe", path) if len(path) > 2 else judge.lists(path)


def on_sight(judge: Judge, path: Path, action: str = "describe") -> Ruling:
    seen = sees(judge, path)
    return Ruling(action, path, ALLOWED if seen else DENIED, hidden=not seen)


def on_name(judge: Judge, actions: Sequence[str], path: Path) -> Ruling:
    """Any one of the actions is enough."""
    action = next((action for action in actions if judge.permits(action, path)), actions[0])
    return Ruling(action, path, judge.verdict(action, path))


def on_table(
    judge: Judge, actions: Sequence[str], path: Path, types: Mapping[str, str], *, enforcing: bool
) -> Ruling:
    """Any one of the actions is enough. Whoever has a table's definition can read its files."""
    if not (action := next((action for action in actions if judge.permits(action, path)), "")):
        return Ruling(actions[0], path, judge.verdict(actions[0], path), hidden=not sees(judge, path))
    if UNKNOWN_COLUMNS in types:
        types = dict.fromkeys(stand_in_columns(judge.index_for(path), judge.subject, path), "") | dict(types)
        del types[UNKNOWN_COLUMNS]
    ruling = Ruling(action, path, judge.verdict(action, path, types), types)
    if enforcing:
        return ruling._replace(verdict=replace(ruling.verdict, allowed=True))
    return unrestricted(
        judge, ruling, "which the metastore protocol cannot carry; use an engine that enforces the policy"
    )


def unrestricted(judge: Judge, ruling: Ruling, consequence: str) -> Ruling:
    """The ruling, or a refusal if its action or `select` is held under a mask, a filter or a deny."""
    verdicts = [ruling.verdict]
    # No rule decides for someone who merely lacks `select`.
    if ruling.action != "select" and (reading := judge.verdict("select", ruling.path, ruling.types)).rule_ids:
        verdicts.append(reading)
    for verdict in verdicts:
        if found := restrictions_in(verdict):
            reason = f"{format_name(ruling.path)} has {found} for this user, {consequence}"
            return ruling._replace(verdict=replace(verdict, allowed=False), reason=reason)
    return ruling


def with_location(judge: Judge, ruling: Ruling, path: Path, home: str | None) -> Ruling:
    """For a write that points `path` away from `home`, and so perhaps at another table's files."""
    if not ruling.verdict.allowed or judge.governs(path):
        return ruling
    reason = f"a location outside {home or 'the default one'} needs govern on {format_name(path)}"
    return Ruling("govern", path, DENIED, reason=reason)


def unless(refusal: str, ruling: Ruling) -> Ruling:
    """The ruling, or a denial if there is a `refusal`."""
    return ruling._replace(verdict=DENIED, reason=refusal) if refusal and ruling.verdict.allowed else ruling
