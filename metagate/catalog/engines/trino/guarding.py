"""The schema gate for Trino's operations, which name a table but never a column or a type."""

from metagate.catalog.engines import guard
from metagate.catalog.engines.guard import Finding
from metagate.catalog.engines.trino.requests import given
from metagate.catalog.engines.trino.rulings import Case
from metagate.catalog.engines.trino.sources import find_table, spelled
from metagate.catalog.gate.consumers import readers
from metagate.catalog.gate.modes import mode_of
from metagate.catalog.gate.narrowing import hidden_columns
from metagate.catalog.gate.overrides import standing
from metagate.catalog.gate.threads import with_view
from metagate.catalog.lens import Lens
from metagate.compatibility.modes import Mode
from metagate.compatibility.quoting import clipped
from metagate.compatibility.tables import READ_BY_POSITION
from metagate.compatibility.verdicts import CONSUMERS, OVERRIDDEN, WHOLE, conclude
from metagate.model.errors import NotFound, Unavailable
from metagate.model.names import Path, format_name
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import ChangeVerdict, Violation

_ON_TABLES = [
    f"{verb}{kind}" for verb in ("Drop", "Rename") for kind in ("Table", "View", "MaterializedView")
]
_ON_SCHEMAS = ("DropSchema", "RenameSchema")
# With the changes of which an override must have had one.
_ON_COLUMNS = {
    "DropColumn": {"removed"},
    "RenameColumn": {"removed"},
    "AlterColumn": {"type_changed", "nullability_changed"},
}
GUARDED = frozenset({*_ON_TABLES, *_ON_SCHEMAS, *_ON_COLUMNS})

_MOST_FOLLOWED, _MOST_NAMED, _NAME_BYTES = 100, 5, 40
_UNNAMED = "Trino does not say which column."
_KEEP = "Keep the column until its readers have moved off it; to rename it, add the new name beside it."


async def find(case: Case) -> Finding:
    """For one of `GUARDED` that the policy allows."""
    if case.action.operation in _ON_SCHEMAS:
        schema = given(case.action.source.schema, "schema")
        path, judge = case.catalogs.schema(schema.catalog_name, schema.schema_name), _on_schema
    else:
        table = given(case.action.source.table, "table")
        path = case.catalogs.table(table.catalog_name, table.schema_name, table.table_name)
        judge = _on_column if case.action.operation in _ON_COLUMNS else _on_table
    return await guard.find(judge(case, path)) if case.catalogs.holding(path).settings.guard else Finding()


async def _on_table(case: Case, path: Path) -> ChangeVerdict | None:
    return await guard.on_drop(case.judge, await spelled(case, path))


async def _on_schema(case: Case, path: Path) -> ChangeVerdict | None:
    """Trino does not say whether a drop cascades. One that does not fails if there are tables."""
    mount, path = case.catalogs.holding(path), await spelled(case, path)
    mount.invalidate(path)
    try:
        answer = await mount.children(path, case.judge.caller.deadline)
    except NotFound:
        return None
    if answer.stale or answer.value.gaps:
        raise Unavailable(f"{format_name(path)} cannot be listed in full now")
    return await guard.on_drop(case.judge, path, [(*path, child.name) for child in answer.value.children])


async def _on_column(case: Case, path: Path) -> ChangeVerdict | None:
    judge, operation, asset = case.judge, case.action.operation, await find_table(case, path)
    stored_as = asset.format if asset else ""
    catalog = given(case.action.source.table, "table").catalog_name
    if case.catalogs.is_through_thrift(catalog) and stored_as != "delta":
        # That door is sent the new columns, so it can tell a harmless change from another.
        return None
    path = judge.serving.names.canonical(await spelled(case, path))

    def work(view: View) -> ChangeVerdict | None:
        if (mode := mode_of(view, path)) is Mode.NONE:
            return None
        verdict = ChangeVerdict(name=format_name(path), mode=mode)
        found = readers(
            view, judge.serving, judge.serving.state.picture, judge.subject, verdict.name, [WHOLE]
        )
        if objection := _objection(operation, mode, stored_as, bool(found.consumers or found.hidden)):
            verdict.violations.append(objection)
        conclude(verdict, found.consumers, found.hidden)
        kinds = {change[0] for one in standing(view, verdict.name) for change in one.changes}
        if objection and kinds & _ON_COLUMNS[operation]:
            verdict.outcome = OVERRIDDEN
        elif objection and asset:
            verdict.violations[0].cause += _at_stake(case, view, path, asset)
        return verdict

    return await with_view(judge.serving, work)


def _at_stake(case: Case, view: View, path: Path, asset: Asset) -> str:
    """The columns that the statement may be about, as far as they show. Those in use come first."""
    serving, subject = case.judge.serving, case.judge.subject
    lens = Lens(serving.state.picture, subject)
    if not lens.describes(path):
        return ""
    hidden = hidden_columns(lens, path, [asset])
    names = [column.name for column in asset.columns if column.name not in hidden]
    found = readers(view, serving, lens.picture, subject, format_name(path), names[:_MOST_FOLLOWED])
    used = found.hidden.union(*(consumer.fields for consumer in found.consumers))
    names.sort(key=lambda name: name not in used)
    told = [f'"{clipped(name, _NAME_BYTES)}"{" (in use)" * (name in used)}' for name in names[:_MOST_NAMED]]
    rest = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return f" Fields at stake: {', '.join(told)}{rest}." if told else ""


def _objection(operation: str, mode: Mode, stored_as: str, in_use: bool) -> Violation | None:
    """What holds whichever column it is."""
    if operation == "AlterColumn":
        cause = "A column would get another type or become nullable. Trino does not say which, or how."
        fix = "Keep the type, and add a column with the new one; or have metagate check judge the statement."
        return Violation(cause=cause, fix=fix, unjudged=True)
    if mode.forward:
        cause = f"A column would be removed or renamed, and old readers name it. {_UNNAMED}"
        return Violation(rule="forward", cause=cause, fix=_KEEP)
    if in_use:
        cause = f"A column would be removed or renamed, and the table has consumers. {_UNNAMED}"
        return Violation(rule=CONSUMERS, cause=cause, fix=_KEEP, unjudged=True)
    if operation == "DropColumn" and stored_as in READ_BY_POSITION:
        cause = f"The table's files are read by position, so only its last column can go. {_UNNAMED}"
        return Violation(rule="backward", cause=cause, fix=_KEEP, unjudged=True)
    return None
