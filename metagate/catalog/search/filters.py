"""A request's filters, as the index and as a live profile are held to them, and the facets they go with."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from metagate.catalog.search import keys
from metagate.catalog.search.keys import place_key, value_key
from metagate.catalog.search.profiles import Profile
from metagate.model import limits
from metagate.model.names import fold
from metagate.policy.rules import with_parents
from metagate.store.search_clauses import Among, Clause, all_of
from metagate.v1 import catalog_pb2 as api

MOST_VALUES = 100
MOST_FACET_VALUES = 50

_VALUES: dict[str, Callable[[Profile], Iterable[str]]] = {
    "mount": lambda profile: profile.facts.path[:1],
    "kind": lambda profile: (profile.card.kind,),
    "owner": lambda profile: (profile.owner,),
    "domain": lambda profile: (profile.notes.domain,),
    "tag": Profile.tags,
}
_with_parents = lru_cache(maxsize=1_024)(with_parents)
_LETTERS = {"kind": keys.KIND, "owner": keys.OWNER, "domain": keys.DOMAIN, "tag": keys.TAG}


class Filters:
    """They ignore case."""

    def __init__(self, request: api.SearchRequest) -> None:
        self.wanted: dict[str, list[str]] = {}
        for field in _VALUES:
            values = getattr(request, f"{field}s")
            limits.require_within(f"{field}s to filter by", len(values), MOST_VALUES)
            longest = max(map(len, values), default=0)
            limits.require_within(f"characters in one of the {field}s", longest, limits.NAME_LENGTH)
            if folded := {fold(value.strip()) for value in values} - {""}:
                self.wanted[field] = sorted(folded)

    def clause(self) -> Clause:
        def key(field: str, value: str) -> str:
            return place_key((value,)) if field == "mount" else value_key(_LETTERS[field], value)

        return all_of(
            *(Among("key", tuple(key(field, one) for one in some)) for field, some in self.wanted.items())
        )

    def admit(self, profile: Profile) -> bool:
        for field, wanted in self.wanted.items():
            values = _VALUES[field](profile)
            if set(map(fold, _with_parents(frozenset(values)) if field == "tag" else values)).isdisjoint(
                wanted
            ):
                return False
        return True


def facets_of(profiles: Sequence[Profile]) -> Iterator[api.Facet]:
    for field, values in _VALUES.items():
        counts = Counter(filter(None, chain.from_iterable(map(values, profiles))))
        for value, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_FACET_VALUES]:
            yield api.Facet(field=field, value=value, count=count)
