"""What of a migration file a database gets to run. Lines keep their numbers."""

import re

_LINES = re.IGNORECASE | re.MULTILINE
_COMMENT = r"^[ \t]*+(?:--|\#)[ \t-]*+"
_TOOL = r"(?:migrate:|\+goose |\+migrate |!)"
_PLAIN = _COMMENT + r"{}(?: migration)?[ \t\r-]*+$"
_UP = re.compile(rf"{_COMMENT}{_TOOL}ups?\b|{_PLAIN.format('up')}", _LINES)
_DOWN = rf"{_COMMENT}(?:{_TOOL}downs?\b|//[ \t]*+@undo\b|create above / drop below)"
_RUN_BY_MYSQL = re.compile(r"/\*M?!\d*+((?:[^*/]|\*(?!/)|/(?!\*))*+)\*/")
_HARMLESS_TO_PSQL = re.compile(r"^\\(?:set|echo|timing|pset|(?:un)?restrict)\b.*", re.MULTILINE)
# PostgreSQL has no IF NOT EXISTS for types and constraints, so generators write this in its place.
_UNLESS_IT_EXISTS = re.compile(
    r"\bDO\s++\$\$\s*+BEGIN\s++((?:CREATE|ALTER)\b[^;$]*+;)\s*+"
    r"EXCEPTION\s++WHEN\s++duplicate_object\s++THEN\s++NULL\s*+;\s*+END[\s;]*+\$\$",
    re.IGNORECASE,
)


def as_run(text: str) -> str:
    text = _without_undoing(text.removeprefix("\ufeff"))
    text = _UNLESS_IT_EXISTS.sub(_unwrapped, text)
    return _HARMLESS_TO_PSQL.sub("", _RUN_BY_MYSQL.sub(r" \1 ", text))


def _without_undoing(text: str) -> str:
    """The second half of a migration undoes the first, so that the two together would change nothing."""
    # Without an "up", a plain "down" is a comment like any other.
    down = f"{_DOWN}|{_PLAIN.format('down')}" if _UP.search(text) else _DOWN
    section = rf"(?:{down}).*?(?={_UP.pattern}|\Z)"
    return re.sub(section, lambda found: _blank(found[0]), text, flags=_LINES | re.DOTALL)


def _unwrapped(found: re.Match[str]) -> str:
    before, statement, after = found[0].partition(found[1])
    return _blank(before) + statement + _blank(after)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")
