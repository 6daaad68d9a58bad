"""How two schemas differ."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from metagate.formats.type_strings import read_type
from metagate.model.names import fold
from metagate.model.types import DataType
from metagate.v1.model_pb2 import Asset, Column, SchemaChange

_Way = tuple[str, ...]
"""A column, then the fields that lead into it. Lists and the values of maps take no step."""
_Key = tuple[str, int]
"""A name, and how often it came before: some sources let it repeat."""


class _Field(NamedTuple):
    name: str
    type: str
    nullable: bool = True


def schema_changes(before: Asset, after: Asset) -> list[SchemaChange]:
    """Not empty if the two have different shapes. To hide a column, take it out of both first."""
    changes = list(_among((), *([_field(one) for one in asset.columns] for asset in (before, after))))
    if before.partition_keys != after.partition_keys:
        old, new = (", ".join(asset.partition_keys) for asset in (before, after))
        changes.append(SchemaChange(kind="partitioning_changed", before=old, after=new))
    return changes


def changes_to(field: str, before: Asset, after: Asset) -> list[SchemaChange]:
    """Those to a column, or to a field written `column.field`, and to all inside it. Case is ignored."""
    wanted, found = fold(field), []
    for change in schema_changes(before, after):
        way = (change.column, *change.field)
        place = fold(".".join(way))
        if change.kind == "partitioning_changed":
            old_keys, new_keys = (set(map(fold, asset.partition_keys)) for asset in (before, after))
            found += [change] if wanted in old_keys ^ new_keys else []
        elif f"{place}.".startswith(f"{wanted}."):
            found.append(change)
        elif wanted.startswith(f"{place}.") and change.kind in ("added", "removed", "type_changed"):
            # The field came or went with something around it.
            old, new = (_find(way, text, wanted) for text in (change.before, change.after))
            if ends := new or old:
                sides = ([_Field(ends[0][-1], side[1])] if side else [] for side in (old, new))
                found += _among(ends[0][:-1], *sides)
    return found


def _field(column: Column) -> _Field:
    return _Field(
        column.name, column.native_type if column.type == "unknown" else column.type, column.nullable
    )


def _among(way: _Way, before: Sequence[_Field], after: Sequence[_Field]) -> Iterator[SchemaChange]:
    if before == after:
        return
    old, new = _keyed(before), _keyed(after)
    for key, position in old.items():
        if key not in new:
            yield _change("removed", (*way, key[0]), before[position].type, "")
    unmoved = _longest_rising([old[key] for key in new if key in old])
    for key, position in new.items():
        here, now = (*way, key[0]), after[position]
        if key not in old:
            yield _change("added", here, "", now.type)
            continue
        was = before[old[key]]
        if was.type != now.type:
            yield from _inside(here, was.type, now.type) or [
                _change("type_changed", here, was.type, now.type)
            ]
        if was.nullable != now.nullable:
            words = ("nullable" if one.nullable else "not null" for one in (was, now))
            yield _change("nullability_changed", here, *words)
        if old[key] not in unmoved:
            yield _change("moved", here, str(old[key] + 1), str(position + 1))


def _inside(way: _Way, before: str, after: str) -> list[SchemaChange]:
    """Empty unless both are structs, in the same lists and maps."""
    (old_layers, old), (new_layers, new) = _unwrapped(before), _unwrapped(after)
    if old_layers != new_layers or not old.name == new.name == "struct":
        return []
    return list(_among(way, _fields_of(old), _fields_of(new)))


def _unwrapped(text: str) -> tuple[list[tuple[DataType, ...]], DataType]:
    """The lists and maps around a type, each by its key's type if it has one, and that type."""
    layers, inner = [], read_type(text)
    while inner.name in ("list", "map"):
        layers.append(inner.members[:-1])
        inner = inner.members[-1]
    return layers, inner


def _fields_of(struct: DataType) -> list[_Field]:
    return [
        _Field(name, str(member)) for name, member in zip(struct.field_names, struct.members, strict=False)
    ]


def _find(way: _Way, text: str, wanted: str) -> tuple[_Way, str] | None:
    """The way to a field inside the type at `way`, and its own type."""
    for field in _fields_of(_unwrapped(text)[1]):
        here = (*way, field.name)
        if (place := fold(".".join(here))) == wanted:
            return here, field.type
        if wanted.startswith(f"{place}.") and (found := _find(here, field.type, wanted)):
            return found
    return None


def _keyed(fields: Iterable[_Field]) -> dict[_Key, int]:
    seen: Counter[str] = Counter()
    positions = {}
    for position, field in enumerate(fields):
        positions[field.name, seen[field.name]] = position
        seen[field.name] += 1
    return positions


def _longest_rising(numbers: Iterable[int]) -> set[int]:
    """So that one column that was moved is one change, and not one for each that it passed."""
    ends: list[int] = []
    previous: dict[int, int] = {}
    for number in numbers:
        length = bisect_left(ends, number)
        previous[number] = ends[length - 1] if length else -1
        ends[length : length + 1] = [number]
    kept, number = set(), ends[-1] if ends else -1
    while number >= 0:
        kept.add(number)
        number = previous[number]
    return kept


def _change(kind: str, way: _Way, before: str, after: str) -> SchemaChange:
    return SchemaChange(kind=kind, column=way[0], field=way[1:], before=before, after=after)
