"""The pieces that all the pages are made of."""

import re
from collections.abc import Iterable, Sequence


class Undescribed(Exception):
    """The source does not say what something means."""


def described(text: str | None, what: str, remedy: str) -> str:
    """The text on one line. Raises `Undescribed`, so that no page is written with a gap."""
    if not (words := (text or "").split()):
        raise Undescribed(f"{what} has no description; {remedy}")
    # Outside code, Markdown would take these for emphasis and HTML.
    return re.sub(r"(`[^`]*`)|[*<]", lambda match: match[1] or f"\\{match[0]}", " ".join(words))


def link(heading: str) -> str:
    return f"[{heading}](#{heading.lower().replace(' ', '-')})"


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Empty if there are no rows."""
    if not (body := list(rows)):
        return ""
    lines = (columns, ["---"] * len(columns), *body)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def document(title: str, source: str, blocks: Iterable[str]) -> str:
    notice = f"<!-- Written by `make generate` from {source}. Edit those, not this page. -->"
    return "\n\n".join([f"# {title}", notice, *filter(None, blocks)]) + "\n"
