"""SQL as statements, and a statement as words to be taken one by one."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from metagate.compatibility.ddl.preparing import as_run
from metagate.model.errors import InvalidArgument, Unimplemented

# Engines take any character beyond ASCII in a name, such as an accent that stands apart from its letter.
_BARE = re.compile(r"(?:[\w$]|[^\x00-\x7f\s])+")
_PART = re.compile(rf"{_BARE.pattern}|\S")
_CONTAINERS = ("ARRAY", "MAP", "STRUCT", "UNIONTYPE", "LIST", "RANGE")


class Word(NamedTuple):
    text: str
    """Without its quotes."""
    key: str
    """In upper case; empty for what was quoted."""
    raw: str
    spaced: bool
    line: int

    @property
    def is_name(self) -> bool:
        return not self.key or bool(_BARE.fullmatch(self.key))


class Words:
    """A phrase is keys with spaces between them."""

    def __init__(self, words: Sequence[Word], line: int) -> None:
        self._words, self._at = words, 0
        self._line = words[0].line if words else line

    def __bool__(self) -> bool:
        return self._at < len(self._words)

    def left(self) -> Sequence[Word]:
        return self._words[self._at :]

    def key(self, ahead: int = 0) -> str:
        return self._words[self._at + ahead].key if self._at + ahead < len(self._words) else ""

    def at(self, *phrases: str) -> str:
        """The first of the phrases that comes next."""
        for phrase in phrases:
            if all(self.key(ahead) == key for ahead, key in enumerate(phrase.split())):
                return phrase
        return ""

    def take(self, *phrases: str) -> str:
        self._at += len((phrase := self.at(*phrases)).split())
        return phrase

    def expect(self, *phrases: str) -> None:
        if not self.take(*phrases):
            raise self.expected(phrases[0])

    def finish(self) -> None:
        if self:
            raise self.expected("a comma or a semicolon")

    def name(self) -> Word:
        if not (self and self._words[self._at].is_name and self._words[self._at].text):
            raise self.expected("a name")
        self._at += 1
        return self._words[self._at - 1]

    def dotted(self) -> list[Word]:
        parts = [self.name()]
        while self.take("."):
            parts.append(self.name())
        return parts

    def skip(self) -> Sequence[Word]:
        """One word, or a bracket with all that it holds."""
        start, closers = self._at, list[str]()
        while self:
            key = self.key()
            if key in ("(", "[") or (key == "<" and self._words[self._at - 1].key in _CONTAINERS):
                closers.append({"(": ")", "[": "]", "<": ">"}[key])
            elif closers and key == closers[-1]:
                closers.pop()
            elif key in (")", "]"):
                raise self.wrong(f"a {key} closes nothing")
            self._at += 1
            if not closers:
                break
        if closers:
            raise self.wrong(f"a {closers[-1]} is missing")
        return self._words[start : self._at]

    def until(self, keys: Collection[str]) -> list[Word]:
        """Up to the first of the keys outside brackets, or the end."""
        found: list[Word] = []
        while self and self.key() not in keys:
            found += self.skip()
        return found

    def pieces(self) -> Iterator["Words"]:
        """The rest, parted at its commas."""
        while self:
            yield Words(self.until((",",)), self._line)
            self.take(",")

    def listed(self) -> list["Words"]:
        """The pieces of the bracket that comes next."""
        if self.key() not in ("(", "["):
            raise self.expected("(")
        return list(Words(self.skip()[1:-1], self._line).pieces())

    def wrong(self, cause: str) -> InvalidArgument:
        return InvalidArgument(f"line {self._line} of the SQL: {cause}")

    def expected(self, what: str) -> InvalidArgument:
        return self.wrong(f"expected {what}, and found {shown(self.left()) if self else 'nothing'}")

    def untold(self, cause: str = "") -> Unimplemented:
        return Unimplemented(
            f"line {self._line} of the SQL: the effect of {shown(self._words)} cannot be told"
            f"{cause and f', since {cause}'}"
        )


def spelled(words: Sequence[Word]) -> str:
    return "".join(" " * word.spaced + word.raw for word in words).strip()


def shown(words: Sequence[Word]) -> str:
    text = spelled(words[:30])
    return repr(text if len(text) <= 80 and len(words) <= 30 else f"{text[:80]}...")


def statements(text: str, dialects: Sequence[str]) -> list[Words]:
    """In the first of sqlglot's dialects whose quotes and comments fit the text."""
    from sqlglot.errors import TokenError

    text = as_run(text)
    for dialect in dialects:
        try:
            words = list(_words(text, dialect))
        except TokenError:
            continue
        if dialect == dialects[-1] or not any("`" in word.key or word.key == "#" for word in words):
            break
    else:
        raise InvalidArgument("the SQL has a quote or a comment that is not closed")
    ends = [at for at, word in enumerate(words) if word.key == ";"]
    spans = zip([-1, *ends], [*ends, len(words)], strict=True)
    return [Words(words[start + 1 : end], 0) for start, end in spans if end > start + 1]


def _words(text: str, dialect: str) -> Iterator[Word]:
    end = 0
    for token in _tokenizer(dialect)(dialect=dialect).tokenize(text):
        raw, spaced, end = text[token.start : token.end + 1], token.start > end, token.end + 1
        if token.token_type.name.endswith(("STRING", "IDENTIFIER")):
            yield Word(token.text, "", raw, spaced, token.line)
            continue
        # One token may be several words, such as PRIMARY KEY, or end in the dot of a name.
        for part in _PART.finditer(raw):
            gap = raw[part.start() - 1].isspace() if part.start() else spaced
            yield Word(part[0], part[0].upper(), part[0], gap, token.line)


@cache
def _tokenizer(dialect: str) -> Any:
    from sqlglot import Dialect

    # Or the rest of a statement such as RENAME TABLE would come as one string.
    return type("Tokenizer", (Dialect.get_or_raise(dialect).tokenizer_class,), {"COMMANDS": set()})
