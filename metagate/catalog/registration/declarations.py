"""The parts of a registration that every worker holds in memory, as entries of the store."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from metagate.catalog.lineage.names import Names
from metagate.catalog.registration.claims import Claim
from metagate.catalog.state.entries import (
    DECLARED,
    REGISTERED_TAGS,
    Declared,
    RegisteredTags,
    key_of,
    text_of,
)
from metagate.model.names import parse_name
from metagate.store import inventory
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.registration_pb2 import Registration


class Declarations(NamedTuple):
    """Values by key."""

    tags: dict[str, str]
    additions: dict[str, str]


def declarations_of(deploy: str, claims: Collection[Claim]) -> Declarations:
    tags = [one for claim in claims for one in _tags(claim.registration.asset, deploy)]
    added = [Declared(one.name, deploy, _addition(one.registration.asset)) for one in claims if one.mounted]
    return Declarations(
        {key_of(one): text_of(one) for one in tags}, {key_of(one): text_of(one) for one in added if one.asset}
    )


def declare(
    transaction: Transaction,
    names: Names,
    deploy: str,
    declarations: Declarations,
    changed: Iterable[Claim],
    ended: Mapping[str, Registration],
) -> None:
    """Blocks, and must come before the inventory is written. `ended` is by name.

    Under no mount, the tags of what is taken back stay, or its history would be laid open.
    """
    mounted = [one.asset for name, one in ended.items() if parse_name(name)[0] in names.cases]
    unsaid = [one for asset in mounted for one in _tags(asset, deploy)]
    others = {id_of(claim.name): claim for claim in changed if not claim.mounted}
    for number in inventory.newest_shapes(transaction, others):
        asset = others[number].registration.asset
        old = ended.get(asset.name)
        bare = {name for name, tags in _tagged(old.asset) if not tags} if old else ()
        unsaid += [RegisteredTags(asset.name, name, deploy) for name, _ in _tagged(asset) if name not in bare]
    transaction.put(REGISTERED_TAGS.name, {**dict.fromkeys(map(key_of, unsaid)), **declarations.tags})
    gone = dict.fromkeys(key_of(Declared(name, deploy)) for name in ended)
    transaction.put(DECLARED.name, {**gone, **declarations.additions})


def _tagged(asset: Asset) -> Iterator[tuple[str, Collection[str]]]:
    yield "", asset.tags
    yield from ((column.name, column.tags) for column in asset.columns)


def _tags(asset: Asset, deploy: str) -> Iterator[RegisteredTags]:
    return (RegisteredTags(asset.name, name, deploy, tuple(tags)) for name, tags in _tagged(asset) if tags)


def _addition(asset: Asset) -> bytes:
    """Only what a source could lack. Empty if that is nothing."""
    return Asset(
        comment=asset.comment,
        declared_owner=asset.declared_owner,
        attributes=asset.attributes if asset.attributes.fields else None,
        checks=asset.checks,
        columns=[Column(name=one.name, comment=one.comment) for one in asset.columns if one.comment],
    ).SerializeToString(deterministic=True)
