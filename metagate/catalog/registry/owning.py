"""Which team has which subjects. Everything here blocks."""

from collections.abc import Iterable, Mapping

from metagate.catalog.lineage.names import Names
from metagate.catalog.registry.clients import put_client
from metagate.catalog.registry.topics import ADMINISTRATORS, publish
from metagate.store import registry
from metagate.store.registry import SubjectRow
from metagate.store.transaction import Transaction
from metagate.store.view import View


def subjects_by_owner(view: View) -> Mapping[str, list[str]]:
    found: dict[str, list[str]] = {}
    for row in registry.all_subjects(view):
        if row.owner not in ("", ADMINISTRATORS):
            found.setdefault(row.owner, []).append(row.name)
    return found


def move_subjects(transaction: Transaction, old: str, new: str) -> int:
    """With the team's producers and consumers. Gives the number of subjects."""
    rows = [row for row in registry.all_subjects(transaction) if row.owner == old]
    hand_over(transaction, rows, new)
    for client in registry.clients_owned_by(transaction, old):
        # Their names are under no mount, so no configuration is needed to resolve them.
        put_client(transaction, Names(), client._replace(owner=new))
    return len(rows)


def hand_over(transaction: Transaction, rows: Iterable[SubjectRow], owner: str) -> None:
    for row in rows:
        registry.put_subject(transaction, row._replace(owner=owner))
        publish(transaction, row.name, row.asset)
        transaction.logged = True
