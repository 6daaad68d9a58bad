"""One asset from what several witnesses say of it. Everything here blocks."""

import time
from collections.abc import Collection, Iterable, Mapping

from metagate.catalog.ownership.teams import read_teams
from metagate.model.kinds import CONTAINERS
from metagate.store import inventory
from metagate.store.inventory import Listed, Version, id_of
from metagate.store.records import digest, storable
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

CRAWL, REGISTRATION, LINEAGE = WITNESSES = ("crawl", "registration", "lineage")
"""Best first. A witness is one of these words, and may go on after a space."""

_UNDER_A_MOUNT = f"{REGISTRATION} under a mount"
_FORMER_CRAWL = "former crawl"
"""Says nothing of an asset but that it once came from a source."""

GONE = Asset()
"""What the crawl says of an asset that its source has lost. No other witness brings it back."""


def put_sightings(transaction: Transaction, witness: str, assets: Mapping[str, Asset | None]) -> list[str]:
    """By canonical name, where None withdraws. Gives the names of which the witness says something new."""
    names = {id_of(name): name for name in assets}
    known = inventory.sightings_of(transaction, names)
    new: dict[int, bytes | None] = {}
    for number, name in names.items():
        data = None if (asset := assets[name]) is None else asset.SerializeToString(deterministic=True)
        if data != (said := known.setdefault(number, {})).pop(witness, None):
            new[number] = data
        if data is not None:
            said[witness] = data
    if new:
        inventory.put_sightings(transaction, witness, new)
        _list(transaction, witness, {number: (names[number], known[number]) for number in new})
    return [names[number] for number in new]


def withdraw_crawled(transaction: Transaction, names: Collection[str]) -> None:
    """For names that are no longer crawled. Their history stays."""
    put_sightings(transaction, CRAWL, dict.fromkeys(names))
    inventory.put_sightings(transaction, _FORMER_CRAWL, dict.fromkeys(map(id_of, names), b""))


def was_crawled(view: View, number: int) -> bool:
    """If so, its history must not be shown without its mount, whose source's tags may hide some of it."""
    return not {CRAWL, _FORMER_CRAWL}.isdisjoint(inventory.sightings_of(view, [number]).get(number, ()))


def read_assets(view: View, ids: Iterable[int]) -> dict[int, Asset]:
    """Those that are not gone."""
    merged = {number: _merged(said)[1] for number, said in inventory.sightings_of(view, ids).items()}
    assets = {number: asset for number, asset in merged.items() if asset}
    _settle_owners(view, assets.values())
    return assets


def relist(transaction: Transaction, rows: Iterable[Listed]) -> list[tuple[Listed, str]]:
    """After a change to the teams. Gives those whose owner was out of date, each with its new one."""
    changed = misowned(transaction, inventory.listed(transaction, (row.id for row in rows)).values())
    inventory.put_listed(transaction, [row._replace(owner=owner) for row, owner in changed])
    return changed


def misowned(view: View, rows: Collection[Listed]) -> list[tuple[Listed, str]]:
    assets = read_assets(view, (row.id for row in rows))
    owners = ((row, storable(assets[row.id].declared_owner)) for row in rows if row.id in assets)
    return [(row, owner) for row, owner in owners if owner != row.owner]


def is_unread(asset: Asset) -> bool:
    """Whether its columns are missing only because they could not be read."""
    return bool(asset.warnings) and not asset.columns and not asset.HasField("service")


def shape_of(asset: Asset) -> str:
    columns = [
        (column.name, column.native_type if column.type == "unknown" else column.type, column.nullable)
        for column in asset.columns
    ]
    return digest(repr((columns, list(asset.partition_keys))))


def _list(
    transaction: Transaction, speaker: str, changed: Mapping[int, tuple[str, Mapping[str, bytes]]]
) -> None:
    before, shapes = inventory.listed(transaction, changed), inventory.newest_shapes(transaction, changed)
    rows, versions, now = [], [], time.time()
    merged = {number: _merged(said) for number, (_, said) in changed.items()}
    _settle_owners(transaction, (asset for _, asset in merged.values() if asset))
    for number, (name, said) in changed.items():
        witness, asset = merged[number]
        last, last_shape = shapes.get(number, (0, ""))
        if asset:
            kind, owner = storable(asset.kind), storable(asset.declared_owner)
            rows.append(Listed(number, name, kind, owner, witness.partition(" ")[0]))
        else:
            # The graph may still lead through it.
            rows.append((before.get(number) or Listed(number, name, "", "", ""))._replace(witness=""))
        if asset and _makes_history(witness) and asset.kind not in CONTAINERS:
            if not is_unread(asset) and (shape := shape_of(asset)) != last_shape:
                versions.append(Version(0, number, last + 1, now, shape, asset.SerializeToString()))
        # An asset that is merely no longer crawled has not been dropped.
        elif last_shape and (CRAWL in said or (speaker != CRAWL and _makes_history(speaker))):
            versions.append(Version(0, number, last + 1, now, "", b""))
    inventory.put_listed(transaction, rows)
    inventory.add_versions(transaction, versions)


def _settle_owners(view: View, assets: Iterable[Asset]) -> None:
    """A source goes on stating an alias or a former team, so its word is translated and never rewritten."""
    if owned := [asset for asset in assets if asset.declared_owner]:
        teams = read_teams(view)
        for asset in owned if teams.version else ():
            asset.declared_owner = teams.settled(asset.declared_owner)


def _makes_history(witness: str) -> bool:
    """What an event or a deploy says of a source's schema is too loose for that."""
    return not witness.startswith((LINEAGE, _UNDER_A_MOUNT))


def _merged(said: Mapping[str, bytes]) -> tuple[str, Asset | None]:
    """The best witness and its asset, with the gaps filled by the others."""
    witnesses = said.keys() - {_FORMER_CRAWL}
    if not witnesses or said.get(CRAWL) == b"":
        return "", None
    best, *others = sorted(witnesses, key=lambda one: (WITNESSES.index(one.partition(" ")[0]), one))
    asset = Asset.FromString(said[best])
    asset.declared_owner = asset.declared_owner or asset.service.owner
    for other in (Asset.FromString(said[witness]) for witness in others):
        asset.comment = asset.comment or other.comment
        asset.declared_owner = asset.declared_owner or other.declared_owner
        asset.checks.extend(other.checks)
        if not asset.HasField("attributes") and other.HasField("attributes"):
            asset.attributes.CopyFrom(other.attributes)
        if comments := {column.name.lower(): column.comment for column in other.columns if column.comment}:
            for column in asset.columns:
                column.comment = column.comment or comments.get(column.name.lower(), "")
    return best, asset
