"""Cutting text into words, the same way for assets and for queries."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

MOST_LETTERS = 64
RUN = "+"
"""Starts a term of words that were run together. Most terms are such, and prefixes and typos pass them by."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)
# Over the classes of the characters. A capital starts a word after a small letter, or before one.
_WORD = re.compile(r"c+|Ul[ld]*|(?:U(?!l)|d)+[ld]*|l[ld]*")
_SMALL_WORD = re.compile("[a-z0-9]+")
_RUNS = re.compile(r"\d+|\D+")
_MOST_REMEMBERED, _REMEMBERED_LENGTH = 100_000, 100


class _Classes(dict[int, str]):
    """`U` for a capital, `l` for another letter, `d` for a digit, `c` for an unspaced script."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if not (letter.isalnum() or unicodedata.category(letter).startswith("M")):
            return " "
        return (
            "c" if _UNSPACED.match(letter) else "U" if letter.isupper() else "d" if letter.isdigit() else "l"
        )


_CLASSES = _Classes()
_CLASSES.update({code: _CLASSES[code] for code in range(0x250)})


def words_of(text: str) -> list[str]:
    """`http` and `server2` for `HTTPServer2`, without case or accents. An unspaced run is one word."""
    if text.isascii():
        if text.islower():
            return _SMALL_WORD.findall(text)
        lower = text.lower()
        return [lower[at.start() : at.end()] for at in _WORD.finditer(text.translate(_CLASSES))]
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    words = (text[at.start() : at.end()] for at in _WORD.finditer(text.translate(_CLASSES)))
    return [word.casefold().translate(_PLAIN_LETTERS) for word in words]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED.match(word) is not None


def query_words(text: str) -> list[str]:
    """An unspaced run is asked for as its overlapping pairs of characters."""
    found: list[str] = []
    for word in words_of(text):
        found += (
            map("".join, pairwise(word)) if len(word) > 1 and is_unspaced(word) else [word[:MOST_LETTERS]]
        )
    return found


def spellings(words: Iterable[str]) -> tuple[str, str]:
    """The terms that these words make together: as one word, and as neighbours."""
    text = "".join(words)
    return text[:MOST_LETTERS], (RUN + text)[:MOST_LETTERS]


def terms_of_text(text: str) -> str:
    """Words with a space between them are not run together."""
    return " ".join(map(terms_of_name, text.split()))


def terms_of_rare_name(name: str) -> str:
    """What finds an identifier, with spaces between: its words, their parts, and neighbours run together."""
    words = words_of(name)
    terms = [*words, *(RUN + one + other for one, other in pairwise(words))]
    if len(words) > 2:
        terms.append(RUN + "".join(words))
    for word in words:
        if is_unspaced(word):
            terms += (*word, *map("".join, pairwise(word)))
        elif not word.isalpha():
            terms += _RUNS.findall(word)
    return " ".join({term[:MOST_LETTERS] for term in terms})


class _Terms(dict[str, str]):
    """Most columns' names come up again and again."""

    def __missing__(self, name: str) -> str:
        terms = terms_of_rare_name(name)
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(name) <= _REMEMBERED_LENGTH:
            self[name] = terms
        return terms


terms_of_name = _Terms().__getitem__


def is_near(one: str, other: str, edits: int) -> bool:
    """As the index judges a typo: a swap of neighbours is one edit."""
    if abs(len(one) - len(other)) > edits:
        return False
    start = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if start is None:
        return True
    if not edits:
        return False
    one, other = one[start:], other[start:]
    ways = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[:2] == other[1::-1]:
        ways.append((one[2:], other[2:]))
    return any(is_near(*way, edits - 1) for way in ways)
