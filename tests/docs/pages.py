"""The manual's pages, read as Markdown."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
]
SHELLS = ("sh", "console")


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def file_name(self):
        """A block whose first line is `# NAME.yaml` shows that file."""
        named = re.match(r"# (\S+\.ya?ml)\b", self.text)
        return named and named[1]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def spans(page, *types):
    return [span for token in tokens(page) for span in token.children or () if span.type in types]


def blocks(*languages, pages=PAGES):
    """Indented blocks too, which have no language."""
    return [
        Block(page, token.map[0] + 1, token.info.strip(), token.content)
        for page in pages
        for token in tokens(page)
        if token.type in ("fence", "code_block") and (not languages or token.info.strip() in languages)
    ]


def anchors(page):
    """As GitHub makes them: a heading that is repeated gets a number."""
    found = set()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(span.content for span in heading.children)
            anchor = base = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                anchor = f"{base}-{(repeats := repeats + 1)}"
            found.add(anchor)
    return found
