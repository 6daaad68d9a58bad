"""Which of a hit's columns the query matches."""

from collections.abc import Sequence

from metagate.catalog.search.documents import words_of_column
from metagate.catalog.search.grades import Sought
from metagate.catalog.search.profiles import Profile
from metagate.catalog.search.words import RUN, is_near

_MOST_COLUMNS = 5


class ColumnMatcher:
    """For one search."""

    def __init__(self, sought: Sequence[Sought]) -> None:
        self._sought = [
            (word, edits, [f" {word}" if len(word) > 1 else f" {word} ", *(f" {run}" for run in runs)])
            for word, runs, edits in sought
        ]
        self._clues = [clue for one in sought for clue in _clues(one)]

    def best(self, profile: Profile) -> list[str]:
        """Those with the most words first."""
        counts = {name: self._count(words_of_column(profile, name)) for name in self._likely(profile)}
        return sorted(filter(counts.get, counts), key=counts.__getitem__, reverse=True)[:_MOST_COLUMNS]

    def _likely(self, profile: Profile) -> list[str]:
        """Cutting a column into words costs the most, and for a plain one a look at its letters will do."""
        card, likely = profile.card, []
        wordy = {*card.fields, *card.comments, *profile.column_tags, *profile.descriptions}
        for name in profile.columns if self._clues else ():
            if name in wordy or not (name.isascii() and name.isidentifier()):
                likely.append(name)
                continue
            letters = name.lower().replace("_", "")
            for clue in self._clues:
                if clue in letters:
                    likely.append(name)
                    break
        return likely

    def _count(self, terms: str) -> int:
        """How many of the words match one of the terms, which have spaces between them."""
        found, spaced = 0, f" {terms} ".replace(RUN, "")
        for word, edits, starts in self._sought:
            if any(map(spaced.__contains__, starts)):
                found += 1
            elif edits:
                close = [term for term in spaced.split() if abs(len(term) - len(word)) <= edits]
                found += any(is_near(word, term, edits) for term in close)
        return found


def _clues(sought: Sought) -> list[str]:
    """Whatever the word matches holds one of these."""
    word, runs, edits = sought
    # With a letter left out between the pieces, not even a swap spoils two of them.
    step = (len(word) + 1) // (edits + 1)
    pieces = [word[at * step : (at + 1) * step - 1] for at in range(edits)]
    return [*pieces, word[edits * step :], *(run for run in runs if word not in run)]
