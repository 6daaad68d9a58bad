"""Going through the index's candidates, best first, and keeping those that a principal may see."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from msgspec import DecodeError

from metagate.catalog.search.cards import read_card
from metagate.catalog.search.documents import words_by_field
from metagate.catalog.search.filters import Filters
from metagate.catalog.search.grades import Grades, holds
from metagate.catalog.search.presence import Presence
from metagate.catalog.search.profiles import Profile, profile_of
from metagate.catalog.state.pictures import Picture
from metagate.model.errors import Unavailable
from metagate.model.names import Path, parse_name
from metagate.policy.facts import Facts
from metagate.policy.question import Subject
from metagate.policy.sight import UNSURE, sight
from metagate.policy.visibility import permits, permitted_columns
from metagate.store.search_clauses import Clause
from metagate.store.search_index import Damaged, IndexReader, compile_clause

if TYPE_CHECKING:
    from tantivy import DocAddress, Query

MOST_REFUSED = 2_000
"""How many candidates may turn out to be hidden before a search gives up."""


class Sieve:
    """One search, under one revision of the policy. It blocks."""

    def __init__(
        self,
        picture: Picture,
        subject: Subject | None,
        presence: Presence,
        require_tags: Callable[[Picture, Path], None],
        filters: Filters,
    ) -> None:
        self.gave_up = False
        self._picture = picture
        self._subject = subject
        self._presence = presence
        self._require_tags = require_tags
        self._filters = filters
        self._now = time.time()

    def hits(self, reader: IndexReader, grades: Grades, bounds: list["Query"], most: int) -> list[Profile]:
        """In an order that nothing hidden has a part in."""
        found: dict[int, Profile] = {}
        refused: dict[int, Profile | None] = {}
        for clause in (*grades.by_name, *grades.others):
            # Those of the better grades come up again, and a few more are likely to be refused.
            limit = most + len(refused) + most // 4
            for standing, address in _candidates(reader, [compile_clause(clause), *bounds], limit):
                if standing in found:
                    continue
                profile = refused[standing] if standing in refused else self._seen(reader.data(address))
                if profile and (clause in grades.by_name or _still_matches(profile, clause)):
                    found[standing] = profile
                    refused.pop(standing, None)
                else:
                    # What matches this well only through a hidden column may yet match less well.
                    refused[standing] = profile
                self.gave_up = len(refused) > MOST_REFUSED
                if self.gave_up or len(found) == most:
                    return list(found.values())
        return list(found.values())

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
