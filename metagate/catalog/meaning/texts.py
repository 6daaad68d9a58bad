"""Checking and comparing the texts of definitions."""

import re
import unicodedata
from difflib import SequenceMatcher

from metagate.catalog.requests import require_text
from metagate.store.records import digest

COMMENT_LENGTH = 4_096

_QUOTED_LENGTH = 300
# Past this many pairs of lines, matching them could take seconds.
_MOST_PAIRS = 40_000
_TOKEN = re.compile(r"\w+|\S")


def tidy(field: str, text: str, limit: int) -> str:
    require_text(field, text, limit)
    return "\n".join(line.rstrip() for line in text.removeprefix("\ufeff").strip().splitlines())


def gist_of(text: str) -> str:
    """The same however the text is wrapped or spaced, as long as its words stay apart."""
    return digest(" ".join(_TOKEN.findall(unicodedata.normalize("NFC", text))))


def quoted(text: str) -> str:
    """On one line, and short enough for a sentence."""
    line = " ".join(text.split())
    return f'"{line if len(line) <= _QUOTED_LENGTH else line[: _QUOTED_LENGTH - 1] + "…"}"'


def title_of(name: str, column: str) -> str:
    return f"the column {column} of {name}" if column else name


def diff(before: str, after: str) -> list[str]:
    old, new = before.splitlines(), after.splitlines()
    steps = [("replace", 0, len(old), 0, len(new))]
    if len(old) * len(new) <= _MOST_PAIRS:
        steps = list(SequenceMatcher(None, old, new).get_opcodes())
    lines: list[str] = []
    for step, old_start, old_end, start, end in steps:
        if step != "equal":
            lines += [f"- {line}" for line in old[old_start:old_end]]
        lines += [f"{' ' if step == 'equal' else '+'} {line}" for line in new[start:end]]
    return lines
