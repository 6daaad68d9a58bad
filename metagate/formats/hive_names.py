"""Hive's patterns for names, and its names for partitions."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache

_ESCAPED = re.compile(r"""[\x01-\x1f\x7f"#%'*/:=?\\{\[\]^]""")
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")
STORED_NULL = "__HIVE_DEFAULT_PARTITION__"


def fits_pattern(name: str, pattern: str | None) -> bool:
    """`|` parts alternatives, `*` is any text, `.` any character, and case is ignored."""
    return pattern is None or _compiled(pattern.strip().lower(), "|").match(name.lower()) is not None


def is_like(text: str, pattern: str) -> bool:
    return _compiled(pattern).match(text) is not None


@lru_cache(maxsize=64)
def _compiled(pattern: str, separator: str = "") -> re.Pattern[str]:
    # Hive reads a regular expression, which a client could make to run for ever.
    glob = re.sub(r"[\[?]", r"[\g<0>]", pattern).replace(".*", "*").replace(".", "?")
    return re.compile("|".join(map(translate, glob.split(separator) if separator else [glob])))


def partition_name(keys: Iterable[str], values: Iterable[str]) -> str:
    pairs = zip(keys, values, strict=False)
    return "/".join(f"{_escaped(key.lower())}={_escaped(value or STORED_NULL)}" for key, value in pairs)


def partition_spec(name: str) -> list[tuple[str, str]]:
    """`year=2024/region=Asia%2FPacific` holds `2024` and `Asia/Pacific`."""
    parts = (part.partition("=") for part in name.split("/") if part)
    return [(_unescaped(key), _unescaped(value)) for key, _, value in parts]


def _escaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: f"%{ord(found[0]):02X}", text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)
