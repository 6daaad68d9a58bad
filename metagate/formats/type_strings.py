"""Reads type strings: the canonical spelling, and those of Hive, Spark, Trino and Athena.

Every pattern is matched at the current position and never backtracks, so reading takes linear time.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from metagate.formats.spellings import by_spelling
from metagate.model import limits
from metagate.model.types import STRING, UNKNOWN, DataType


class _Dialect(NamedTuple):
    scalars: Mapping[str, DataType]
    """What each word means when no size follows it."""
    sized: Mapping[str, str]
    """The canonical name of each word that takes a size."""
    containers: Mapping[str, str]


_CANONICAL_WORDS = (
    "boolean, int8, int16, int32, int64, float32, float64, decimal, string, binary, date, time, timestamp, "
    "timestamptz, interval, uuid, json, variant, geography, null, unknown"
)
_CANONICAL = _Dialect(
    scalars={word: DataType(word) for word in _CANONICAL_WORDS.split(", ")},
    sized={word: word for word in ("decimal", "varchar", "char", "time", "timestamp", "timestamptz")},
    containers={word: word for word in ("list", "map", "union", "struct")},
)

_HIVE_SIZED = by_spelling(
    decimal="decimal, dec, numeric",
    varchar="varchar, character varying",
    char="char, character",
    time="time",
    timestamp="timestamp, timestamp_ntz",
    timestamptz="timestamptz, timestamp_ltz",
)
_HIVE_DEFAULTS = {"decimal": DataType("decimal", (10, 0)), "varchar": STRING, "char": DataType("char", (1,))}
# "int8" is left out: it is 8 bits in some engines and 8 bytes in others.
_HIVE_UNSIZED = by_spelling(
    boolean="boolean, bool",
    int8="tinyint, byte",
    int16="smallint, short, int16",
    int32="int, integer, int32",
    int64="bigint, long, int64",
    float32="float, real, float32",
    float64="double, double precision, float64",
    string="string, text",
    binary="binary, varbinary",
    date="date",
    interval="interval, interval_day_time, interval_year_month",
    uuid="uuid",
    json="json",
    variant="variant",
    geography="geography, sphericalgeography",
    null="void, null",
)
_HIVE = _Dialect(
    scalars={
        word: _HIVE_DEFAULTS.get(name, DataType(name)) for word, name in (_HIVE_SIZED | _HIVE_UNSIZED).items()
    },
    sized=_HIVE_SIZED,
    containers=by_spelling(
        list="array, set, list", map="map", union="uniontype, union", struct="struct, row"
    ),
)

_MEMBER_COUNTS = {"list": 1, "map": 2}
_CLOSERS = {"<": ">", "(": ")"}
_FLAGS = re.ASCII | re.IGNORECASE | re.VERBOSE | re.DOTALL
_UNIT = r"(?:year|month|day|hour|minute|second)\b"
_QUOTED_NAME = r""" "(?:[^"]++|"")*+" | `(?:[^`]++|``)*+` """
_QUOTED_TEXT = r""" '(?:[^'\\]++|\\.|'')*+' | "(?:[^"\\]++|\\.|"")*+" """

_OPENER = re.compile(r"\s*+ (\w++) \s*+ ([<(])", _FLAGS)
_SCALAR = re.compile(
    rf"""\s*+ (?P<word> double\s++precision\b | character\s++varying\b | \w++ )
    (?: (?<=interval) \s++ {_UNIT} (?: \s++ to \s++ {_UNIT} )? | (?<=geography) \( [\w:,\ ]*+ \) )?
    (?: \s*+ \( \s*+ (?P<size>\d{{1,10}}) \s*+ (?: , \s*+ (?P<scale>\d{{1,10}}) \s*+ )? \) )?
    (?: \s++ (?P<zone>with|without) \s++ (?:local\s++)? time \s++ zone\b )?
    (?: \s++ collate \s++ [\w.]++ )?""",
    _FLAGS,
)
_DELIMITER = re.compile(r"\s*+ ([,>)]|\Z)", _FLAGS)
_QUOTED_FIELD = re.compile(rf"\s*+ ({_QUOTED_NAME}) \s*+ :?", _FLAGS)
_SPACED_FIELD = re.compile(r"\s*+([\w$@]++)\s")
_FIELD_HEAD = re.compile(r"""(?: (?!\scomment\s*+['"]) [^,<>] )*+""", _FLAGS)
_FIELD_NOTES = re.compile(rf"(?: \s++ not \s++ null\b )? (?: \s++ comment \s*+ (?:{_QUOTED_TEXT}) )?", _FLAGS)
_BRACKET = re.compile(
    rf"{_QUOTED_NAME} | \scomment\s*+(?:{_QUOTED_TEXT}) | \([\d\s,]++\) | (?P<open>[<(]) | (?P<close>[>)])",
    _FLAGS,
)


def read_hive_type(text: str) -> DataType:
    """Read a type as Hive, Spark, Trino or Athena spell it. What cannot be read is `UNKNOWN`."""
    return _read(text, _HIVE) or UNKNOWN


def read_type(text: str) -> DataType:
    """Read the canonical spelling or, failing that, one that `read_hive_type` knows."""
    return _read(text, _CANONICAL) or read_hive_type(text)


def canonical_type(text: str) -> str:
    """The canonical spelling of a type given in canonical, Hive, Spark or Trino spelling, or `unknown`."""
    return str(read_type(text))


def exceeds_nesting(text: str) -> bool:
    """Whether more than `limits.TYPE_NESTING` containers lie inside one another."""
    if text.count("<") + text.count("(") <= limits.TYPE_NESTING:
        return False
    depth = 0
    for token in _BRACKET.finditer(text):
        if token.lastgroup == "open":
            depth += 1
            if depth > limits.TYPE_NESTING:
                return True
        elif token.lastgroup == "close" and depth:
            depth -= 1
    return False


def _read(text: str, dialect: _Dialect) -> DataType | None:
    if len(text) > limits.TYPE_LENGTH:
        return None
    if plain := dialect.scalars.get(text):
        return plain
    try:
        return _Reader(text, dialect).whole()
    except _Unreadable:
        return None


class _Unreadable(Exception):
    pass


class _Reader:
    def __init__(self, text: str, dialect: _Dialect) -> None:
        self._text = text
        self._position = 0
        self._dialect = dialect
        # The canonical spelling is read strictly, so that `STRUCT<a:DECIMAL>` keeps Hive's meaning.
        self._strict = dialect is _CANONICAL

    def whole(self) -> DataType:
        result = self._type(depth=0)
        if self._take(_DELIMITER)[1]:
            raise _Unreadable
        return result

    def _type(self, depth: int) -> DataType:
        opener = self._opener()
        if opener is None:
            return self._scalar()
        if depth == limits.TYPE_NESTING:
            raise _Unreadable
        self._position = opener.end()
        name, closer = self._dialect.containers[self._word(opener[1])], _CLOSERS[opener[2]]
        if name == "struct" and (empty := self._peek(_DELIMITER)) and empty[1] == closer:
            self._position = empty.end()
            return DataType(name)

        members: list[DataType] = []
        field_names = []
        delimiter = ","
        while delimiter == ",":
            if name == "struct":
                field_names.append(self._struct_field() if closer == ">" else self._row_field(len(members)))
            members.append(self._type(depth + 1))
            self._take(_FIELD_NOTES)
            delimiter = self._take(_DELIMITER)[1]
        if delimiter != closer or len(members) != _MEMBER_COUNTS.get(name, len(members)):
            raise _Unreadable
        return DataType(name, members=tuple(members), field_names=tuple(field_names))

    def _scalar(self) -> DataType:
        match = self._take(_SCALAR)
        word = self._word(match["word"])
        if zone := match["zone"]:
            zoned = zone.lower() == "with"
            if word != "timestamp" and (word != "time" or zoned):
                raise _Unreadable
            word = "timestamptz" if zoned else word
        if match["size"] is None:
            if word not in self._dialect.scalars:
                raise _Unreadable
            return self._dialect.scalars[word]

        name = self._dialect.sized.get(word)
        size, scale = int(match["size"]), int(match["scale"] or 0)
        if name == "decimal" and size >= max(scale, 1):
            return DataType(name, (size, scale))
        if name is None or name == "decimal" or match["scale"]:
            raise _Unreadable
        return DataType(name, (size,))

    def _struct_field(self) -> str:
        if (quoted := self._quoted_field()) is not None:
            return quoted
        if not self._strict:
            # Crawlers write names unquoted, colons and all, so the last colon is the one before the type.
            start = self._position
            name, colon, _ = self._take(_FIELD_HEAD)[0].rpartition(":")
            self._position = start + len(name) + len(colon)
            if colon:
                return name.strip()
        return self._take(_SPACED_FIELD)[1]

    def _row_field(self, index: int) -> str:
        if (quoted := self._quoted_field()) is not None:
            return quoted
        scalar = self._peek(_SCALAR)
        if self._opener() or (scalar and _DELIMITER.match(self._text, scalar.end())):
            return f"field{index}"  # Trino's rows may leave their fields unnamed.
        return self._take(_SPACED_FIELD)[1]

    def _quoted_field(self) -> str | None:
        match = self._peek(_QUOTED_FIELD)
        if match is None:
            return None
        if self._strict and match[0].endswith(":"):
            raise _Unreadable
        self._position = match.end()
        quote = match[1][0]
        return match[1][1:-1].replace(quote * 2, quote)

    def _opener(self) -> re.Match[str] | None:
        match = self._peek(_OPENER)
        if match is None or (self._strict and match[2] != "<"):
            return None
        return match if self._word(match[1]) in self._dialect.containers else None

    def _word(self, text: str) -> str:
        return text if self._strict else " ".join(text.lower().split())

    def _peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self._text, self._position)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = self._peek(pattern)
        if match is None:
            raise _Unreadable
        self._position = match.end()
        return match
