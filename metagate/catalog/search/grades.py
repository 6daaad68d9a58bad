"""How well an asset matches a query: a list of conditions, best first.

An asset has the first grade whose condition it meets. A search goes down the list and stops once it has
enough, so a common word never pays for prefixes and typos.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from metagate.catalog.search.documents import exact_key
from metagate.catalog.search.words import RUN, is_near, is_unspaced, query_words, spellings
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
    typos: int = 0
    """How many it allows in a word."""
    whole: bool = False
    """Whether the query is the asset's name, and so has no typo."""


class Sought(NamedTuple):
    """A word of the query."""

    word: str
    runs: list[str]
    """It and its neighbours, run together."""
    edits: int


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

    def sought(self, typos: int) -> list[Sought]:
        return [
            Sought(word, [run for run in runs if run[0] != RUN], min(typos, self._typos(word)))
            for word, runs in zip(self._words, self._runs, strict=True)
        ]

    def _best_first(self) -> Iterator[Grade]:
        words, exact, begun = self._words, self._exact, self._begun
        if not self._text:
            yield Grade(EVERYTHING, by_name=True)
        if self._named is not None:
            yield Grade(Identified(self._named), by_name=True, whole=True)
        if not words:
            return
        yield Grade(Term("key", exact_key(self._text)), by_name=True, whole=True)
        yield Grade(self._all(exact, "name"), by_name=True)
        yield Grade(self._all(begun, "name"), by_name=True)
        if len(words) > 1:
            yield Grade(any_of(*(Term("label", text) for text in spellings(words))))
            yield Grade(all_of(any_of(*(Term("name", word) for word in words)), self._all(exact, "label")))
        yield Grade(self._all(exact, "label"))
        yield Grade(self._all(exact, "label", "text"))
        yield Grade(self._all(begun, "label", "text"))
        for typos in range(1, max(map(self._typos, words)) + 1):
            mistyped = partial(self._mistyped, typos)
            yield Grade(self._all(mistyped, "name"), by_name=True, typos=typos)
            yield Grade(self._all(mistyped, "label", "text"), typos=typos)

    def _all(self, way: Way, *fields: Field) -> Clause:
        return all_of(*(any_of(*(way(field, at) for field in fields)) for at in range(len(self._words))))

    def _exact(self, field: Field, at: int) -> Clause:
        return any_of(*(Term(field, text) for text in (*spellings([self._words[at]]), *self._runs[at])))

    def _begun(self, field: Field, at: int) -> Clause:
        word = self._words[at]
        runs = (Prefix(field, run, broad=run[0] == RUN and len(self._common) > 1) for run in self._runs[at])
        whole = any_of(Term(field, spellings([word])[1]), *runs)
        # One letter begins a word of nearly every table.
        if field == "name" or (len(word) > 1 and word not in self._common):
            return any_of(Prefix(field, word), whole)
        return any_of(Term(field, word), Term(field, f"{word}s") if len(word) > 1 else NOTHING, whole)

    def _mistyped(self, typos: int, field: Field, at: int) -> Clause:
        if not (edits := min(typos, self._typos(word := self._words[at]))):
            return self._begun(field, at)
        # Two are allowed only if nothing has matched in any other way.
        if edits > 1:
            return Near(field, word, edits)
        # A lone word may be several, as `userem` and `useremial` are.
        several = any_of(Prefix(field, RUN + word, broad=True), Near(field, RUN + word, 1))
        return any_of(
            self._begun(field, at), Near(field, word, edits), several if len(self._words) == 1 else NOTHING
        )

    def _runs_at(self, at: int) -> list[str]:
        """The word run together with its neighbours, as a source that folds case shows `userEmail`."""
        words = self._words
        if is_unspaced(words[at]):
            return []
        spans = [words[max(at - 1, 0) : at + 1], words[at : at + 2], words]
        return list(dict.fromkeys(text for span in spans if len(span) > 1 for text in spellings(span)))

    def _typos(self, word: str) -> int:
        """Another number is another thing, and no slip of the hand."""
        if len(self._words) > _MOST_WORDS_WITH_TYPOS or not word.isalpha() or word in self._common:
            return 0
        # Two cost ten times as much as one.
        return (len(word) >= _ONE_TYPO_FROM) + (len(word) >= _TWO_TYPOS_FROM and len(self._words) == 1)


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
