"""Giving a renamed asset the definitions that were in force under its old name."""

from metagate.catalog.meaning.proposing import DEFINITION, remark
from metagate.model.names import Path, format_name, parse_name
from metagate.store import definitions
from metagate.store.definitions import IN_FORCE, place_of
from metagate.store.transaction import Transaction


def carry_definitions(transaction: Transaction, old: Path, new: Path) -> None:
    """For canonical names. A definition that the new name already has is never changed unreviewed."""
    copies = []
    for row in definitions.defined_near(transaction, format_name(old), [IN_FORCE], None):
        if (path := parse_name(row.name))[: len(old)] == old:
            name = format_name(new + path[len(old) :])
            copies.append(row._replace(asset=place_of(name)[0], name=name, version=1, base=0, deploys="[]"))
    taken = definitions.stubs_at(transaction, [row.place for row in copies])
    copies = [row for row in copies if not taken[row.place]]
    definitions.add_defined(transaction, copies)
    transaction.remark(
        DEFINITION, [remark(row.name, row.column_name, 1, IN_FORCE, text=row.text) for row in copies]
    )
