"""The tables that a script names, and what it has learnt of them so far."""

from collections.abc import Callable, Sequence

from sqlglot import Dialect, exp
from sqlglot.dialects import Hive, Presto, Spark2
from sqlglot.dialects.dialect import NormalizationStrategy

from metagate.lineage.sql.relations import Relation
from metagate.lineage.statements import Ref
from metagate.model.names import fold

Parts = tuple[str, ...]

STEPS = 2_000_000
"""How much work one text may take, in columns handled. It is some seconds' worth."""


class Unreadable(Exception):
    """Its text says why, and quotes nothing of the SQL, which not every reader of a note may see."""


class Tables:
    def __init__(
        self,
        dialect: Dialect,
        name_table: Callable[[Parts], Ref],
        columns_of: Callable[[Ref], Sequence[str] | None],
    ) -> None:
        self.dialect = dialect
        self.default: Parts = ()
        """As `USE` sets it."""
        self.temporary: dict[str, tuple[Relation, list[Ref]]] = {}
        """With the tables that each is made from."""
        self.schemas: dict[Ref, Sequence[str] | None] = {}
        self.read: dict[Ref, None] = {}
        """By the statement at hand, as the next is."""
        self.mentioned: set[str] = set()
        """The last parts of names, folded."""
        self._name_table, self._columns_of = name_table, columns_of
        self._steps = 0

    @property
    def spent(self) -> bool:
        return self._steps > STEPS

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self.spent:
            raise Unreadable("it is too complex")

    def spell(self, node: exp.Expr) -> str:
        return self.spelling(node.name, bool(node.args.get("quoted")))

    def spelling(self, name: str, quoted: bool) -> str:
        """As the engine stores it."""
        kind = type(self.dialect)
        if issubclass(kind, Presto | Hive) and not issubclass(kind, Spark2):
            return name.lower()
        if quoted or kind is Dialect:
            return name
        if self.dialect.normalization_strategy is NormalizationStrategy.UPPERCASE:
            return name.upper()
        return (
            name.lower() if self.dialect.normalization_strategy is NormalizationStrategy.LOWERCASE else name
        )

    def parts(self, table: exp.Expr) -> Parts:
        if not isinstance(table, exp.Table) or not all(
            isinstance(one, exp.Identifier) for one in table.parts
        ):
            raise Unreadable("a table's name is computed")
        *above, name = (self.spell(part) for part in table.parts)
        self.mentioned.add(fold(name))
        return (*above, "#" + name if table.this.args.get("temporary") else name)

    def ref(self, parts: Parts) -> Ref:
        if not all(parts):
            raise Unreadable("a table's name is empty")
        if len(parts) == 1 or (len(parts) == 2 and len(self.default) == 2):
            parts = (*self.default[: 3 - len(parts)], *parts)
        return self._name_table(parts)

    def temporary_key(self, parts: Parts) -> str | None:
        key = fold(parts[-1])
        qualified = len(parts) > 1 and fold(parts[-2]) not in ("temp", "pg_temp", "_session", "global_temp")
        return key if key in self.temporary and not qualified else None

    def columns(self, table: Ref) -> Sequence[str] | None:
        if table not in self.schemas:
            self.schemas[table] = self._columns_of(table) or None
        return self.schemas[table]

    def relation(self, parts: Parts) -> Relation:
        """Notes that it is read."""
        if key := self.temporary_key(parts):
            relation, tables = self.temporary[key]
            self.read.update(dict.fromkeys(tables))
            return relation
        table = self.ref(parts)
        self.read[table] = None
        return Relation.of_table(table, self.columns(table))
