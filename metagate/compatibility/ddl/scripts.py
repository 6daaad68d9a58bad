"""The statements of a migration, one after the other."""

from metagate.compatibility.ddl import altering, creating
from metagate.compatibility.ddl.dialects import Dialect, find_dialect
from metagate.compatibility.ddl.drafts import Draft
from metagate.compatibility.ddl.naming import OURS, Key, Naming
from metagate.compatibility.ddl.others import pass_over, require_one_statement
from metagate.compatibility.ddl.words import Words, statements
from metagate.model import limits
from metagate.model.errors import InvalidArgument, MetagateError, Unimplemented
from metagate.v1.model_pb2 import Asset

LONGEST = 1_000_000

_KINDS = ("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE")
_BEFORE_A_KIND = (
    *("OR REPLACE", "EXTERNAL", "UNLOGGED", "TRANSACTIONAL", "MANAGED", "GLOBAL", "LOCAL", "VIRTUAL"),
    *("RECURSIVE", "ONLINE", "IGNORE", "SQL SECURITY DEFINER", "SQL SECURITY INVOKER"),
)


def apply_ddl(text: str, dialect: str, name: str, current: Asset | None) -> Asset | None:
    """The table `name` after the statements, or None if it is dropped or renamed.

    An empty `dialect` is taken from the way that the source spells the columns' types. A new column's default
    is in the result's `properties`, under `default.` and its name.

    Raises `InvalidArgument` for SQL that is wrong or only about other tables, and `Unimplemented` for a
    statement whose effect cannot be told.
    """
    limits.require_within("characters of SQL", len(text), LONGEST)
    spoken = find_dialect(dialect, current)
    script = _Script(spoken, name, current)
    for words in statements(text, spoken.quoting):
        script.run(words)
    return script.result()


class _Script:
    def __init__(self, dialect: Dialect, name: str, current: Asset | None) -> None:
        self._dialect, self._name, self._current = dialect, name, current
        self._naming = Naming(dialect, name)
        # Other tables are followed too, since one may be renamed to ours. Only then do their faults count.
        self._tables: dict[Key, Draft | MetagateError] = {OURS: Draft(dialect, current)} if current else {}
        self._created: set[Key] = set()
        self._changed = False
        self._concerned = False
        """Whether a statement that defines no table may be about ours, as an index or an update may."""
        self._remade = False
        self._derived: MetagateError | None = None

    def result(self) -> Asset | None:
        harmless = self._current and self._concerned and not self._naming.others
        if not (self._naming.named or harmless):
            raise InvalidArgument(self._naming.absence())
        table = self._tables.get(OURS)
        if isinstance(table, Draft) and self._remade:
            table.notes.append("The table is dropped and made again. Only its shape is judged, not its rows.")
        if not isinstance(table, MetagateError):
            return table.as_asset(self._name, self._current or Asset()) if table else None
        if table is self._derived and self._current is None:
            return Asset(name=self._name, warnings=["Its columns come from a query or from another table."])
        raise table

    def run(self, words: Words) -> None:
        if words.key(1) in ("CREATE", "ALTER", "DROP"):
            words.take("BEGIN")
        require_one_statement(words)
        verb = words.take("CREATE", "ALTER", "DROP", "REPLACE", "RENAME")
        temporary = False
        while verb and (word := words.take(*_BEFORE_A_KIND, "TEMPORARY", "TEMP", "ALGORITHM =", "DEFINER =")):
            temporary |= word.startswith("TEMP")
            if word.endswith("="):
                words.until({"SQL", "DEFINER", "VIEW", "TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"})
        if verb and (kind := words.take(*_KINDS)):
            if temporary:
                words.take("IF NOT EXISTS", "IF EXISTS")
                if self._naming.table(words) == OURS:
                    raise words.untold("a temporary table of that name hides the real one")
            elif verb in ("CREATE", "REPLACE"):
                self._create(words, kind)
            else:
                {"ALTER": self._alter, "DROP": self._drop, "RENAME": self._rename}[verb](words)
        elif verb in ("DROP", "ALTER") and words.take("SCHEMA", "DATABASE", "NAMESPACE"):
            self._container(verb, words)
        elif verb or not self._naming.follow(words):
            table = self._tables.get(OURS)
            self._concerned |= self._naming.is_mentioned(words) or bool(verb and words.at("INDEX", "TYPE"))
            pass_over(verb, words, self._naming, table if isinstance(table, Draft) else None, self._changed)

    def _create(self, words: Words, kind: str) -> None:
        """Against a table that exists, it states the whole new definition, even with IF NOT EXISTS."""
        optional, key = words.take("IF NOT EXISTS"), self._naming.table(words)
        if optional and key in self._created and key in self._tables:
            return
        self._created.add(key)
        draft = Draft(self._dialect, Asset(format=self._current.format if self._current else ""))
        try:
            if not words:
                raise words.expected("the columns")
            if "VIEW" in kind or creating.takes_its_columns(words):
                fault = words.untold("its columns come from a query or from another table")
                self._derived = fault if key == OURS else self._derived
                raise fault
            creating.create(draft, words)
        except (InvalidArgument, Unimplemented) as error:
            self._put(key, error)
        else:
            self._put(key, draft)

    def _alter(self, words: Words) -> None:
        optional = words.take("IF EXISTS")
        words.take("ONLY")
        key = self._naming.table(words)
        words.take("*")
        table = self._tables.get(key)
        if key == OURS and table is None:
            if optional:
                return
            raise words.wrong(f"there is no table {self._name} to alter")
        if key != OURS and words.at("DROP") and any(word.key == "CASCADE" for word in words.left()):
            self._require_no_view(words)
        if words.take("SET SCHEMA"):
            self._move(key, self._naming.moved(key, words), words)
        elif words.take("RENAME TO", "RENAME AS"):
            new = self._naming.table(words, beside=key)
            # Under an unstated dialect the two names may differ in case alone, and still be two.
            recased = key == new == OURS and self._dialect.name in ("postgres", "mysql")
            self._move(key, (None, "") if recased else new, words)
            if words and (key == OURS or self._naming.is_mentioned(words)):
                raise words.untold()
        elif isinstance(table, Draft) and table.fields:
            try:
                renamed = altering.alter(table, words)
            except (InvalidArgument, Unimplemented) as error:
                if key == OURS:
                    raise
                self._put(key, error)
                return
            self._put(key, table)
            if renamed:
                self._move(key, self._naming.table(renamed, beside=key), words)
        elif key == OURS:
            self._put(key, words.untold("the table's columns are not known"))
        elif self._naming.is_mentioned(words) and any(one.key in ("RENAME", "SWAP") for one in words.left()):
            raise words.untold()

    def _drop(self, words: Words) -> None:
        words.take("IF EXISTS")
        if not words:
            raise words.expected("a name")
        for piece in words.pieces():
            key = self._naming.table(piece)
            cascading = piece.take("CASCADE", "RESTRICT", "PURGE") == "CASCADE"
            piece.finish()
            self._put(key, None)
            self._remade |= key == OURS and self._current is not None
            if cascading:
                self._require_no_view(words)

    def _require_no_view(self, words: Words) -> None:
        if isinstance(table := self._tables.get(OURS), Draft) and table.kind == "view":
            raise words.untold("the view may be dropped with it")

    def _rename(self, words: Words) -> None:
        for piece in words.pieces():
            key = self._naming.table(piece)
            piece.expect("TO")
            self._move(key, self._naming.table(piece), piece)
            piece.finish()

    def _container(self, verb: str, words: Words) -> None:
        words.take("IF EXISTS")
        for piece in words.pieces() if verb == "DROP" else [words]:
            if self._naming.holds_ours(piece) and (verb == "DROP" or piece.at("RENAME")):
                self._naming.named = True
                self._put(OURS, None)
            elif piece.take("RENAME TO") and self._naming.holds_ours(piece):
                raise words.untold("another schema takes the place of the table's")

    def _move(self, old: Key, new: Key, words: Words) -> None:
        table = self._tables.get(old) or words.untold(
            "the columns of the table that is renamed are not known"
        )
        self._put(old, None)
        self._put(new, table)

    def _put(self, key: Key, table: Draft | MetagateError | None) -> None:
        self._changed |= key == OURS
        if key == OURS and isinstance(table, InvalidArgument):
            raise table
        if table is None:
            self._tables.pop(key, None)
        else:
            self._tables[key] = table
