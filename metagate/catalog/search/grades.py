"""How well an asset matches a query: a list of conditions, best first.

An asset has the first grade whose condition it meets. A search goes down the list and stops once it has
enough, so a common word never pays for prefixes and typos.
"""

from collections.abc import Callable, Collection, Mapping

from metagate.catalog.search.documents import exact_key
from metagate.catalog.search.words import is_near, is_unspaced, joined, query_words
from metagate.model import limits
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

MOST_WORDS = 64
_MOST_WORDS_WITH_TYPOS = 6
_ONE_TYPO_FROM, _TWO_TYPOS_FROM = 4, 8

Way = Callable[[Field, int], Clause]
"""How the word at a position may match in a field."""


class Grades:
    def __init__(self, text: str, named: int | None) -> None:
        """`named` is the id that the text would have as a full name."""
        self._words = words = query_words(text)
        limits.require_within("words in a query", len(words), MOST_WORDS)
        self.by_name: list[Clause] = [] if named is None else [Identified(named)]
        """The first grades, which no column has a part in."""
        self.others: list[Clause] = []
        if not text:
            self.by_name = [EVERYTHING]
        if not words:
            return
        exact, begun, mistyped = self._exact, self._begun, self._mistyped
        self.by_name += [Term("key", exact_key(text)), self._all(exact, "name"), self._all(begun, "name")]
        if len(words) > 1:
            partly_named = any_of(*(Term("name", word) for word in words))
            self.others += [Term("label", joined(words)), all_of(partly_named, self._all(exact, "label"))]
        others = [
            *self.others,
            self._all(exact, "label"),
            self._all(exact, "label", "text"),
            self._all(begun, "label", "text"),
        ]
        if any(map(self._typos, words)):
            others += [self._all(mistyped, "name"), self._all(mistyped, "label", "text")]
        self.others = list(dict.fromkeys(others))
        self._loosest = [mistyped("text", at) for at in range(len(words))]
        self._known: dict[str, int] = {}

    def words_among(self, terms: str) -> int:
        """Which words match one of the terms in any way, as bits."""
        found = 0
        for term in terms.split() if self._words else ():
            if (bits := self._known.get(term)) is None:
                only: dict[Field, Collection[str]] = {"text": (term,)}
                bits = self._known[term] = sum(holds(way, only) << at for at, way in enumerate(self._loosest))
            found |= bits
        return found

    def _all(self, way: Way, *fields: Field) -> Clause:
        return all_of(*(any_of(*(way(field, at) for field in fields)) for at in range(len(self._words))))

    def _exact(self, field: Field, at: int) -> Clause:
        return any_of(*(Term(field, text) for text in (self._words[at], *self._runs(at))))

    def _begun(self, field: Field, at: int) -> Clause:
        word, runs = self._words[at], self._runs(at)
        # One letter begins a word of nearly every table.
        own = Prefix(field, word) if len(word) > 1 or field == "name" else Term(field, word)
        return any_of(
            own, *(Prefix(field, run) for run in runs if len(word) == 1 or not run.startswith(word))
        )

    def _mistyped(self, field: Field, at: int) -> Clause:
        edits = self._typos(word := self._words[at])
        return any_of(self._begun(field, at), Near(field, word, edits) if edits else NOTHING)

    def _runs(self, at: int) -> list[str]:
        """The word run together with its neighbours, as a source that folds case shows `userEmail`."""
        words = self._words
        if is_unspaced(words[at]):
            return []
        spans = [words[max(at - 1, 0) : at + 1], words[at : at + 2], words]
        return [joined(span) for span in spans if len(span) > 1]

    def _typos(self, word: str) -> int:
        """Another number is another thing, and no slip of the hand."""
        if len(self._words) > _MOST_WORDS_WITH_TYPOS or not word.isalpha():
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
