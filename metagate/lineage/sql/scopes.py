"""What a column's name means at one place in a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from metagate.lineage.sql.relations import NOTHING, Relation, Value, through, united
from metagate.model.names import fold


@dataclass
class Scope:
    outer: "Scope | None" = None
    ctes: dict[str, Relation] = field(default_factory=dict)
    """By folded name, as the rest are."""
    sources: list[tuple[str, Relation]] = field(default_factory=list)
    aliases: dict[str, Value] = field(default_factory=dict)
    """Of the select list so far."""
    aliases_first: bool = False
    """Whether an alias rules out a column of that name in a table whose schema is not known."""
    windows: dict[str, Value] = field(default_factory=dict)
    star: Relation = field(default_factory=Relation)
    """What `*` stands for."""
    rows: Value = NOTHING

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def cte(self, name: str) -> Relation | None:
        return next((scope.ctes[fold(name)] for scope in self.outwards() if fold(name) in scope.ctes), None)

    def source(self, name: str) -> Relation | None:
        key = fold(name)
        return next((one for scope in self.outwards() for known, one in scope.sources if known == key), None)

    def lists(self, name: str) -> bool:
        return any(one.listed(name) for scope in self.outwards() for _, one in scope.sources)

    def value(self, parts: Sequence[str]) -> Value:
        """Of a dotted name: up to three parts for a table, one for a column, and any for its fields."""
        for at, part in enumerate(parts[:-1][:3]):
            source = self.source(part)
            if source and (source.listed(parts[at + 1]) or not self.lists(parts[0])):
                value = source.value(parts[at + 1])
                return through(value, "transform") if parts[at + 2 :] else value
        value = self._unqualified(parts[0])
        return through(value, "transform") if parts[1:] else value

    def _unqualified(self, name: str) -> Value:
        """From every table that may hold it."""
        key, possible = fold(name), NOTHING
        for scope in self.outwards():
            if listed := [column.value for _, one in scope.sources if (column := one.listed(name))]:
                return possible | united(listed)
            if key in scope.aliases and scope.aliases_first:
                return possible | scope.aliases[key]
            possible |= united(one.unlisted(name) for _, one in scope.sources if one.gap is not None)
            if key in scope.aliases:
                return possible | scope.aliases[key]
        if row := self.source(name):
            return possible | through(row.from_position(0), "transform")
        return possible or united(one.unlisted(name) for _, one in self.sources)
