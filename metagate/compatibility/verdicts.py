"""From what a change breaks, and whom it reaches, to an outcome."""

from collections.abc import Collection, Sequence

from metagate.compatibility.modes import Mode
from metagate.model.names import fold
from metagate.v1.model_pb2 import SchemaChange
from metagate.v1.verdict_pb2 import ChangeVerdict, Consumer, Violation

COMPATIBLE, REJECTED, OVERRIDDEN, UNJUDGED = "compatible", "rejected", "overridden", "unjudged"
CONSUMERS = "consumers"
"""The rule that nothing may go which something reads."""
WHOLE = ""
"""In place of a field: the asset as a whole."""

_MOST_NAMED = 3


def field_of(change: SchemaChange) -> str:
    return ".".join([change.column, *change.field])


def fields_at_stake(verdict: ChangeVerdict) -> list[str]:
    """Those whose readers the change reaches. Nobody reads a new field yet, so that stands for `WHOLE`."""
    if verdict.dropped:
        return [WHOLE]
    added = {field_of(change) for change in verdict.changes if change.kind == "added"}
    named = [field_of(change) for change in verdict.changes if change.kind != "moved"]
    named += [violation.field for violation in verdict.violations if violation.rule != CONSUMERS]
    fields = [field for field in dict.fromkeys(named) if field not in added]
    return fields or ([WHOLE] if verdict.changes else [])


def conclude(verdict: ChangeVerdict, consumers: Sequence[Consumer], hidden: Collection[str] = ()) -> None:
    """Once for a verdict. `hidden` has those fields at stake that something reads which may not be named."""
    verdict.consumers.extend(consumers)
    removed = [field_of(change) for change in verdict.changes if change.kind == "removed"]
    by_field: dict[str, list[Consumer]] = {}
    for consumer in consumers:
        for field in consumer.fields:
            by_field.setdefault(fold(field), []).append(consumer)
    unnamed, blocked = set(map(fold, hidden)), False
    for field in [WHOLE] if verdict.dropped else dict.fromkeys(removed):
        readers = by_field.get(fold(field), []) if field else consumers
        is_hidden = fold(field) in unnamed if field else bool(hidden)
        if readers or is_hidden:
            blocked |= is_hidden
            object_to(verdict, _in_use(field, readers, is_hidden))
    if hidden and not blocked:
        verdict.warnings.append("The change also reaches something that you may not see.")
    if any(not violation.unjudged for violation in verdict.violations):
        verdict.outcome = REJECTED
    else:
        verdict.outcome = UNJUDGED if verdict.violations else COMPATIBLE


def object_to(verdict: ChangeVerdict, violation: Violation) -> None:
    """The mode `none` stops nothing, so there it is a warning."""
    if verdict.mode == Mode.NONE:
        verdict.warnings.append(f"{sentence(violation.cause)} The mode none lets this pass.")
    else:
        verdict.violations.append(violation)


def sentence(text: str) -> str:
    """It may start with a name, so its case stays."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _in_use(field: str, readers: Sequence[Consumer], hidden: bool) -> Violation:
    known = [reader for reader in readers if not reader.assumed]
    names = [reader.name for reader in known or readers]
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED:,} more"]
    names += ["something that you may not see"] if hidden else []
    who = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    how = "is read" if known or not field else "may be read"
    what = f'"{field}" would be removed' if field else "It would be dropped or renamed"
    fix = "Move its consumers off it first."
    if field and len(known) < len(readers):
        fix += " If one does not use it, register the columns that it does read."
    if hidden:
        fix += " An administrator can see them all."
    return Violation(field=field, rule=CONSUMERS, cause=f"{what}, but {how} by {who}.", fix=fix)
