"""A table while statements change it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from metagate.compatibility.ddl.dialects import Dialect
from metagate.compatibility.ddl.words import Word, Words
from metagate.compatibility.tables import DEFAULT, EMPTY
from metagate.formats.type_strings import read_type
from metagate.model.names import fold
from metagate.model.types import DataType
from metagate.v1.model_pb2 import Asset, Column

Members = list[tuple[str, DataType]]

_STEPS = {("list", "element"): 0, ("map", "key"): 0, ("map", "value"): 1}
_ICEBERG_STORES = {"int8": "int32", "int16": "int32", "varchar": "string", "char": "string"}
_OUTSIDE_QUOTES = re.compile(r"'[^']*+'|(\s++)|([^'\s]++)")


@dataclass(eq=False)
class Field:
    name: str
    type: str
    native: str
    nullable: bool = True
    default: str = ""
    source: Column | None = None
    """The column that it was, for as long as its type is untouched."""
    exact: bool = False
    """Whether the case of its name counts, though the dialect was not stated."""
    empty: bool = False
    """Whether an ALTER added it, and nothing has written to the table since."""


class Draft:
    def __init__(self, dialect: Dialect, asset: Asset) -> None:
        self.dialect = dialect
        self.kind, self.format = asset.kind or "table", asset.format
        self.fields = [
            Field(one.name, one.type, one.native_type, one.nullable, "", one) for one in asset.columns
        ]
        self.notes: list[str] = []
        self._named: dict[str, list[Field]] = {}
        for field in self.fields:
            self._named.setdefault(fold(field.name), []).append(field)
        self.keys = list(filter(None, map(self.find, asset.partition_keys)))
        self.primary = list(filter(None, map(self.find, asset.primary_key)))

    def find(self, name: str) -> Field | None:
        alike = sorted(self._named.get(fold(name), ()), key=lambda field: field.name != name)
        return alike[0] if alike and self.dialect.key(alike[0].name) == self.dialect.key(name) else None

    def has(self, name: Word) -> bool:
        return self.find(self.dialect.spell(name)) is not None

    def field(self, name: Word, words: Words) -> Field:
        if (found := self.find(self.dialect.spell(name))) is None:
            raise words.wrong(f"the table has no column {name.text[:100]!r}")
        return found

    def add(self, field: Field, words: Words) -> None:
        self._name(field, words)
        self.fields.append(field)

    def remove(self, field: Field) -> None:
        for fields in (self._named[fold(field.name)], self.fields, self.keys, self.primary):
            if field in fields:
                fields.remove(field)

    def rename(self, field: Field, name: str, words: Words) -> None:
        self._named[fold(field.name)].remove(field)
        field.exact |= self.dialect.name == "postgres" and fold(name) == fold(field.name)
        # The old rows have their values from the old name.
        field.name, field.default = name, field.default or field.name
        self._name(field, words)

    def fill(self) -> None:
        for field in self.fields:
            field.empty = False

    def place(self, field: Field, words: Words) -> None:
        """Takes a FIRST or an AFTER, if one comes next."""
        if where := words.take("FIRST", "AFTER"):
            before = self.field(words.name(), words) if where == "AFTER" else None
            if before is not field:
                self.fields.remove(field)
                self.fields.insert(self.fields.index(before) + 1 if before else 0, field)

    def edit(self, way: Sequence[Word], words: Words, change: Callable[[Members, int | None], None]) -> None:
        """`change` gets the fields of the struct that `way` ends in, and its last name's place in them."""

        def inside(outer: DataType, steps: Sequence[str]) -> DataType:
            members = list(zip(outer.field_names or [""] * len(outer.members), outer.members, strict=True))
            at = next((at for at, (name, _) in enumerate(members) if fold(name) == fold(steps[0])), None)
            at = _STEPS.get((outer.name, steps[0].lower()), at)
            if len(steps) == 1 and (outer.name == "struct" or at is not None):
                change(members, at)
                if outer.name != "struct" and len(members) != len(outer.members):
                    raise words.untold()
            elif at is not None:
                members[at] = members[at][0], inside(members[at][1], steps[1:])
            elif outer.name == "list":
                members[0] = "", inside(outer.members[0], steps)
            else:
                raise words.wrong(f"the column {way[0].text[:100]!r} has no field {steps[0][:100]!r}")
            names = tuple(name for name, _ in members) if outer.name == "struct" else ()
            return replace(outer, members=tuple(member for _, member in members), field_names=names)

        field = self.field(way[0], words)
        if field.type == "unknown" or (field.source and field.source.nested_names):
            raise words.untold("the column's type is not known in full")
        field.type = field.native = str(inside(read_type(field.type), [step.text for step in way[1:]]))
        field.source = None

    def as_asset(self, name: str, current: Asset) -> Asset:
        """Names and types that mean the same as those of `current` are spelled as they are there."""
        fields, old = self.fields, Draft(self.dialect, current)
        if self.format not in ("", "iceberg", "delta"):
            # A metastore has the partition keys last.
            fields = [field for field in fields if field not in self.keys] + self.keys
        asset = Asset(name=name, kind=self.kind, format=self.format, warnings=self.notes)
        for field in fields:
            if (was := old.find(field.name)) and (was.name == field.name or not field.exact):
                field.name = was.name
                self._respell(field, was)
                # A table in a lake may find the values again in its files, by the name.
                if field.empty and self.format in ("", "iceberg", "delta"):
                    asset.properties[EMPTY + field.name] = ""
            column = asset.columns.add(name=field.name, type=field.type, native_type=field.native)
            column.nullable = field.nullable
            column.nested_names.extend(field.source.nested_names if field.source else ())
            if field.default:
                asset.properties[DEFAULT + field.name] = field.default
        asset.partition_keys.extend(field.name for field in self.keys)
        asset.primary_key.extend(field.name for field in self.primary)
        return asset

    def _name(self, field: Field, words: Words) -> None:
        if self.find(field.name):
            raise words.wrong(f"the table already has a column {field.name[:100]!r}")
        self._named.setdefault(fold(field.name), []).append(field)

    def _respell(self, field: Field, was: Field) -> None:
        if field.source:
            return
        # PostgreSQL gives a user's type with its schema.
        if was.native and f".{_plain(was.native)}".endswith(f".{_plain(field.native)}"):
            field.type, field.native, field.source = was.type, was.native, was.source
        elif "unknown" not in (field.type, was.type):
            field.type = str(self._aligned(read_type(field.type), read_type(was.type)))

    def _aligned(self, new: DataType, old: DataType) -> DataType:
        if new.name == old.name == "struct":
            known = {fold(name): (name, one) for name, one in zip(old.field_names, old.members, strict=True)}
            pairs = [
                known.get(fold(pair[0]), pair) for pair in zip(new.field_names, new.members, strict=True)
            ]
            members = tuple(self._aligned(one, pair[1]) for one, pair in zip(new.members, pairs, strict=True))
            return replace(new, members=members, field_names=tuple(name for name, _ in pairs))
        if new.name == old.name and new.members and len(new.members) == len(old.members):
            return replace(new, members=tuple(map(self._aligned, new.members, old.members)))
        if self.format == "iceberg" and _ICEBERG_STORES.get(new.name) == old.name:
            return old
        if self.format and new.name == old.name == "timestamp" and not old.parameters:
            # Trino shows a precision for the one timestamp that a lake has.
            return old
        zoned = self.dialect.name == "spark" and self.format in ("iceberg", "delta")
        return old if zoned and (new, old.name) == (DataType("timestamp"), "timestamptz") else new


def _plain(spelling: str) -> str:
    return _OUTSIDE_QUOTES.sub(
        lambda found: "" if found[1] else (found[2] or "").lower() or found[0], spelling
    )
