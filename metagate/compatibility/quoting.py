"""Keeping other people's text as text, in a terminal and in Markdown."""

import re

from metagate.model.printable import visible as visible

_TOKEN = re.compile(r"""(?:"[^"]+"|'[^']+'|`[^`]+`)[).,;:]*(?!\S)|\S+""")
_WORD = re.compile(r"\(?[^\W_]+(?:[',-][^\W_]+)*\)?")
_ELLIPSIS = "..."


def clipped(text: str, most_bytes: int) -> str:
    if len(data := text.encode()) <= most_bytes:
        return text
    return data[: most_bytes - len(_ELLIPSIS)].decode(errors="ignore") + _ELLIPSIS


def code(text: str) -> str:
    """A code span. Backslashes would not do: they stop neither a mention nor a link."""
    text = visible(text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str, name: str = "") -> str:
    """All that is quoted, or is no plain word, becomes a code span. It must not start a line.

    Double quotes stay, as they may be JSON's, but for those around `name`.
    """
    return _TOKEN.sub(lambda match: _token(match[0], name), visible(text))


def _token(token: str, name: str) -> str:
    core = token.rstrip(".,;:?")
    if core.count(")") > core.count("("):
        core = core.rstrip(").,;:")
    if not core or _WORD.fullmatch(core):
        return token
    quoted = len(core) > 2 and (core[0] == core[-1] == "`" or core == f'"{name}"')
    return code(core[1:-1] if quoted else core) + token[len(core) :]
