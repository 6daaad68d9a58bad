"""Matches a schema's regular expressions, but only where that is sure to be quick."""

import re

from metagate.compatibility.comparison import Budget

_LENGTH = 500
_WORK = 1_000_000
_WORK_A_STEP = 2_000
# Python reads these otherwise than ECMAScript does, or warns about them.
_FOREIGN = re.compile(r"\\[1-9AZ]|\[\[|\[\^?\]|--|&&|~~|\|\||\(\?[^:]|\{,")
_ONE_CHARACTER = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]", re.DOTALL)
_LONG_REPEAT = re.compile(r"\{\d{4}")


def matches(pattern: str, text: str, budget: Budget) -> bool | None:
    """None when it cannot be told."""
    budget.spend(5)
    if len(pattern) > _LENGTH or _FOREIGN.search(pattern):
        return None
    outline = _ONE_CHARACTER.sub("x", pattern).replace("(?:", "(")
    if re.search(r"\)[*+{]", outline) or _LONG_REPEAT.search(outline):
        return None
    # With no repeated group, each repeat tries at most every length, and each choice both ways.
    anchored = outline.startswith("^") and "|" not in outline
    repeats = sum(map(outline.count, "*+,")) + (not anchored)
    work = (len(text) + 1) ** repeats * 2 ** outline.count("?") * _choices(outline)
    if work > _WORK:
        return None
    budget.spend(work * len(outline) // _WORK_A_STEP)
    try:
        return re.search(pattern, text, re.ASCII) is not None
    except (re.error, OverflowError):
        return None


def _choices(outline: str) -> int:
    return int((outline.count("|") + 1) ** min(outline.count("|"), outline.count("(") + 1))
