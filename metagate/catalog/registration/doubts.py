"""What may be misspelt in a registration, and would then be missed by impact. Everything here blocks."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress

from metagate.catalog.inventory.sightings import CRAWL, REGISTRATION, read_assets
from metagate.catalog.inventory.viewing import view_stored
from metagate.catalog.lens import Hidden, Lens
from metagate.catalog.registration.claims import Claim
from metagate.catalog.registration.definitions import dependencies
from metagate.catalog.state.pictures import Picture
from metagate.formats.fields import suggest
from metagate.model.errors import Unavailable
from metagate.model.names import Path, fold, parse_name
from metagate.store import inventory
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

RequireTags = Callable[[Picture, Path], None]

_MOST_CHOICES = 20


def about_mounted(view: View, claims: Collection[Claim], uncrawled: Collection[str]) -> Iterator[str]:
    """One warning for all, since a project may well be registered before it is built."""
    names = {id_of(one.name): one.name for one in claims if one.mounted and one.path[0] not in uncrawled}
    found = {number for number, row in inventory.listed(view, names).items() if row.witness == CRAWL}
    if missing := [name for number, name in names.items() if number not in found]:
        more = f" and {len(missing) - 1:,} more" if missing[1:] else ""
        yield f"no crawl has found {missing[0]}{more}; a registration only adds to what a source has"


def about_columns(
    view: View,
    claims: Collection[Claim],
    ends: Mapping[tuple[str, str], str],
    mounts: Collection[str],
    lens: Lens,
    require_tags: RequireTags,
) -> Iterator[str]:
    """`ends` is what `names_of_ends` gave. A hidden column gets the warning of an absent one."""
    used: dict[str, dict[str, None]] = {}
    for claim in claims:
        for _, _, one in dependencies(claim.registration):
            if one.columns:
                used.setdefault(ends[one.namespace, one.name], {}).update(dict.fromkeys(one.columns))
    rows = inventory.listed(view, map(id_of, used)).values()
    # Only a source speaks for a mounted name, which its mount may be leaving out.
    sure = [
        row.id
        for row in rows
        if row.witness == (CRAWL if parse_name(row.name)[0] in mounts else REGISTRATION)
    ]
    stored = read_assets(view, sure)
    own = {claim.name: claim.registration.asset for claim in claims if not claim.mounted}
    for name, columns in used.items():
        asset = own.get(name) or _seen(stored.get(id_of(name)), name, lens, require_tags)
        known = [fold(column.name) for column in asset.columns]
        for column in columns if known else ():
            if fold(column) not in known and fold(column).partition(".")[0] not in known:
                advice = f"; {suggest(column, known)}" if len(known) <= _MOST_CHOICES else ""
                yield f'{name} is not known to have the column "{column}"{advice}'


def _seen(stored: Asset | None, name: str, lens: Lens, require_tags: RequireTags) -> Asset:
    path, seen = parse_name(name), Asset()
    if stored and lens.describes(path):
        with suppress(Hidden, Unavailable):
            require_tags(lens.picture, path)
            view_stored(seen, stored, lens, lens.focus(path))
    return seen
