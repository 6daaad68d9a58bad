"""The definitions of columns, constraints and partitions, which CREATE and ALTER share."""

from collections.abc import Iterable

from metagate.compatibility.ddl.drafts import Draft, Field
from metagate.compatibility.ddl.words import Word, Words, spelled
from metagate.model import limits

VERBS = frozenset({"ADD", "DROP", "ALTER", "RENAME", "MODIFY", "CHANGE", "CREATE"})
_AFTER_A_DEFINITION = frozenset({"FIRST", "AFTER", "CASCADE", "RESTRICT"})
_AFTER_A_TYPE = {
    *("NOT", "NULL", "DEFAULT", "PRIMARY", "KEY", "UNIQUE", "REFERENCES", "CHECK", "CONSTRAINT", "COLLATE"),
    *("COMMENT", "GENERATED", "AS", "AUTO_INCREMENT", "AUTOINCREMENT", "IDENTITY", "OPTIONS", "USING", "ON"),
    *("CHARSET", "INVISIBLE", "VISIBLE", "STORAGE", "COMPRESSION", "SRID", "MASK"),
    *VERBS,
    *_AFTER_A_DEFINITION,
}
_COUNTED = ("SERIAL", "SERIAL2", "SERIAL4", "SERIAL8", "SMALLSERIAL", "BIGSERIAL")
_CONSTRAINTS = ("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK (", "EXCLUDE USING", "EXCLUDE (")
_INDEXES = ("KEY", "INDEX", "FULLTEXT", "SPATIAL")
_LONGEST_PLAIN_TYPE = 50_000
# These name a table's schema, or where to find it.
_SCHEMA_PROPERTIES = (
    "avro.schema.",
    "spark.sql.sources.schema",
    "columns",
    "metadata_location",
    "avro_schema",
)


def read_type(draft: Draft, name: str, words: Words) -> Field:
    found: list[Word] = []
    while words and not (words.key() in _AFTER_A_TYPE or words.at("CHARACTER SET", "WITH (")):
        found += words.skip()
    if not found and draft.dialect.name != "sqlite":
        raise words.expected(f"a type for {name[:100]!r}")
    text = spelled(found)
    limits.require_within("characters in a type", len(text), _LONGEST_PLAIN_TYPE)
    return Field(name, str(draft.dialect.type_of(text)), text)


def read_column(draft: Draft, name: Word, words: Words, *, added: bool = False) -> tuple[Field, bool]:
    """With whether it is declared the primary key. Stops before a FIRST or an AFTER."""
    field, primary = read_type(draft, draft.dialect.spell(name), words), False
    field.exact, field.empty = draft.dialect.is_exact(name), added
    if field.native.upper() in _COUNTED:
        field.nullable, field.default = False, field.native
    while words and words.key() not in ("FIRST", "AFTER"):
        if words.key() in VERBS:
            raise words.expected("a comma or a semicolon")
        if words.take(
            "SET DEFAULT", "BY DEFAULT", "DEFAULT NULL", "NOT DEFERRABLE", "NOT ENFORCED", "NULLS NOT"
        ):
            continue
        if words.take("NOT"):
            words.expect("NULL")
            field.nullable = False
        elif words.take("DEFAULT"):
            value = [*words.skip(), *words.until(_AFTER_A_TYPE)]
            if not value:
                raise words.expected("a default")
            field.default = "" if spelled(value).strip("() ").upper() == "NULL" else spelled(value)
        elif counter := words.take("AS IDENTITY", "IDENTITY", "AUTO_INCREMENT", "AUTOINCREMENT"):
            field.nullable, field.default = False, counter
        elif words.take("AS"):
            field.default, field.empty = spelled(words.skip()), False
        elif words.take("PRIMARY KEY", "KEY"):
            primary = True
        elif words.take("REFERENCES", "CONSTRAINT", "COLLATE"):
            words.dotted()
        else:
            words.skip()
    return field, primary


def at_constraint(words: Words) -> bool:
    """A column may be called `key`, too."""
    if words.at(*_CONSTRAINTS):
        return True
    if words.key() not in _INDEXES or len(left := words.left()) < 4:
        return False
    if words.key(1) in ("(", "USING", *_INDEXES) or words.key(2) == "USING":
        return True
    sized = left[3].key.isdecimal() or left[3].raw.startswith("'")
    return words.key(2) == "(" and not sized and words.key(1) not in ("ROW", "ARRAY", "MAP", "GEOMETRY")


def apply_constraint(draft: Draft, words: Words, *, strict: bool = True) -> None:
    if words.take("CONSTRAINT") and not words.at(*_CONSTRAINTS):
        words.name()
    if words.take("NOT NULL"):
        draft.field(words.name(), words).nullable = False
    elif words.take("PRIMARY KEY"):
        words.until(("(",))
        if not words:
            raise words.untold("it does not name its columns")
        set_primary_key(draft, [draft.field(one.name(), words) for one in words.listed()], strict=strict)
    words.until(VERBS)
    words.finish()


def set_primary_key(draft: Draft, fields: list[Field], *, strict: bool = True) -> None:
    """Only in a strict table does SQLite keep NULL out of a key that is not the row's id."""
    draft.primary, name = fields, draft.dialect.name
    row_id = name == "sqlite" and [field.native.upper() for field in fields] == ["INTEGER"]
    for field in fields if name != "bigquery" and (name != "sqlite" or strict or row_id) else ():
        field.nullable = False


def partition_by(draft: Draft, words: Words) -> None:
    """After PARTITION BY. Only MySQL counts the columns inside an expression as keys."""
    words.until(("(",))
    found: list[Word] = []
    for piece in words.listed():
        if draft.dialect.name == "mysql" or piece.key(1) not in ("(", "+", "-", "/", "%"):
            found += piece.left()[: None if draft.dialect.name == "mysql" else 1]
    draft.keys = list(dict.fromkeys(draft.field(word, words) for word in found if draft.has(word)))


def plain_key(draft: Draft, words: Words) -> Field | None:
    """The column of a partition field, or None where it is transformed, as in `days(time)`."""
    if words.take("IDENTITY ("):
        return draft.field(words.name(), words)
    way = words.dotted()
    return None if words.at("(") or len(way) > 1 else draft.field(way[0], words)


def apply_properties(draft: Draft, properties: Iterable[Words]) -> None:
    for words in properties:
        key = ".".join(part.text for part in words.dotted()).lower()
        if key.startswith(_SCHEMA_PROPERTIES):
            raise words.untold("the property decides the table's columns")
        if key in ("partitioned_by", "partitioning"):
            words.expect("= ARRAY", "= DEFAULT")
            names = [one.name().text for one in words.listed()] if words else []
            plain = [Word(name.strip('"'), "", name, False, 0) for name in names if "(" not in name]
            draft.keys = [
                draft.field(name, words) for name in plain if draft.has(name) or "." not in name.text
            ]
