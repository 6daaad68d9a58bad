"""How well an asset matches a query: a list of conditions, best first.

An asset has the first grade whose condition it meets. A search goes down the list and stops once it has
enough, so a common word never pays for prefixes and typos.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from metagate.catalog.search.documents import exact_key
from metagate.catalog.search.words import is_near, is_unspaced, joined, query_words
from metagate.store.search_clauses import (
    EVERYTHING,
    NOTHING,
    AllOf,
    AnyOf,
    Clause,
    Field,
    Identified,
    Near,
    Prefix,
    Term,
    all_of,
    any_of,
)

COMMON_FROM = 20_000
"""A word that so many assets have is taken as whole and as meant. Widening it would cost the most."""
_MOST_WORDS_WITH_TYPOS = 6
_ONE_TYPO_FROM, _TWO_TYPOS_FROM = 4, 8

Way = Callable[[Field, int], Clause]
"""How the word at a position may match in a field."""


class Grade(NamedTuple):
    clause: Clause
    by_name: bool = False
    """Whether no column has a part in it."""
    guess: bool = False
    """Whether it allows typos."""


class Grades:
    """For one search."""

    def __init__(self, text: str, named: int | None, count: Callable[[str], int]) -> None:
        """`named` is the id that the text would have as a full name. `count` says how many have a term."""
        self._text = text
        self._named = named
        self._words = words = query_words(text)
        self._common = {word for word in words if count(word) >= COMMON_FROM}
        self._runs = [self._runs_at(at) for at in range(len(words))]

    def __iter__(self) -> Iterator[Grade]:
        last = None
        for grade in self._best_first():
            if grade != last:
                yield (last := grade)

    def words_among(self, terms: str, *, guess: bool) -> int:
        """How many of the words match one of the terms, which have spaces between them."""
        found, spaced = 0, f" {terms}"
        for word, runs in zip(self._words, self._runs, strict=True):
            found += (
                (f" {word}" in spaced if len(word) > 1 else f" {word} " in f"{spaced} ")
                or any(f" {run}" in spaced for run in runs)
                or (guess and any(is_near(word, term, self._typos(word)) for term in terms.split()))
            )
        return found

    def _best_first(self) -> Iterator[Grade]:
        words, exact, begun, mistyped = self._words, self._exact, self._begun, self._mistyped
        if not self._text:
            yield Grade(EVERYTHING, by_name=True)
        if self._named is not None:
            yield Grade(Identified(self._named), by_name=True)
        if not words:
            return
        yield Grade(Term("key", exact_key(self._text)), by_name=True)
        yield Grade(self._all(exact, "name"), by_name=True)
        yield Grade(self._all(begun, "name"), by_name=True)
        if len(words) > 1:
            yield Grade(Term("label", joined(words)))
            yield Grade(all_of(any_of(*(Term("name", word) for word in words)), self._all(exact, "label")))
        yield Grade(self._all(exact, "label"))
        yield Grade(self._all(exact, "label", "text"))
        yield Grade(self._all(begun, "label", "text"))
        if any(map(self._typos, words)):
            yield Grade(self._all(mistyped, "name"), by_name=True, guess=True)
            yield Grade(self._all(mistyped, "label", "text"), guess=True)

    def _all(self, way: Way, *fields: Field) -> Clause:
        return all_of(*(any_of(*(way(field, at) for field in fields)) for at in range(len(self._words))))

    def _exact(self, field: Field, at: int) -> Clause:
        return any_of(*(Term(field, text) for text in (self._words[at], *self._runs[at])))

    def _begun(self, field: Field, at: int) -> Clause:
        word, runs = self._words[at], self._runs[at]
        # One letter begins a word of nearly every table.
        if field == "name" or (len(word) > 1 and word not in self._common):
            return any_of(
                *(Prefix(field, run) for run in runs if not run.startswith(word)), Prefix(field, word)
            )
        plural = Term(field, f"{word}s") if len(word) > 1 else NOTHING
        return any_of(Term(field, word), plural, *(Prefix(field, run) for run in runs))

    def _mistyped(self, field: Field, at: int) -> Clause:
        edits = self._typos(word := self._words[at])
        return any_of(self._begun(field, at), Near(field, word, edits) if edits else NOTHING)

    def _runs_at(self, at: int) -> list[str]:
        """The word run together with its neighbours, as a source that folds case shows `userEmail`."""
        words = self._words
        if is_unspaced(words[at]):
            return []
        spans = [words[max(at - 1, 0) : at + 1], words[at : at + 2], words]
        return list(dict.fromkeys(joined(span) for span in spans if len(span) > 1))

    def _typos(self, word: str) -> int:
        """Another number is another thing, and no slip of the hand."""
        if len(self._words) > _MOST_WORDS_WITH_TYPOS or not word.isalpha() or word in self._common:
            return 0
        return (len(word) >= _ONE_TYPO_FROM) + (len(word) >= _TWO_TYPOS_FROM)


def holds(clause: Clause, terms: Mapping[Field, Collection[str]]) -> bool:
    """What the index would say of an asset with only these terms, for a clause about words."""
    match clause:
        case Term(field, text):
            return text in terms[field]
        case Prefix(field, text):
            return any(term.startswith(text) for term in terms[field])
        case Near(field, text, edits):
            return any(is_near(text, term, edits) for term in terms[field])
        case AnyOf(parts):
            return any(holds(part, terms) for part in parts)
        case AllOf(parts):
            return all(holds(part, terms) for part in parts)
    raise AssertionError(clause)
