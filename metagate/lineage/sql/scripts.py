"""Reading a text of statements, one after the other."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from sqlglot import Dialect, exp
from sqlglot.dialects import TSQL
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from metagate.lineage.sql import words
from metagate.lineage.sql.findings import Findings, SqlLineage
from metagate.lineage.sql.queries import Queries
from metagate.lineage.sql.relations import ANY, Column, Origin, Relation, stacked_by_name, united
from metagate.lineage.sql.tables import Parts, Tables, Unreadable
from metagate.lineage.sql.writes import Write, Writes
from metagate.lineage.statements import Ref
from metagate.model.errors import InvalidArgument
from metagate.model.names import fold

LONGEST_PARSED = 500_000
LONGEST_SCANNED = 4_000_000
MOST_SCANNED_PAIRS = 10_000
COMMON_DIALECTS = ("", "trino", "spark", "postgres", "mysql", "bigquery", "snowflake", "duckdb", "tsql")
"""To try where none is known. Those that quote names with `"` come first, or a column could be lost."""

_DIALECTS = {
    "postgresql": "postgres",
    "mariadb": "mysql",
    "sqlserver": "tsql",
    "mssql": "tsql",
    "synapse": "tsql",
    "glue": "spark",
    "alloydb": "postgres",
}
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_SEARCH_PATH = re.compile(
    r"set\s+(?:local\s+|session\s+)?search_path\s*(?:=|to)\s*['\"]?(\w+)", re.IGNORECASE
)
_CLIENT_COMMAND = re.compile(r"^\\[a-z].*", re.MULTILINE)
_END_OF_BATCH = re.compile(r"^[ \t]*go[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
_WRITING = re.compile(r"\b(insert|merge|update|into)\b", re.IGNORECASE)
_FOLLOWED = (
    *(exp.Query, exp.Values, exp.Insert, exp.MultitableInserts, exp.Merge, exp.Update, exp.Delete),
    *(exp.Create, exp.Cache, exp.Alter, exp.Use, exp.Drop),
)
_MOVING_NO_DATA = frozenset(
    {
        *("analyze", "begin", "comment", "commit", "deny", "describe", "end", "explain", "grant", "msck"),
        *("optimize", "pragma", "refresh", "reset", "revoke", "rollback", "set", "show", "start"),
        *("truncate", "uncache", "vacuum"),
    }
)
# A tree of a shape that is not foreseen costs its statement the columns, and no more.
_UNFORESEEN = (AttributeError, TypeError, LookupError, ValueError, SqlglotError)

# It would copy statements, with their literals, into the log.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def find_dialect(name: str) -> Dialect | None:
    name = name.strip().lower()
    try:
        return Dialect.get_or_raise(_DIALECTS.get(name, name)) if not name or name.isidentifier() else None
    except ValueError:
        return None


def read_sql(
    text: str,
    dialect: str | Sequence[str],
    *,
    name_table: Callable[[Parts], Ref],
    columns_of: Callable[[Ref], Sequence[str] | None],
    target: Ref | None = None,
    by_position: bool = False,
) -> SqlLineage:
    """Raises nothing but what the two functions do, of which `InvalidArgument` only costs a statement.

    `target` takes the result of a query that names no table to write. `by_position` matches that result to
    the target's columns in their order, as a view's is. A dialect that is not known is read as generic SQL.
    Of several dialects, the first that parses the most of the text is taken.
    """
    text, tried = _NOT_TEXT.sub("\ufffd", text[:LONGEST_SCANNED].removeprefix("\ufeff")), []
    for name in [dialect] if isinstance(dialect, str) else dialect:
        tables = Tables(find_dialect(name) or Dialect(), name_table, columns_of)
        script = _Script(tables, target, by_position)
        script.read(text)
        tried.append(script.findings.result())
        if not tried[-1].unparsed or len(text) > LONGEST_PARSED or tables.spent:
            break
    return min(tried, key=lambda one: one.unparsed)


class _Script:
    def __init__(self, tables: Tables, target: Ref | None, by_position: bool) -> None:
        self.findings = Findings()
        self._tables, self._target, self._by_position = tables, target, by_position
        self._pairs = 0

    def read(self, text: str) -> None:
        text = _CLIENT_COMMAND.sub("", text)
        if isinstance(self._tables.dialect, TSQL):
            text = _END_OF_BATCH.sub(";", text)
        if len(text) > LONGEST_PARSED:
            self._fall_back(text, f"the SQL is over {LONGEST_PARSED:,} characters")
            return
        try:
            tokens = self._tables.dialect.tokenize(text)
        except SqlglotError:
            self._fall_back(text, "the SQL could not be parsed")
            return
        for between, some in groupby(tokens, lambda token: token.token_type is TokenType.SEMICOLON):
            if not between:
                self._statement(list(some), text)

    def _statement(self, tokens: list[Token], text: str) -> None:
        if _opens_block(tokens) and len(tokens) > 2:
            tokens = tokens[1:]
        if [token.text.lower() for token in tokens[-3:]] == ["with", "no", "data"] and len(tokens) > 3:
            tokens = tokens[:-3]
        own, where = text[tokens[0].start : tokens[-1].end + 1], f"the SQL from line {tokens[0].line}"
        if tokens[0].text.lower() in _MOVING_NO_DATA and not _opens_block(tokens):
            if path := _SEARCH_PATH.match(text, tokens[0].start):
                self._tables.default = (path[1],)
            return
        try:
            if len(tokens) == 2 and tokens[0].token_type is TokenType.REPLACE:
                # sqlglot does not know MySQL's `REPLACE INTO`, whose values go where an insert's do.
                own = text = f"INSERT {tokens[1].text}"
                tokens = self._tables.dialect.tokenize(text)
            # The limit counts what the parser builds and throws away, which nesting can make exponential.
            [tree] = self._tables.dialect.parser(max_nodes=1000 + 20 * len(tokens)).parse(tokens, text)
        except Exception:  # sqlglot raises more than its own errors.
            tree = None
        if not isinstance(tree, _FOLLOWED):
            # The rest of a command that sqlglot does not know is one token, which may not tell its place.
            self._fall_back(
                f"{tokens[0].text} {tokens[-1].text}" if len(tokens) == 2 else own,
                f"{where} could not be parsed",
            )
            return
        try:
            if tree.text("kind").upper() in ("FUNCTION", "PROCEDURE") and _WRITING.search(own):
                raise Unreadable("it is a routine")
            self._follow(tree)
        except (Unreadable, InvalidArgument, RecursionError, *_UNFORESEEN) as error:
            reason = f" ({error})" if isinstance(error, Unreadable) else ""
            self._fall_back(own, f"{where} could not be followed by column{reason}")

    def _follow(self, tree: exp.Expr) -> None:
        tables = self._tables
        if isinstance(tree, exp.Use):
            if tree.text("kind").upper() in ("", "SCHEMA", "DATABASE"):
                parts = tables.parts(tree.this)
                tables.default = (*tables.default[: -len(parts)], *parts)
        elif isinstance(tree, exp.Drop):
            for table in tree.find_all(exp.Table):
                tables.temporary.pop((table.this and tables.temporary_key(tables.parts(table))) or "", None)
        elif isinstance(tree, exp.Alter) and (rename := tree.find(exp.AlterRename)):
            old, new = tables.parts(tree.this), tables.parts(rename.this)
            if key := tables.temporary_key(old):
                tables.temporary[fold(new[-1])] = tables.temporary.pop(key)
            else:
                before, after = tables.ref(old), tables.ref((*old[: -len(new)], *new))
                self.findings.rename(before, after)
                tables.schemas[after] = tables.columns(before)
        else:
            tables.read, tables.mentioned, queries = {}, set(), Queries(tables)
            writes = list(Writes(queries).of(tree))
            if writes:
                _require_all_seen(tree, tables)
            targets = {self._keep(write, list(tables.read)) for write in writes}
            if len(targets) == 1 and not isinstance(target := targets.pop(), str):
                self.findings.add_named(target, queries.expressions.named)

    def _keep(self, write: Write, read: list[Ref]) -> Ref | str | None:
        """Gives the table written, or the key of a temporary one."""
        tables, relation = self._tables, write.relation
        key = write.table and tables.temporary_key(write.table)
        if write.creates == "temporary":
            tables.temporary[key := fold(write.table[-1])] = relation, read
            return key
        if key and not write.creates:
            before, made_from = tables.temporary[key]
            tables.spend(before.size)
            tables.temporary[key] = stacked_by_name(before, relation), list(dict.fromkeys(made_from + read))
            return key
        target = tables.ref(write.table) if write.table else self._target
        if target:
            relation = self._fitted(
                relation, tables.columns(target), by_position=self._by_position and not write.table
            )
            if write.creates or not write.table:
                self._made(target, relation, write.creates)
        self.findings.add(target, relation, read, write.note)
        return target

    def _made(self, table: Ref, relation: Relation, kind: str) -> None:
        names = tuple(column.name for column in relation.columns)
        if kind:
            self.findings.kinds[table] = kind
        if relation.gap is None and names and all(names):
            self._tables.schemas[table] = self.findings.columns[table] = names

    def _fitted(self, relation: Relation, names: Sequence[str] | None, *, by_position: bool) -> Relation:
        """Spelt as the table that takes it spells its columns."""
        if not names:
            return relation
        alike = relation.gap is None and len(names) == len(relation.columns)
        if alike and by_position:
            return relation.renamed(names)
        known = Relation(tuple(Column(name, frozenset()) for name in names))
        columns = [
            Column(
                found.name if (found := known.listed(name)) else name or (names[at] if alike else ""), value
            )
            for at, (name, value) in enumerate(relation.columns)
        ]
        if relation.gap is not None:
            # `*` keeps names, so the table's other columns tell those of the source that is not known.
            rest = (name for name in names if not relation.listed(name))
            columns += [Column(name, value) for name in rest if (value := _named(relation.unlisted(name)))]
        return replace(relation, columns=tuple(columns))

    def _fall_back(self, text: str, why: str) -> None:
        note = f"{why}, so its lineage is by table"
        self.findings.notes[note] = None
        self.findings.unparsed += len(text)
        for named in words.scan(text, self._tables.spelling):
            read: dict[Ref, None] = {}
            for parts in named.read[:MOST_SCANNED_PAIRS]:
                read.update(dict.fromkeys(self._scanned(parts)))
            anything = united(frozenset({Origin(table, ANY, "indirect")}) for table in read)
            relation = Relation(others=anything, gap=0, rows=anything)
            for table in named.written or ([()] if read else []):
                self._pairs += 1 + len(read)
                if self._pairs > MOST_SCANNED_PAIRS:
                    self.findings.notes["it names too many tables, so some are left out"] = None
                    return
                try:
                    self._keep(
                        Write(table, relation, "temporary" if named.temporary and table else "", note),
                        list(read),
                    )
                except (Unreadable, InvalidArgument):
                    continue

    def _scanned(self, parts: Parts) -> list[Ref]:
        if key := self._tables.temporary_key(parts):
            return self._tables.temporary[key][1]
        try:
            return [self._tables.ref(parts)]
        except (Unreadable, InvalidArgument):
            return []


def _named(value: frozenset[Origin]) -> frozenset[Origin]:
    return frozenset(origin for origin in value if origin.column)


def _opens_block(tokens: list[Token]) -> bool:
    """As in `BEGIN INSERT INTO ...`, where no semicolon follows the first word."""
    return tokens[0].text.lower() == "begin" and any("from" in token.text.lower().split() for token in tokens)


def _require_all_seen(tree: exp.Expr, tables: Tables) -> None:
    """A clause that is not foreseen must not drop a table in silence."""
    seen = {fold(cte.alias) for cte in tree.find_all(exp.CTE)} | tables.mentioned
    for table in tree.find_all(exp.Table):
        named = isinstance(table.this, exp.Identifier) and isinstance(table.parent, exp.From | exp.Join)
        if named and fold(table.name) not in seen:
            raise Unreadable("a part of it is not understood")
