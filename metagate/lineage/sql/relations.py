"""What is known of a table or a query: where each column's values come from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from metagate.lineage.statements import How, Ref
from metagate.model.names import fold

ANY = ""
"""In place of a column that is not known."""

STOPPING: tuple[How, ...] = ("copy", "transform", "mask", "count", "indirect")
"""Of two steps in a row, the later in this order describes both."""


class Origin(NamedTuple):
    table: Ref
    column: str | None
    """None, in `Relation.others`, for the column of whichever name is asked for."""
    how: How


Value = frozenset[Origin]
NOTHING: Value = frozenset()


class Column(NamedTuple):
    name: str
    """Empty for an expression without an alias."""
    value: Value


@dataclass(frozen=True)
class Relation:
    columns: tuple[Column, ...] = ()
    others: Value = NOTHING
    """What a name that is not listed stands for. A table has it too, since its schema may be out of date."""
    gap: int | None = None
    """The position from which there are columns that are not listed."""
    rows: Value = NOTHING
    """What chooses or orders its rows."""

    @classmethod
    def of_table(cls, table: Ref, names: Sequence[str] | None) -> "Relation":
        columns = tuple(Column(name, frozenset({Origin(table, name, "copy")})) for name in names or ())
        return cls(columns, frozenset({Origin(table, None, "copy")}), None if names else 0)

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(fold(column.name), []).append(column)
        return found

    def listed(self, name: str) -> Column | None:
        """In any case, unless that very spelling is there."""
        alike = self._by_name.get(fold(name), [])
        if len(alike) < 2:
            return alike[0] if alike else None
        alike = [column for column in alike if column.name == name] or alike
        return Column(alike[0].name, united(column.value for column in alike))

    def unlisted(self, name: str) -> Value:
        # Engines make up names for expressions, such as `_col1`.
        unnamed = self.listed("") or Column("", NOTHING)
        return unnamed.value | {
            one._replace(column=name) if one.column is None else one for one in self.others
        }

    def value(self, name: str) -> Value:
        return column.value if (column := self.listed(name)) else self.unlisted(name)

    def from_position(self, start: int) -> Value:
        value = united(column.value for column in self.columns[start:])
        return value if self.gap is None else value | self.unlisted(ANY)

    def at(self, position: int) -> Value:
        if self.gap is not None and position >= self.gap:
            return self.from_position(self.gap)
        return self.columns[position].value if position < len(self.columns) else NOTHING

    def renamed(self, names: Sequence[str]) -> "Relation":
        """By a list of names, which may be shorter than its columns."""
        if not names:
            return self
        first = tuple(Column(name, self.at(position)) for position, name in enumerate(names))
        if self.gap is None or self.gap >= len(names):
            return replace(self, columns=first + self.columns[len(names) :])
        return replace(self, columns=first + self.columns[self.gap :], gap=len(names))

    @property
    def size(self) -> int:
        return len(self.rows) + sum(len(column.value) + 1 for column in self.columns)


def united(values: Iterable[Value]) -> Value:
    return NOTHING.union(*values)


def through(value: Value, step: How) -> Value:
    stopped = STOPPING[STOPPING.index(step) :]
    if step == "copy":
        return value
    return frozenset(one if one.how in stopped else Origin(one.table, one.column, step) for one in value)


def side_by_side(relations: Sequence[Relation]) -> Relation:
    columns: list[Column] = []
    gap = None
    for one in relations:
        if gap is None and one.gap is not None:
            gap = len(columns) + one.gap
        columns += one.columns
    others = united(one.others for one in relations if gap is None or one.gap is not None)
    return Relation(tuple(columns), others, gap, united(one.rows for one in relations))


def stacked(top: Relation, bottom: Relation) -> Relation:
    """A union. Where the top's columns are not known, those of the two are taken to be named alike."""
    if top.gap is not None:
        known = top.columns[: top.gap]
        rest = replace(bottom, columns=bottom.columns[top.gap :])
        later = stacked_by_name(replace(top, columns=top.columns[top.gap :]), rest)
        first = tuple(Column(name, value | bottom.at(at)) for at, (name, value) in enumerate(known))
        return replace(later, columns=first + later.columns, gap=top.gap)
    columns = tuple(Column(name, value | bottom.at(at)) for at, (name, value) in enumerate(top.columns))
    # Only a schema that is out of date leaves some over.
    spare = tuple(extra for mine, extra in zip_longest(columns, bottom.columns) if extra and not mine)
    return Relation(columns + spare, top.others | bottom.others, None, top.rows | bottom.rows)


def stacked_by_name(top: Relation, bottom: Relation) -> Relation:
    def of(one: Relation, name: str) -> Value:
        return one.value(name) if one.gap is not None or one.listed(name) else NOTHING

    columns = [Column(name, value | of(bottom, name)) for name, value in top.columns]
    columns += [Column(name, value | of(top, name)) for name, value in bottom.columns if not top.listed(name)]
    gap = None if top.gap is None and bottom.gap is None else 0
    return Relation(tuple(columns), top.others | bottom.others, gap, top.rows | bottom.rows)
