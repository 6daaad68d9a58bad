"""The actions of ALTER TABLE on columns, and on the fields inside them. Each starts after its verb."""

from metagate.compatibility.ddl import definitions
from metagate.compatibility.ddl.drafts import Draft, Field, Members
from metagate.compatibility.ddl.words import Word, Words, spelled
from metagate.formats.type_strings import read_type

_RETYPING = ("TYPE", "SET DATA TYPE")
_LEAVING_ITS_SHAPE = (
    *("COMMENT", "SET COMMENT", "SET OPTIONS", "SET TAGS", "UNSET TAGS", "SET STATISTICS", "SET STORAGE"),
    *("SET COMPRESSION", "SET (", "RESET (", "SET VISIBLE", "SET INVISIBLE", "SET GENERATED", "RESTART"),
    *("ADD GENERATED", "DROP IDENTITY", "DROP EXPRESSION"),
)


def add_any(draft: Draft, words: Words) -> None:
    (definitions.apply_constraint if definitions.at_constraint(words) else add)(draft, words)


def add(draft: Draft, words: Words) -> None:
    optional = bool(words.take("IF NOT EXISTS"))
    for piece in words.listed() if words.at("(") else [words]:
        _add(draft, piece, optional)
    _finish(words)


def _add(draft: Draft, words: Words, optional: bool) -> None:
    way = words.dotted()
    field, primary = definitions.read_column(draft, way[-1], words, added=True)

    def insert(members: Members, at: int | None) -> None:
        if at is None:
            members.append((field.name, read_type(field.type)))
        elif not optional:
            raise words.wrong(f"there already is a field {field.name[:100]!r}")

    if len(way) > 1:
        if not field.nullable:
            raise words.untold("it is not known which nested fields may be NULL")
        draft.edit(way, words, insert)
    elif not (optional and draft.has(way[0])):
        draft.add(field, words)
        draft.place(field, words)
        if primary:
            definitions.set_primary_key(draft, [field])
    if words.take("FIRST", "AFTER") == "AFTER":
        words.name()
    _finish(words)


def drop(draft: Draft, words: Words) -> None:
    optional = bool(words.take("IF EXISTS"))

    def remove(members: Members, at: int | None) -> None:
        if at is not None or not optional:
            del members[_found(at, words)]

    for piece in words.listed() if words.at("(") else [words]:
        way = piece.dotted()
        _finish(piece)
        if optional and not draft.has(way[0]):
            continue
        if len(way) > 1:
            draft.edit(way, piece, remove)
        else:
            draft.remove(draft.field(way[0], piece))
    _finish(words)


def rename(draft: Draft, words: Words) -> None:
    optional, way = words.take("IF EXISTS"), words.dotted()
    words.expect("TO")
    name = draft.dialect.spell(new := words.name())
    words.finish()

    def relabel(members: Members, at: int | None) -> None:
        at = _found(at, words)
        members[at] = name, members[at][1]

    if optional and not draft.has(way[0]):
        return
    if len(way) > 1:
        draft.edit(way, words, relabel)
    else:
        field = draft.field(way[0], words)
        field.exact = draft.dialect.is_exact(new)
        draft.rename(field, name, words)


def alter(draft: Draft, words: Words) -> None:
    optional, way = words.take("IF EXISTS"), words.dotted()
    if optional and not draft.has(way[0]):
        return
    field = draft.field(way[0], words)
    if words.take(*_RETYPING):
        _retype(draft, way, definitions.read_type(draft, field.name, words), words)
        if words.at("NOT", "NULL"):
            raise words.untold()
        words.until({"FIRST", "AFTER", *definitions.VERBS})
    elif words.at(*_LEAVING_ITS_SHAPE) or (len(way) > 1 and words.at("FIRST", "AFTER")):
        words.skip()
        words.until(definitions.VERBS)
    elif len(way) > 1:
        raise words.untold()
    elif nulls := words.take("SET NOT NULL", "DROP NOT NULL"):
        field.nullable = nulls == "DROP NOT NULL"
    elif words.take("SET DEFAULT", "DROP DEFAULT"):
        # The old rows keep the values that a dropped default gave them.
        value = spelled(words.until(definitions.VERBS))
        field.default = field.default if value.upper() in ("", "NULL") else value
    elif not words.at("FIRST", "AFTER"):
        raise words.untold()
    draft.place(field, words)
    words.finish()


def change(draft: Draft, words: Words) -> None:
    """Hive's and MySQL's CHANGE gives the name twice. Spark's is another word for ALTER."""
    ahead = Words(words.left(), 0)
    way = ahead.dotted()
    spark = ahead.at(*_RETYPING, "SET", "DROP", "FIRST", "AFTER", "COMMENT")
    if len(way) > 1 or (spark and ahead.key() != way[0].key and draft.dialect.name == "spark"):
        alter(draft, words)
    else:
        _redefine(draft, draft.field(words.name(), words), words.name(), words)


def modify(draft: Draft, words: Words) -> None:
    name = words.name()
    _redefine(draft, draft.field(name, words), name, words)


def replace_all(draft: Draft, words: Words) -> None:
    for field in [field for field in draft.fields if field not in draft.keys]:
        draft.remove(field)
    add(draft, words)
    # Hive only describes the same files anew.
    draft.fill()


def _redefine(draft: Draft, field: Field, name: Word, words: Words) -> None:
    """What the new definition leaves out is lost, NOT NULL too."""
    new, primary = definitions.read_column(draft, name, words)
    if draft.dialect.key(new.name) != draft.dialect.key(field.name):
        draft.rename(field, new.name, words)
    field.type, field.native, field.source = new.type, new.native, None
    field.nullable = new.nullable and not (primary or field in draft.primary)
    draft.place(field, words)
    _finish(words)


def _retype(draft: Draft, way: list[Word], new: Field, words: Words) -> None:
    def retype(members: Members, at: int | None) -> None:
        at = _found(at, words)
        members[at] = members[at][0], read_type(new.type)

    if len(way) > 1:
        draft.edit(way, words, retype)
    else:
        field = draft.field(way[0], words)
        field.type, field.native, field.source = new.type, new.native, None


def _found(at: int | None, words: Words) -> int:
    if at is None:
        raise words.wrong("the column has no such field")
    return at


def _finish(words: Words) -> None:
    words.take("CASCADE", "RESTRICT")
    words.finish()
