"""The teams that mounted service registries name, as their crawls have found them."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from metagate.catalog.inventory.sightings import CRAWL
from metagate.catalog.ownership.publishing import change_lists
from metagate.catalog.ownership.teams import REGISTRY, UNREAD, Team, read_list, team_name, write_list
from metagate.model import kinds
from metagate.model.names import fold, format_name, parse_name
from metagate.store import inventory
from metagate.store.crawls import last_successes
from metagate.store.ownership import lists_of
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

# Past this many changed assets, reading the registries again is quicker than looking through them.
_MOST_CHANGES = 5_000


class Registries:
    """Blocks. It asks no source, so one that is down leaves its teams as they were."""

    def __init__(self) -> None:
        self._sequence = 0
        self._read: dict[str, bytes] = {}

    def refresh(self, store: Store) -> None:
        with store.view() as view:
            lists = {source: data for source, data in lists_of(view).items() if source.startswith(REGISTRY)}
            if not lists:
                return
            crawled, sequence = last_successes(view), inventory.last_sequence(view)
            rows = inventory.listed_since(view, self._sequence, _MOST_CHANGES)
            touched = {fold(parse_name(row.name)[0]) for row in rows}
            lost = len(rows) == _MOST_CHANGES or sequence < self._sequence
            found = {
                source: _list_of(view, mount, old)
                for source, old in lists.items()
                if (mount := source.removeprefix(REGISTRY)) in crawled
                and (lost or mount in touched or self._read.get(source) != old)
            }
        if changed := {source: data for source, data in found.items() if data != lists[source]}:
            with store.write(Intent("load_teams")) as transaction:
                # Another replica may have been quicker, with a later view.
                now = lists_of(transaction)
                change_lists(
                    transaction, {one: changed[one] for one in changed if now.get(one) == lists[one]}
                )
        self._sequence, self._read = sequence, self._read | found


def _list_of(view: View, mount: str, old: bytes) -> bytes:
    ids = [
        row.id
        for row in inventory.listed_near(view, format_name((mount,)) + ".")
        if row.kind == kinds.SERVICE and fold(parse_name(row.name)[0]) == mount
    ]
    # The crawl's word alone, or a registration could make its own owner a team.
    said = (one.get(CRAWL, b"") for one in inventory.sightings_of(view, ids).values())
    names = _spellings((Asset.FromString(data).service.owner for data in said), read_list(old) or ())
    # A registry that has lost all its instances has not lost its teams.
    return write_list([Team(name) for name in names]) if names or old == UNREAD else old


def _spellings(owners: Iterable[str], before: Iterable[Team]) -> list[str]:
    """One for each team: the one in force while a service has it, else the most usual."""
    counts: Counter[str] = Counter()
    for owner in owners:
        with suppress(ValueError):
            counts[team_name(owner)] += 1
    known = {team.name for team in before}
    ranked = sorted(counts, key=lambda name: (name in known, counts[name], name))
    return sorted({fold(name): name for name in ranked}.values())
