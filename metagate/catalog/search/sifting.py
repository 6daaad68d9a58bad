"""Going through the index's candidates, best first, and keeping those that a principal may see."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import DecodeError

from metagate.catalog.queries.ground import Ground
from metagate.catalog.search.cards import Card, read_card
from metagate.catalog.search.documents import words_by_field
from metagate.catalog.search.grades import Grade, Grades, holds
from metagate.catalog.search.profiles import Profile, profile_of
from metagate.catalog.search.tasks import Task
from metagate.model.names import Path, parse_name
from metagate.policy.facts import Facts
from metagate.policy.reach import reaches
from metagate.policy.sight import UNSURE, sight
from metagate.policy.visibility import permits, permitted_columns
from metagate.store.search_clauses import NOTHING, Clause
from metagate.store.search_index import Candidate, Damaged, IndexReader, compile_clause
from metagate.store.search_vocabulary import Vocabulary

if TYPE_CHECKING:
    from tantivy import DocAddress, Query

MOST_REFUSED = 2_000
"""How many candidates may turn out to be hidden before a search gives up."""
_ENOUGH_WITHOUT = {1: 5, 2: 1}
"""By the typos in a word: how many hits spare a search from allowing them."""
# Asking the index only for what a principal's rules reach costs as much as some hundred decisions. So that
# is done only if there are more than a few candidates, and most of the first are refused.
_FEW = 200
_REFUSED_AT_FIRST, _REFUSED_PER_HIT = 40, 2
_AT_ONCE = 32


class Sieve:
    """One search, under one revision of the policy. It blocks."""

    def __init__(self, task: Task, ground: Ground, reader: IndexReader) -> None:
        self.gave_up = False
        self.typos = 0
        """How many were allowed in a word."""
        self._picture, self._subject = ground.picture, task.subject
        self._presence, self._filters = task.presence, task.filters
        self._reader = reader
        self._lacks_tags = ground.layout.lacks_tags
        self._now = time.time()
        self._confined = False
        """Whether so many were refused that only the subject's reach is searched from here on."""
        self._found: dict[int, Profile] = {}
        self._refused: dict[int, Profile | None] = {}

    def hits(
        self, grades: Grades, bounds: list["Query"], reach: Callable[[], list["Query"]], most: int
    ) -> list[Profile]:
        """In an order that nothing hidden has a part in. `reach` gives the bounds of the subject's rules."""
        found, named = self._found, False
        vocabulary, tried = Vocabulary(self._reader), set[Clause]([NOTHING])
        for grade in grades:
            if grade.typos > self.typos and (named or len(found) >= _ENOUGH_WITHOUT[grade.typos]):
                break
            self.typos = grade.typos
            if (clause := vocabulary.reduce(grade.clause)) not in tried:
                tried.add(clause)
                self._take(grade, [compile_clause(clause), *bounds], reach, most)
            named = named or (grade.whole and bool(found))
            if self.gave_up or len(found) == most:
                break
        return list(found.values())

    def _take(
        self, grade: Grade, queries: list["Query"], reach: Callable[[], list["Query"]], most: int
    ) -> None:
        # Those of the better grades come up again.
        limit = (1 + _REFUSED_PER_HIT) * most + len(self._refused) + _REFUSED_AT_FIRST + 1
        if not self._confined:
            candidates = self._reader.best(queries, limit)
            patience = MOST_REFUSED if len(candidates) <= _FEW else _REFUSED_AT_FIRST
            self._confined = not self._sift(grade, candidates, most, patience)
        if self._confined:
            reached = _in_two_goes(self._reader, queries + reach(), limit)
            self.gave_up = not self._sift(grade, reached, most, MOST_REFUSED)

    def _sift(self, grade: Grade, candidates: Iterable[Candidate], most: int, patience: int) -> bool:
        """False if too many were refused."""
        found, refused = self._found, self._refused
        rest = (candidate for candidate in candidates if candidate[0] not in found)
        while some := list(islice(rest, min(most - len(found), _AT_ONCE))):
            seen = iter(self._seen([address for standing, address in some if standing not in refused]))
            for standing, _ in some:
                profile = refused.pop(standing) if standing in refused else next(seen)
                if profile and (grade.by_name or _still_matches(profile, grade.clause)):
                    found[standing] = profile
                else:
                    # What matches this well only through a hidden column may yet match less well.
                    refused[standing] = profile
                    if len(refused) > patience + _REFUSED_PER_HIT * len(found):
                        return False
        return True

    def _seen(self, addresses: list["DocAddress"]) -> list[Profile | None]:
        """A step at a time for them all, which keeps each step's code in the processor's caches."""
        try:
            cards = list(map(read_card, self._reader.data(addresses)))
        except (DecodeError, UnicodeError) as error:
            raise Damaged(str(error)) from None
        picture = self._picture
        places = [Facts(picture.index, parse_name(card.name)) for card in cards]
        shown = list(map(self._shown_columns, cards, places))
        return [
            None if kept is None else self._profile(card, facts, kept)
            for card, facts, kept in zip(cards, places, shown, strict=True)
        ]

    def _shown_columns(self, card: Card, facts: Facts) -> Sequence[str] | None:
        """None if the asset itself is hidden."""
        path, index, subject = facts.path, facts.index, self._subject
        if not self._presence.shows(path, card.kind, card.witness):
            return None
        if subject is None:
            return card.columns
        if self._lacks_tags(self._picture, path):
            return None
        if not reaches(facts, subject):
            return None
        if sight(facts, subject, self._now) != UNSURE:
            return card.columns
        if not permits(index, subject, "describe", path, self._now):
            return None
        types = dict.fromkeys(card.columns, "") | card.types
        return permitted_columns(index, subject, "describe", path, types, self._now)

    def _describes(self, path: Path) -> bool:
        if self._subject is None:
            return True
        if self._lacks_tags(self._picture, path):
            return False
        return permits(self._picture.index, self._subject, "describe", path, self._now)

    def _profile(self, card: Card, facts: Facts, kept: Sequence[str]) -> Profile | None:
        """None if a filter leaves it out."""
        profile = profile_of(card, facts, self._picture)
        if len(kept) < len(card.columns):
            profile = profile.narrowed(set(kept))
        if card.inherited_from and not facts.owner and not self._describes(parse_name(card.inherited_from)):
            profile = profile.disinherited()
        return profile if self._filters.admit(profile) else None


def _still_matches(profile: Profile, clause: Clause) -> bool:
    if profile.columns is profile.card.columns:
        return True
    return holds(clause, {field: set(words.split()) for field, words in words_by_field(profile).items()})


def _in_two_goes(reader: IndexReader, queries: list["Query"], limit: int) -> Iterator[Candidate]:
    first = reader.best(queries, limit)
    yield from first
    if len(first) == limit:
        yield from reader.best(queries, limit + MOST_REFUSED)[limit:]
