"""The statements that define no table. Each is known to leave ours as it is, or stops the check."""

from itertools import pairwise

from metagate.compatibility.ddl.drafts import Draft
from metagate.compatibility.ddl.naming import Naming
from metagate.compatibility.ddl.words import Words

_HARMLESS = (
    *("INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "LOAD", "COPY", "VALUES", "COMMENT", "SET", "RESET"),
    *("BEGIN", "START", "COMMIT", "END", "SAVEPOINT", "RELEASE", "LOCK", "UNLOCK", "PRAGMA", "ANALYZE"),
    *("VACUUM", "OPTIMIZE", "REINDEX", "CLUSTER", "REFRESH", "MSCK", "REPAIR", "CACHE", "UNCACHE", "FLUSH"),
    *("DESCRIBE", "NOTIFY", "DECLARE", "ASSERT", "ADD JAR"),
)
# The text of a definition is normal in these.
_QUOTING = ("GRANT", "REVOKE", "DENY", "SHOW", "EXPLAIN", "ALTER DEFAULT PRIVILEGES")
_OPAQUE = (
    *(
        "DO",
        "CALL",
        "EXEC",
        "EXECUTE",
        "PREPARE",
        "SOURCE",
        "\\",
        ".",
        "IF",
        "FOR",
        "WHILE",
        "LOOP",
        "$",
        "{",
    ),
    *("DELIMITER", "RESTORE", "CONVERT", "IMPORT", "ATTACH", "UNDROP", "REASSIGN", "FROM", "GO"),
)
_OBJECTS = (
    *("INDEX", "SEQUENCE", "FUNCTION", "PROCEDURE", "ROUTINE", "AGGREGATE", "OPERATOR", "CAST", "TRIGGER"),
    *(
        "EVENT",
        "POLICY",
        "RULE",
        "ROLE",
        "USER",
        "GROUP",
        "DEFAULT PRIVILEGES",
        "PUBLICATION",
        "SUBSCRIPTION",
    ),
    *("STATISTICS", "SERVER", "TABLESPACE", "TEXT SEARCH", "SYSTEM", "ROW ACCESS", "SEARCH INDEX", "MACRO"),
)
_TYPES = ("TYPE", "DOMAIN", "EXTENSION", "COLLATION")


def require_one_statement(words: Words) -> None:
    """Or a missing semicolon would hide a statement inside one that is passed over."""
    if words.at(*_QUOTING):
        return
    for first, second in pairwise(words.left()[1:]):
        if first.key in ("CREATE", "ALTER", "DROP") and second.key in ("TABLE", "VIEW", "SCHEMA", "DATABASE"):
            if words.at("ALTER PUBLICATION", "ALTER EXTENSION"):
                continue
            if words.at(*_OPAQUE) or any(one.key in ("BEGIN", "EVENT") for one in words.left()):
                raise words.untold()
            raise Words([first], 0).wrong(f"a semicolon is missing before {first.key} {second.key}")


def pass_over(verb: str, words: Words, naming: Naming, ours: Draft | None, changed: bool) -> None:
    """`verb` is the CREATE, ALTER or DROP that was taken. `changed` is whether a statement touched `ours`."""
    keys = {word.key for word in words.left()}
    if ours and words.at("UPDATE", "MERGE", "INSERT", "WITH") and naming.is_mentioned(words):
        ours.fill()
    if verb == "CREATE" or (verb == "REPLACE" and "TABLE" not in keys):
        if {"TABLE", "VIEW"} & {words.key(1), words.key(2)} and naming.is_mentioned(words):
            raise words.untold()
    elif verb:
        _require_no_effect(verb, words, naming, ours)
    elif words.at("ROLLBACK", "ABORT"):
        if changed:
            raise words.untold("it undoes some of the statements before it")
    elif words.at("SELECT", "WITH"):
        # A function such as AddGeometryColumn is given the table's name as text.
        named = any(naming.is_ours(word) and word.raw.startswith("'") for word in words.left())
        filled = any(first.key == "INTO" for first in words.left()) and not keys & {"INSERT", "MERGE"}
        if (named and "FROM" not in keys) or (filled and naming.is_mentioned(_target(words))):
            raise words.untold()
    elif words.at(*_OPAQUE, "PRAGMA WRITABLE_SCHEMA", "EXPLAIN ANALYZE") or (
        words.at("MERGE WITH SCHEMA") and naming.is_mentioned(words)
    ):
        raise words.untold()
    elif not words.at(*_HARMLESS, *_QUOTING):
        raise words.expected("a statement")


def _target(words: Words) -> Words:
    words.until(("INTO",))
    return Words(words.until(("FROM",)), 0)


def _require_no_effect(verb: str, words: Words, naming: Naming, ours: Draft | None) -> None:
    cascading = any(word.key == "CASCADE" for word in words.left())
    if words.at("OWNED", "CATALOG") or (cascading and words.at(*_TYPES, "FUNCTION", "SERVER")):
        raise words.untold("it may take columns or tables with it")
    if words.take(*_TYPES):
        words.take("IF EXISTS")
        name = words.dotted()[-1].text.lower()
        natives = [field.native.lower().removesuffix("[]") for field in ours.fields] if ours else []
        if ours and any(native.rpartition(".")[2].strip('"') == name for native in natives):
            if words.at("ADD VALUE"):
                ours.notes.append(f"The enum {name} gains a value, which old readers have not met.")
            elif not words.at("OWNER"):
                raise words.untold("a column has that type")
    elif not words.at(*_OBJECTS):
        raise words.expected(f"what to {verb.lower()}, such as TABLE")
