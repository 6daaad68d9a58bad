"""Giving registrations another owner, and changing nothing else. Everything here blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec.structs import replace

from metagate.catalog.inventory.sightings import REGISTRATION, put_sightings
from metagate.catalog.registration.effects import ADDING
from metagate.catalog.state.entries import DECLARED, Declared, key_of, text_of
from metagate.store import inventory, registrations
from metagate.store.inventory import id_of
from metagate.store.registrations import Registered
from metagate.store.transaction import Transaction
from metagate.v1.model_pb2 import Asset
from metagate.v1.registration_pb2 import Registration


def hand_over(
    transaction: Transaction, ids: Iterable[int], owner_after: Callable[[str], str]
) -> list[tuple[str, str, str]]:
    """Gives each name that changed hands, with its owner before and after."""
    moved = []
    rows: dict[str, list[Registered]] = defaultdict(list)
    owners: dict[str, dict[str, str]] = defaultdict(dict)
    for row in list(registrations.registered(transaction, ids)):
        registration = Registration.FromString(row.data)
        if (new := owner_after(old := registration.asset.declared_owner)) != old:
            registration.asset.declared_owner = owners[row.deploy][row.name] = new
            rows[row.deploy].append(row._replace(data=registration.SerializeToString(deterministic=True)))
            moved.append((row.name, old, new))
    for deploy, some in rows.items():
        registrations.put_registered(transaction, deploy, some, ())
        _change_sightings(transaction, deploy, owners[deploy])
        _change_additions(transaction, deploy, owners[deploy])
    return moved


def _change_sightings(transaction: Transaction, deploy: str, owners: Mapping[str, str]) -> None:
    said = inventory.sightings_of(transaction, map(id_of, owners))
    for witness in (f"{REGISTRATION} {deploy}", f"{ADDING} {deploy}"):
        found = ((name, said.get(id_of(name), {}).get(witness)) for name in owners)
        put_sightings(
            transaction, witness, {name: _owned(data, owners[name]) for name, data in found if data}
        )


def _change_additions(transaction: Transaction, deploy: str, owners: Mapping[str, str]) -> None:
    keys, values = [key_of(Declared(name, deploy)) for name in owners], {}
    for key, entry in transaction.get_many(DECLARED.name, keys).items():
        old = DECLARED.read(entry.value)
        data = _owned(old.asset, owners[old.name]).SerializeToString(deterministic=True)
        values[key] = text_of(replace(old, asset=data))
    transaction.put(DECLARED.name, values)


def _owned(data: bytes, owner: str) -> Asset:
    asset = Asset.FromString(data)
    asset.declared_owner = owner
    return asset
