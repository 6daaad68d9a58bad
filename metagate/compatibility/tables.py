"""Compatibility of tables.

Backward: the new table can hold the rows that were written to the old. Forward: a query that was written
for the old table still runs, and gets values that it expects.
"""

from collections.abc import Iterator, Sequence

from metagate.compatibility.modes import Mode
from metagate.compatibility.widening import holds, holds_natively
from metagate.formats.type_strings import read_type
from metagate.model.types import DataType
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import Violation

DEFAULT = "default."
"""With a column's name, the key in a proposal's `properties` that holds the column's default."""

EMPTY = "empty."
"""With a column's name, the key that marks a new column in the place of an old one of that name."""

_BACKWARD, _FORWARD = "backward", "forward"
READ_BY_POSITION = ("csv", "text", "rcfile", "sequencefile")
_LONGEST_TYPE = 120
_NEW_COLUMN = "Keep the type, add a column with the new one, and move the readers over to it."
# The mode full refuses these even with no reader left, so the fix has to name the last step too.
_LAST_STEP = "with an override, or under the mode backward."
_WIDEN_LATER = f"Keep the type until its readers take the wider one. Then widen it {_LAST_STEP}"


def table_violations(mode: Mode, proposal: Asset, earlier: Sequence[Asset]) -> list[Violation]:
    """`earlier` is oldest first. A field is reported once for each rule, against the newest that it fails."""
    if mode is Mode.NONE or not earlier:
        return []
    rules = {_BACKWARD: mode.backward, _FORWARD: mode.forward}
    # The rows have a value in each column that is NOT NULL today, however they came by it.
    filled = {column.name for column in earlier[-1].columns if not column.nullable}
    found: dict[tuple[str, str], Violation] = {}
    for age, old in enumerate(reversed(earlier) if mode.transitive else earlier[-1:]):
        for one in (*_columns(old, proposal, filled), *_positions(old, proposal), *_keys(old, proposal)):
            if age:
                one.cause += " This is against an earlier version of the table."
            if rules[one.rule]:
                found.setdefault((one.field, one.rule), one)
    return list(found.values())


def _columns(old: Asset, new: Asset, filled: set[str]) -> Iterator[Violation]:
    before, after = ({column.name: column for column in asset.columns} for asset in (old, new))
    yield from (_removed(name) for name in before if name not in after)
    for name, column in after.items():
        required = not column.nullable and name not in filled
        if (was := before.get(name)) is None:
            if required and DEFAULT + name not in new.properties:
                yield Violation(
                    field=name,
                    rule=_BACKWARD,
                    cause=f"{name} is added as NOT NULL without a default, so old rows have no value for it.",
                    fix=f"Give {name} a default, or make it nullable.",
                )
            continue
        yield from _retyped(was, column)
        if required and was.nullable:
            yield Violation(
                field=name,
                rule=_BACKWARD,
                cause=f"{name} becomes NOT NULL, and old rows may hold NULL in it.",
                fix=f"Keep {name} nullable, or add a NOT NULL column with a default in its place.",
            )
        elif column.nullable and not was.nullable:
            yield Violation(
                field=name,
                rule=_FORWARD,
                cause=f"{name} becomes nullable, and old readers expect a value in it.",
                fix=f"Keep {name} NOT NULL, with a default for the rows that have no value.",
            )


def _removed(field: str) -> Violation:
    return Violation(
        field=field,
        rule=_FORWARD,
        cause=f"{field} is removed or renamed, and old readers name it.",
        fix=f"Keep {field}; to rename it, add the new name beside it. "
        f"Once nothing reads it, remove it {_LAST_STEP}",
    )


def _retyped(old: Column, new: Column) -> Iterator[Violation]:
    before, after = (column.type or column.native_type for column in (old, new))
    if before != after:
        yield from _types(old.name, read_type(before), read_type(after))
    elif old.native_type != new.native_type:
        before, after = old.native_type, new.native_type
        if old.type == "unknown" and before.lower().split() != after.lower().split():
            yield from _changed(old.name, before or old.type, after or new.type, None, None)
        elif before and after:
            yield from _changed(
                old.name, before, after, holds_natively(after, before), holds_natively(before, after)
            )


def _types(field: str, old: DataType, new: DataType) -> Iterator[Violation]:
    if old.name == new.name == "struct":
        after = dict(zip(new.field_names, new.members, strict=True))
        for name, member in zip(old.field_names, old.members, strict=True):
            inner = f"{field}.{name}"
            yield from _types(inner, member, after[name]) if name in after else [_removed(inner)]
    elif old.name == new.name and old.name in ("list", "map"):
        for before, now in zip(old.members, new.members, strict=True):
            yield from _types(field, before, now)
    else:
        yield from _changed(field, str(old), str(new), holds(new, old), holds(old, new))


def _changed(
    field: str, old: str, new: str, widens: bool | None, narrows: bool | None
) -> Iterator[Violation]:
    old, new = (text if len(text) <= _LONGEST_TYPE else f"{text[:_LONGEST_TYPE]}..." for text in (old, new))
    for rule, fits, harm in (
        (_BACKWARD, widens, "old rows may hold values that do not fit"),
        (_FORWARD, narrows, "old readers may get values that they cannot take"),
    ):
        if not fits:
            harm = "it cannot be told whether their values fit each other" if fits is None else harm
            cause = f"{field} changes from {old} to {new}, and {harm}."
            fix = _WIDEN_LATER if widens else _NEW_COLUMN
            yield Violation(field=field, rule=rule, cause=cause, fix=fix, unjudged=fits is None)


def _positions(old: Asset, new: Asset) -> Iterator[Violation]:
    """Files without names in them are read by position, so a column that shifts gets another's values."""
    if old.format not in READ_BY_POSITION:
        return
    keys = {*old.partition_keys, *new.partition_keys}
    before, after = ([one.name for one in asset.columns if one.name not in keys] for asset in (old, new))
    kept = set(before) & set(after)
    shifted = (name for pair in zip(before, after, strict=False) if pair[0] != pair[1] for name in pair)
    if name := next((name for name in shifted if name in kept), ""):
        yield Violation(
            field=name,
            rule=_BACKWARD,
            cause=f"{name} changes its position, and the old {old.format} files are read by position.",
            fix="Keep the columns in their order, and add new ones at the end.",
        )


def _keys(old: Asset, new: Asset) -> Iterator[Violation]:
    # Iceberg keeps each file's own partitioning, and queries never name it.
    if old.partition_keys == new.partition_keys or old.format == new.format == "iceberg":
        return
    before, after = (f"({', '.join(asset.partition_keys)})" for asset in (old, new))
    differing = set(old.partition_keys) ^ set(new.partition_keys)
    field = min(differing or old.partition_keys)
    for rule, harm in (
        (_BACKWARD, "old data lies in the old partitions"),
        (_FORWARD, "old readers select by the old ones"),
    ):
        yield Violation(
            field=field,
            rule=rule,
            cause=f"The partition keys change from {before} to {after}, and {harm}.",
            fix="Keep the partition keys, or create a new table with the new ones and move the readers over.",
        )
