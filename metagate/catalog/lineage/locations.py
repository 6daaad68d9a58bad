"""Following the inventory for where crawled assets keep their files. Everything here blocks."""

from collections.abc import Iterator, Mapping, Sequence

from metagate.catalog.inventory.sightings import CRAWL, read_assets
from metagate.catalog.lineage.resolving import key_of
from metagate.catalog.lineage.spellings import of_location
from metagate.model.kinds import CONTAINERS
from metagate.store import graph_names, inventory
from metagate.store.graph_names import Location
from metagate.store.inventory import Listed
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.view import View

FOLLOWED = "lineage locations"
"""The mark that holds the inventory's epoch, and the last of its sequences that was read."""

_AT_ONCE = 500


def is_behind(view: View) -> bool:
    return _position(view)[1] < inventory.last_sequence(view)


def follow_locations(store: Store) -> bool:
    """One step. False if there was nothing to read."""
    with store.view() as view:
        epoch, sequence = _position(view)
        if not (rows := inventory.listed_since(view, sequence, _AT_ONCE)):
            return False
        before = {one.asset: one for one in graph_names.locations_of(view, [row.id for row in rows])}
        after = set(_locations(view, rows, before))
    with store.write(Intent("lineage")) as transaction:
        if _position(transaction) == (epoch, sequence):
            old = set(before.values())
            graph_names.put_locations(transaction, list(old - after), list(after - old))
            transaction.set_mark(FOLLOWED, f"{epoch} {rows[-1].sequence}")
    return True


def _position(view: View) -> tuple[str, int]:
    epoch = view.mark(inventory.EPOCH)
    theirs, _, sequence = view.mark(FOLLOWED).rpartition(" ")
    return epoch, int(sequence or 0) if theirs == epoch else 0


def _locations(view: View, rows: Sequence[Listed], before: Mapping[int, Location]) -> Iterator[Location]:
    assets = read_assets(
        view, [row.id for row in rows if row.witness == CRAWL and row.kind not in CONTAINERS]
    )
    for row in rows:
        if asset := assets.get(row.id):
            if path := of_location(asset.location):
                yield Location(row.id, key_of(path), gone=False, name=row.name)
        elif row.id in before:
            # What a dropped table fed is worth asking, so it keeps its path until another table takes it.
            yield before[row.id]._replace(gone=True)
