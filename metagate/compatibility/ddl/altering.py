"""ALTER TABLE, from after the table's name. An action that is not known here is never passed over."""

from collections.abc import Callable, Sequence
from functools import partial

from metagate.compatibility.ddl import columns, definitions
from metagate.compatibility.ddl.drafts import Draft
from metagate.compatibility.ddl.words import Word, Words
from metagate.model.types import UNKNOWN

_Action = Callable[[Draft, Words], None]

# None of these changes a column or a partition key.
_HARMLESS = (
    *("OWNER TO", "SET OWNER", "SET AUTHORIZATION", "COMMENT", "SET COMMENT", "SET OPTIONS", "SET TAGS"),
    *("UNSET TAGS", "SET LOCATION", "SET TABLESPACE", "SET LOGGED", "SET UNLOGGED", "SET (", "RESET ("),
    *("SET WITHOUT", "SET ACCESS METHOD", "SET DEFAULT COLLATE", "ENABLE", "DISABLE", "FORCE", "NO FORCE"),
    *("VALIDATE CONSTRAINT", "ALTER CONSTRAINT", "ALTER INDEX", "ALTER CHECK", "RENAME CONSTRAINT"),
    *("RENAME INDEX", "RENAME KEY", "DROP PRIMARY KEY", "DROP FOREIGN KEY", "REPLICA IDENTITY", "CLUSTER"),
    *("CLUSTERED BY", "NOT CLUSTERED", "NOT SORTED", "ALGORITHM", "LOCK", "ENGINE", "AUTO_INCREMENT"),
    *("ROW_FORMAT", "DEFAULT CHARACTER SET", "DEFAULT CHARSET", "CHARACTER SET", "CHARSET", "COLLATE"),
    *("ATTACH PARTITION", "DETACH PARTITION", "RECOVER PARTITIONS", "TRUNCATE PARTITION", "TOUCH"),
    *("REORGANIZE PARTITION", "COALESCE PARTITION", "EXCHANGE PARTITION", "COMPACT", "CONCATENATE"),
    *("ADD PARTITION", "ADD IF NOT EXISTS PARTITION", "DROP PARTITION", "DROP IF EXISTS PARTITION"),
    *("EXECUTE OPTIMIZE", "EXECUTE EXPIRE_SNAPSHOTS", "EXECUTE REMOVE_ORPHAN_FILES", "WRITE"),
    *("CREATE BRANCH", "CREATE TAG", "DROP BRANCH", "DROP TAG"),
)
_SAME_WORD_AS_A_COLUMN = ("DROP CONSTRAINT", "DROP INDEX", "DROP KEY", "DROP CHECK")


def alter(draft: Draft, words: Words) -> Words | None:
    """If the table is renamed, gives the words of its new name."""
    if not words:
        raise words.expected("what to alter")
    renamed, last = None, ""
    for piece in words.pieces():
        if _continues(draft, last, piece):
            _ACTIONS[last](draft, piece)
        elif piece.take("RENAME TO", "RENAME AS") or (piece.at("RENAME") and _is_name(piece.left()[1:])):
            piece.take("RENAME")
            renamed, last = piece, ""
        elif not piece.at(*_ON_PARTITION_FIELDS) and _is_harmless(piece):
            _pass_over(draft, piece)
            last = ""
        elif last := piece.take(*_ACTIONS):
            _ACTIONS[last](draft, piece)
        else:
            raise piece.untold()
    return renamed


def _continues(draft: Draft, last: str, piece: Words) -> bool:
    """Spark and Trino list several columns or properties after one verb."""
    if last == "SET PROPERTIES":
        return True
    if last.startswith("DROP COLUMN"):
        return _is_name(piece.left()) and not piece.at("FORCE")
    if last.startswith("ADD COLUMN") and piece.key() not in definitions.VERBS:
        typed = draft.dialect.type_of(piece.key(1)) != UNKNOWN
        return typed or not (_is_harmless(piece) or piece.at("RENAME", *_ACTIONS))
    return False


def _is_name(words: Sequence[Word]) -> bool:
    return len(words) % 2 == 1 and all(word.key == "." for word in words[1::2])


def _is_harmless(piece: Words) -> bool:
    if piece.at(*_SAME_WORD_AS_A_COLUMN):
        left = piece.left()
        if any(word.text.lower().endswith("_not_null") for word in left):
            raise piece.untold("the constraint may be a column's NOT NULL")
        return len(left) > 2 and piece.key(2) not in ("CASCADE", "RESTRICT")
    # A column that is called `key` or `index` is renamed by RENAME key TO name.
    return bool(piece.at(*_HARMLESS)) and not (piece.at("RENAME") and piece.key(2) == "TO")


def _pass_over(draft: Draft, piece: Words) -> None:
    piece.skip()
    while piece and piece.key() not in definitions.VERBS:
        # MySQL puts no comma before these.
        if clause := piece.take("PARTITION BY", "REMOVE PARTITIONING"):
            _ACTIONS[clause](draft, piece)
            return
        piece.skip()
    piece.finish()


def _one_partition(draft: Draft, words: Words) -> None:
    words.listed()
    if words and not words.at("SET LOCATION", "RENAME TO PARTITION", "COMPACT", "CONCATENATE", "PURGE"):
        raise words.untold()


def _partition_field(dropped: bool, added: bool, draft: Draft, words: Words) -> None:
    if dropped:
        named = draft.has(words.left()[0]) or words.key(1) == "(" if words else True
        gone = definitions.plain_key(draft, words) if named else None
        draft.keys = [key for key in draft.keys if key is not gone]
    if dropped and added:
        words.take(")")
        words.until(("WITH",))
        words.expect("WITH")
    if added and (key := definitions.plain_key(draft, words)) and key not in draft.keys:
        draft.keys.append(key)


def _unpartition(draft: Draft, words: Words) -> None:
    draft.keys = []


def _properties(draft: Draft, words: Words) -> None:
    words.take("IF EXISTS")
    definitions.apply_properties(draft, words.listed() if words.at("(") else [words])
    if words.key() in definitions.VERBS:
        words.finish()


_ON_PARTITION_FIELDS: dict[str, _Action] = {
    "ADD PARTITION FIELD": partial(_partition_field, False, True),
    "DROP PARTITION FIELD": partial(_partition_field, True, False),
    "REPLACE PARTITION FIELD": partial(_partition_field, True, True),
}
# Of two that begin alike, the longer comes first.
_ACTIONS: dict[str, _Action] = {
    **_ON_PARTITION_FIELDS,
    **dict.fromkeys(("ADD COLUMNS", "ADD COLUMN"), columns.add),
    "ADD": columns.add_any,
    **dict.fromkeys(("DROP COLUMNS", "DROP COLUMN", "DROP"), columns.drop),
    **dict.fromkeys(("RENAME COLUMN", "RENAME"), columns.rename),
    **dict.fromkeys(("ALTER COLUMN", "ALTER"), columns.alter),
    **dict.fromkeys(("CHANGE COLUMN", "CHANGE"), columns.change),
    **dict.fromkeys(("MODIFY COLUMN", "MODIFY"), columns.modify),
    "REPLACE COLUMNS": columns.replace_all,
    "PARTITION BY": definitions.partition_by,
    "REMOVE PARTITIONING": _unpartition,
    "PARTITION": _one_partition,
    **dict.fromkeys(("SET PROPERTIES", "SET TBLPROPERTIES", "UNSET TBLPROPERTIES"), _properties),
}
