"""The parts of a registration that every worker holds in memory, as entries of the store."""

from collections.abc import Iterable, Iterator, Sequence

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
from metagate.store.registrations import Registered
from metagate.store.transaction import Transaction
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.registration_pb2 import Registration


def declare(
    transaction: Transaction, names: Names, deploy: str, claims: Sequence[Claim], ended: Iterable[Registered]
) -> None:
    """Blocks. Under no mount, the tags of what is taken back stay, or its history would be laid open."""
    tags: dict[str, str | None] = {}
    additions: dict[str, str | None] = {}
    for row in ended:
        additions[key_of(Declared(row.name, deploy))] = None
        if names.canonical(parse_name(row.name))[0] in names.cases:
            asset = Registration.FromString(row.data).asset
            tags |= {key_of(one): None for one in _tags(asset, deploy) if one.tags}
    for claim in claims:
        asset = claim.registration.asset
        for one in _tags(asset, deploy):
            if one.tags or not claim.mounted:
                tags[key_of(one)] = text_of(one) if one.tags else None
        if claim.mounted and (added := _addition(asset)):
            value = Declared(claim.name, deploy, added)
            additions[key_of(value)] = text_of(value)
    transaction.put(REGISTERED_TAGS.name, tags)
    transaction.put(DECLARED.name, additions)


def _tags(asset: Asset, deploy: str) -> Iterator[RegisteredTags]:
    yield RegisteredTags(asset.name, "", deploy, tuple(asset.tags))
    for column in asset.columns:
        yield RegisteredTags(asset.name, column.name, deploy, tuple(column.tags))


def _addition(asset: Asset) -> bytes:
    """Only what a source could lack. Empty if that is nothing."""
    return Asset(
        comment=asset.comment,
        declared_owner=asset.declared_owner,
        attributes=asset.attributes if asset.attributes.fields else None,
        checks=asset.checks,
        columns=[Column(name=one.name, comment=one.comment) for one in asset.columns if one.comment],
    ).SerializeToString(deterministic=True)
