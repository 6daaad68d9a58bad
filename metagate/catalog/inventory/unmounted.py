"""The names under no mount: what is registered, or seen in lineage. Everything here blocks."""

from collections.abc import Collection

from metagate.adapters import Child
from metagate.catalog.inventory.sightings import CRAWL, read_assets
from metagate.catalog.inventory.viewing import view_stored
from metagate.catalog.lens import Hidden, Lens
from metagate.model.errors import NotFound
from metagate.model.kinds import NAMESPACE
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.store import inventory
from metagate.store.branches import listed_below
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset


def read_unmounted(view: View, asset: Asset, path: Path, lens: Lens) -> None:
    """Fill an empty `asset`. A name that only leads to others is a namespace."""
    name, exists = format_name(path), _exists(view, path)
    if exists and lens.describes(path):
        stored = read_assets(view, [id_of(name)])[id_of(name)]
    elif _children(view, path, lens, (), most=1):
        stored = Asset(name=name, kind=NAMESPACE)
    else:
        raise Hidden if exists else NotFound
    view_stored(asset, stored, lens, lens.focus(path))


def list_unmounted(view: View, path: Path, lens: Lens, mounts: Collection[str] = ()) -> list[Child]:
    """Those that may be seen, sorted. For the root, `mounts` has the folded names to leave out."""
    children = _children(view, path, lens, mounts)
    if path and not children and not (_exists(view, path) and lens.describes(path)):
        raise NotFound
    return [Child(*child) for child in sorted(children.items())]


def _exists(view: View, path: Path) -> bool:
    """What a crawl found is not served once its mount is gone, since its source's tags no longer count."""
    rows = inventory.listed(view, [id_of(format_name(path))]).values()
    return any(row.witness not in ("", CRAWL) for row in rows)


def _children(view: View, path: Path, lens: Lens, mounts: Collection[str], most: int = 0) -> dict[str, str]:
    """Each one's kind. A namespace shows only if something in it does, as nothing else makes it exist."""
    depth, found = len(path), dict[str, str]()
    closed: dict[str, bool] = {}

    def dull(name: str) -> str:
        child = parse_name(name)[: depth + 1]
        return f"{format_name(child)}." if child[-1] in found or closed.get(child[-1]) else ""

    for name, kind, witness in listed_below(view, f"{format_name(path)}." if path else "", dull):
        below = parse_name(name)
        child, is_child = below[depth], len(below) == depth + 1
        if fold(child) in mounts or witness == CRAWL:
            closed[child] = True
        elif is_child:
            if lens.describes(below):
                found[child] = kind
        elif child not in found:
            if child not in closed:
                closed[child] = not lens.lists(below[: depth + 1])
            if not closed[child] and lens.describes(below):
                found[child] = NAMESPACE
        if most and len(found) >= most:
            break
    return found
