"""Which of a migration's names stand for the table that is asked about."""

from metagate.compatibility.ddl.dialects import Dialect
from metagate.compatibility.ddl.words import Word, Words
from metagate.model.names import fold, parse_name

Key = tuple[str | None, str | None]
"""A schema and a table. None stands for ours, in either place."""
OURS: Key = (None, None)
_MOST_SHOWN = 3


class Naming:
    """A name without a schema is in ours, until a statement chooses another.

    Any catalog's name is taken for the mount's, since each engine has its own.
    """

    def __init__(self, dialect: Dialect, name: str) -> None:
        self._dialect, self._name = dialect, name
        path = ("", "", *parse_name(name))
        self._mount, self._schema, self._table = path[2:3], path[-2], path[-1]
        self._default: str | None = None
        self._catalog = ""
        self.others: dict[str, None] = {}
        self.named = False

    def table(self, words: Words, beside: Key | None = None) -> Key:
        """`beside` is the table whose new name this is."""
        parts = self._parts(words)
        schema = self._schema_key(parts[-2]) if len(parts) > 1 else self._default
        if len(parts) == 1 and beside and self._dialect.name != "mysql":
            schema = beside[0]
        table = self._dialect.key(parts[-1])
        key = (schema, None if table == self._dialect.key(self._table) else table)
        if key != OURS:
            self.others[".".join(parts)[:100]] = None
            return key
        catalog = fold(".".join(parts[:-2]))
        if catalog and self._catalog not in ("", catalog):
            raise words.untold("the SQL names the table in two catalogs")
        self.named, self._catalog = True, catalog or self._catalog
        return key

    def moved(self, key: Key, words: Words) -> Key:
        """Into the schema that comes next."""
        key = (self._schema_key(self._parts(words)[-1]), key[1])
        self.named |= key == OURS
        return key

    def holds_ours(self, words: Words) -> bool:
        return self._schema_key(self._parts(words)[-1]) is None

    def follow(self, words: Words) -> bool:
        """Whether the statement chose the schema of later names."""
        if words.take("USE CATALOG"):
            return True
        if words.take("USE SCHEMA", "USE DATABASE", "USE NAMESPACE", "USE", "SET SCHEMA"):
            self._default = self._schema_key(self._parts(words)[-1])
            return True
        if words.take("SET SEARCH_PATH", "SET LOCAL SEARCH_PATH", "SET SESSION SEARCH_PATH"):
            words.expect("TO", "=")
            listed = [name.strip(' "') for one in words.left() for name in one.text.split(",")]
            keys = [self._schema_key(name.lower()) and self._schema_key(name) for name in listed if name]
            self._default = keys[0] if keys and None not in keys and not words.at("DEFAULT") else None
            return True
        if words.at("RESET SEARCH_PATH", "RESET ALL"):
            self._default = None
        return False

    def is_mentioned(self, words: Words) -> bool:
        return any(self.is_ours(word) for word in words.left())

    def is_ours(self, word: Word) -> bool:
        return fold(word.text).rpartition(".")[2] == fold(self._table).rpartition(".")[2]

    def absence(self) -> str:
        others = ", ".join(map(repr, list(self.others)[:_MOST_SHOWN]))
        return f"no CREATE, ALTER or DROP in the SQL is about {self._name}{others and f'; it names {others}'}"

    def _parts(self, words: Words) -> list[str]:
        parts: list[str] = []
        while not parts or words.take("."):
            word = words.name()
            text = self._dialect.spell(word)
            while words.take("-"):  # In the name of one of BigQuery's projects.
                text += f"-{words.name().text}"
            whole = self._dialect.name != "bigquery" and (self._dialect.stated or text == self._table)
            parts += text.split(".") if word.raw.startswith("`") and not whole else [text]
        if words.at("$", "{", "}") or any("$" in part[:1] + part[-1:] for part in parts):
            raise words.untold("a name holds a placeholder")
        return parts

    def _schema_key(self, name: str) -> str | None:
        key, ours = self._dialect.key(name), self._dialect.key(self._schema)
        # The Thrift door puts the mount and a separator before a database's name.
        prefix = fold(name[: -len(ours)]) if key.endswith(ours) else ""
        behind_door = prefix.endswith("__") and (prefix[:-2],) == tuple(map(fold, self._mount))
        return None if key == ours or behind_door else key
