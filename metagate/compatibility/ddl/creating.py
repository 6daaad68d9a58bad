"""CREATE TABLE, from after the table's name."""

from collections.abc import Callable

from metagate.compatibility.ddl import definitions
from metagate.compatibility.ddl.drafts import Draft
from metagate.compatibility.ddl.words import Words
from metagate.model import limits

_TAKING_COLUMNS = ("INHERITS", "PARTITION OF", "OF", "CLONE", "SHALLOW CLONE", "DEEP CLONE", "COPY", "LIKE")
_QUERIES = ("AS SELECT", "AS WITH", "AS (", "AS TABLE", "AS VALUES", "SELECT")


def takes_its_columns(words: Words) -> bool:
    """Whether they come from a query or from another table. Leaves `words` where they are."""
    ahead = Words(words.left(), 0)
    if not ahead.at("("):
        return True
    if any(piece.at("LIKE", "SELECT") for piece in ahead.listed()):
        return True
    while ahead and not ahead.at(*_TAKING_COLUMNS, *_QUERIES):
        ahead.skip()
    return bool(ahead)


def create(draft: Draft, words: Words) -> None:
    pieces = words.listed()
    limits.require_within("columns", len(pieces), limits.COLUMNS)
    strict = any(word.key in ("STRICT", "ROWID") for word in words.left())
    constraints = []
    for piece in pieces:
        if definitions.at_constraint(piece):
            constraints.append(piece)
            continue
        field, primary = definitions.read_column(draft, piece.name(), piece)
        piece.finish()
        draft.add(field, piece)
        if primary:
            definitions.set_primary_key(draft, [field], strict=strict)
    for piece in constraints:
        definitions.apply_constraint(draft, piece, strict=strict)
    while words:
        if clause := words.take(*_CLAUSES):
            _CLAUSES[clause](draft, words)
        else:
            words.skip()


def _partitioned_by(draft: Draft, words: Words) -> None:
    for piece in words.listed():
        if len(piece.left()) > 1 and piece.key(1) not in ("(", "."):
            # Hive declares its keys here, and not among the columns.
            field, _ = definitions.read_column(draft, piece.name(), piece)
            draft.add(field, piece)
            draft.keys.append(field)
        elif key := definitions.plain_key(draft, piece):
            draft.keys.append(key)


def _partition_by(draft: Draft, words: Words) -> None:
    # Any other is BigQuery's, which a source does not report and which no statement can change.
    if words.at("RANGE", "LIST", "HASH", "KEY", "LINEAR"):
        definitions.partition_by(draft, words)


def _properties(draft: Draft, words: Words) -> None:
    if words.at("("):
        definitions.apply_properties(draft, words.listed())


def _using(draft: Draft, words: Words) -> None:
    if draft.dialect.name == "spark" and (name := words.dotted()[-1].text.lower()) != "hive":
        draft.format = name


_CLAUSES: dict[str, Callable[[Draft, Words], None]] = {
    "PARTITIONED BY": _partitioned_by,
    "PARTITION BY": _partition_by,
    "USING": _using,
    "WITH": _properties,
    "TBLPROPERTIES": _properties,
    "SERDEPROPERTIES": _properties,
}
