"""The tables of a statement that cannot be parsed, by the words that come before their names."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from metagate.lineage.sql.tables import Parts

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*+'"""
    r"""|(?P<template>\$?\{\{?[^{}]*+\}\}?)|(?P<word>[^\W\d][\w$]*+|\#\w++)"""
    r"""|"(?P<quoted>(?:[^"\n]|"")++)"|`(?P<ticked>[^`\n]++)`|\[(?P<square>[^\W\d][\w ]*+)\]"""
    r"|(?P<sign>[().,;])",
    re.DOTALL,
)
_ENDING_A_LIST = frozenset(
    {
        *("select", "where", "group", "order", "having", "limit", "qualify", "window", "set", "when"),
        *("union", "except", "intersect", "values", "returning", "lateral", "into", "with", "insert"),
    }
)
_NO_NAME = _ENDING_A_LIST | {"from", "join", "on", "as", "using", "unnest", "directory", "local", "stdin"}
_BEFORE_A_NAME = frozenset({"if", "not", "exists", "table", "only", "into"})
_FUNCTIONS_WITH_FROM = frozenset({"extract", "substring", "substr", "trim", "overlay", "position"})
_MOVING_NO_DATA = frozenset(
    {"grant", "revoke", "deny", "show", "describe", "explain", "comment", "drop", "set"}
)
_LONGEST_NAME = 8


class Token(NamedTuple):
    kind: str
    text: str

    @property
    def word(self) -> str:
        return self.text.lower() if self.kind in ("word", "sign") else ""


class Named(NamedTuple):
    read: list[Parts]
    written: list[Parts]
    temporary: bool


def scan(text: str, spell: Callable[[str, bool], str]) -> Iterator[Named]:
    """For each statement, in time linear in the text."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text + "\n;"):
        # A semicolon may be missing.
        if match["sign"] == ";" or match[0].lower() == "create":
            if tokens and tokens[0].word not in _MOVING_NO_DATA:
                yield _statement(tokens, spell)
            tokens = [Token("word", match[0])] if match["word"] else []
        else:
            tokens.append(
                Token(match.lastgroup, match[match.lastgroup]) if match.lastgroup else Token("", "")
            )
            if match[0].startswith(("--", "/*")):
                tokens.pop()
    if tokens:
        yield _statement(tokens, spell)


def _statement(tokens: list[Token], spell: Callable[[str, bool], str]) -> Named:
    words = [token.word for token in tokens] + ["", "", ""]
    read, written, ctes = [], [], set()
    # For each open bracket: where it is, and whether a list of tables is under way in it.
    opened, listing = [0], [False]
    for at, word in enumerate(words[: len(tokens)]):
        if word == "(":
            opened.append(at)
            listing.append(False)
        elif word == ")" and len(opened) > 1:
            listing.pop()
            if words[at + 1 : at + 3] == ["as", "("] and words[opened[-1] - 2] in ("with", "recursive", ","):
                ctes.add(tokens[opened[-1] - 1].text.lower())
            opened.pop()
        elif words[at - 1] == ".":
            continue
        elif (
            word == "as"
            and words[at + 1] in ("(", "materialized")
            and words[at - 2] in ("with", "recursive", ",")
        ):
            ctes.add(tokens[at - 1].text.lower())
        elif _writes(words, at):
            written.append(_name(tokens, at + 1, spell, called=True))
            listing[-1] = False
            if words[at - 2 : at] == ["(", "delete"]:
                # In a CTE, it hands on the rows.
                read.append(written[-1])
        elif word == "from" and (
            words[at - 1] == "distinct" or words[opened[-1] - 1] in _FUNCTIONS_WITH_FROM
        ):
            continue
        elif (
            word in ("from", "join")
            or (word == "," and listing[-1])
            or (word == "using" and "merge" in words[:1])
        ):
            read.append(_name(tokens, at + 1, spell, called=False))
            listing[-1] = True
        elif word in _ENDING_A_LIST:
            listing[-1] = False
    tables = [parts for parts in read if len(parts) > 1 or (parts and parts[0].lower() not in ctes)]
    temporary = words[0] == "create" and not {"temp", "temporary"}.isdisjoint(words[:5])
    return Named(list(dict.fromkeys(tables)), list(dict.fromkeys(filter(None, written))), temporary)


def _writes(words: list[str], at: int) -> bool:
    word, before = words[at], words[at - 1]
    if word in ("table", "view"):
        return at < 12 and words[0] in ("create", "replace") and not {"as", "("} & set(words[:at])
    if word == "update":
        return before in ("", ")")
    return word == "into" or (before, word) in (("insert", "overwrite"), ("delete", "from"))


def _name(tokens: list[Token], at: int, spell: Callable[[str, bool], str], *, called: bool) -> Parts:
    """Empty if there is none. `called` is whether a bracket may follow, which otherwise marks a function."""
    ahead = [*tokens[at : at + 4 + 2 * _LONGEST_NAME], Token("", ""), Token("", "")]
    while ahead[0].word in _BEFORE_A_NAME:
        del ahead[0]
    parts: list[str] = []
    for token, after in zip(ahead[::2], ahead[1::2], strict=False):
        if token.kind in ("", "sign", "template") or (not parts and token.word in _NO_NAME):
            break
        pieces = token.text.split(".") if token.kind == "ticked" else [token.text.replace('""', '"')]
        parts += [spell(piece, token.kind != "word") for piece in pieces]
        if after.word != ".":
            return tuple(parts) if all(parts) and (called or after.word != "(") else ()
    return ()
