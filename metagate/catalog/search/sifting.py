"""Going through the index's candidates, best first, and keeping those that a principal may see."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from msgspec import DecodeError

from metagate.catalog.search.cards import read_card
from metagate.catalog.search.documents import words_by_field
from metagate.catalog.search.grades import Grade, Grades, holds
from metagate.catalog.search.profiles import Profile, profile_of
from metagate.catalog.search.tasks import Task
from metagate.catalog.state.pictures import Picture
from metagate.model.errors import Unavailable
from metagate.model.names import Path, parse_name
from metagate.policy.facts import Facts
from metagate.policy.sight import UNSURE, sight
from metagate.policy.visibility import permits, permitted_columns
from metagate.store.search_clauses import Clause
from metagate.store.search_index import Damaged, IndexReader, compile_clause

if TYPE_CHECKING:
    from tantivy import DocAddress, Query

MOST_REFUSED = 2_000
"""How many candidates may turn out to be hidden before a search gives up."""
ENOUGH_WITHOUT_TYPOS = 5
# Most principals see most of what matches, and then it is cheaper to decide than to ask the index for less.
_REFUSED_AT_FIRST, _REFUSED_PER_HIT = 40, 2


class Sieve:
    """One search, under one revision of the policy. It blocks."""

    def __init__(
        self, task: Task, reader: IndexReader, require_tags: Callable[[Picture, Path], None]
    ) -> None:
        self.gave_up = False
        self.guessed = False
        """Whether typos were allowed."""
        self._picture, self._subject = task.picture, task.subject
        self._presence, self._filters = task.presence, task.filters
        self._reader = reader
        self._require_tags = require_tags
        self._now = time.time()
        self._found: dict[int, Profile] = {}
        self._refused: dict[int, Profile | None] = {}

    def hits(
        self, grades: Grades, bounds: list["Query"], reach: Callable[[], list["Query"]], most: int
    ) -> list[Profile]:
        """In an order that nothing hidden has a part in. `reach` gives the bounds of the principal's rules."""
        found, narrowed = self._found, False
        for grade in grades:
            if grade.guess and not self.guessed and len(found) >= ENOUGH_WITHOUT_TYPOS:
                break
            self.guessed, query = grade.guess, compile_clause(grade.clause)
            if not narrowed and not self._sift(grade, [query, *bounds], most, _REFUSED_AT_FIRST):
                bounds, narrowed = bounds + reach(), True
            if narrowed:
                self.gave_up = not self._sift(grade, [query, *bounds], most, MOST_REFUSED)
            if self.gave_up or len(found) == most:
                break
        return list(found.values())

    def _sift(self, grade: Grade, queries: list["Query"], most: int, patience: int) -> bool:
        """False if too many were refused."""
        found, refused = self._found, self._refused
        # Those of the better grades come up again.
        usual = most + len(refused) + _REFUSED_AT_FIRST + _REFUSED_PER_HIT * most + 1
        for standing, address in _candidates(self._reader, queries, usual):
            if standing in found:
                continue
            profile = refused[standing] if standing in refused else self._seen(self._reader.data(address))
            if profile and (grade.by_name or _still_matches(profile, grade.clause)):
                found[standing] = profile
                refused.pop(standing, None)
                if len(found) == most:
                    break
            else:
                # What matches this well only through a hidden column may yet match less well.
                refused[standing] = profile
                if len(refused) > patience + _REFUSED_PER_HIT * len(found):
                    return False
        return True

    def _seen(self, data: bytes) -> Profile | None:
        try:
            card = read_card(data)
        except (DecodeError, UnicodeError) as error:
            raise Damaged(str(error)) from None
        path, index, subject = parse_name(card.name), self._picture.index, self._subject
        if not self._presence.shows(path, card.kind, card.witness):
            return None
        facts, kept = Facts(index, path), None
        if subject:
            try:
                self._require_tags(self._picture, path)
            except Unavailable:
                return None
            if sight(facts, subject, self._now) == UNSURE:
                if not permits(index, subject, "describe", path, self._now):
                    return None
                types = dict.fromkeys(card.columns, "") | card.types
                kept = set(permitted_columns(index, subject, "describe", path, types, self._now))
        profile = profile_of(card, facts, self._picture)
        if kept is not None and len(kept) < len(card.columns):
            profile = profile.narrowed(kept)
        return profile if self._filters.admit(profile) else None


def _still_matches(profile: Profile, clause: Clause) -> bool:
    if profile.columns is profile.card.columns:
        return True
    return holds(clause, {field: set(words.split()) for field, words in words_by_field(profile).items()})


def _candidates(
    reader: IndexReader, queries: list["Query"], limit: int
) -> Iterator[tuple[int, "DocAddress"]]:
    first = reader.best(queries, limit)
    yield from first
    if len(first) == limit:
        yield from reader.best(queries, limit + MOST_REFUSED)[limit:]
