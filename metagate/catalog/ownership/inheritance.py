"""The owner that a dashboard or an alert takes from the data it reads. Everything here blocks."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from metagate.model import kinds
from metagate.model.names import parse_name
from metagate.policy.facts import Facts
from metagate.policy.index import PolicyIndex
from metagate.store.graph import nodes_among, steps_from
from metagate.store.view import View

HEIRS = (kinds.DASHBOARD, kinds.ALERT)
MOST_STEPS = 5
# For one heir. Past it the walk goes no further, so that a dense graph cannot stall a reply.
MOST_SOURCES = 1_000


class Inherited(NamedTuple):
    owner: str
    source: str
    """The full name of an asset that has this owner."""


def own_owner(index: PolicyIndex, name: str, declared: str) -> str:
    return Facts(index, parse_name(name)).owner or declared


def inherited(view: View, index: PolicyIndex, heirs: Collection[int]) -> dict[int, Inherited]:
    """For those that have none of their own: whoever owns most of the nearest assets that have an owner.

    A tie goes to the owner whose name sorts first, so that every replica says the same.
    """
    found: dict[int, Inherited] = {}
    sources: dict[int, set[int]] = {}
    owned: dict[int, Inherited | None] = {}
    fronts, seen = {heir: {heir} for heir in heirs}, {heir: {heir} for heir in heirs}
    for _ in range(MOST_STEPS):
        unread = set[int]().union(*fronts.values()) - sources.keys()
        sources |= {node: set() for node in unread}
        for nears, fars in steps_from(view, unread, upstream=True):
            for near, far in zip(nears, fars, strict=True):
                sources[near].add(far)
        new = set[int]().union(*(sources[node] for node in unread)) - owned.keys()
        owned |= dict.fromkeys(new)
        for node, name, _, declared in nodes_among(view, new):
            if owner := own_owner(index, name, declared):
                owned[node] = Inherited(owner, name)
        for heir, front in list(fronts.items()):
            fronts[heir] = level = set[int]().union(*(sources[node] for node in front)) - seen[heir]
            seen[heir] |= level
            if candidates := [one for node in level if (one := owned[node])]:
                counts = Counter(one.owner for one in candidates)
                found[heir] = min(candidates, key=lambda one: (-counts[one.owner], one))
            if candidates or not level or len(seen[heir]) > MOST_SOURCES:
                del fronts[heir]
    return found
