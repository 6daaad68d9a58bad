"""What lies at the other end of a dependency. Everything here blocks."""

from collections.abc import Iterable

from metagate.catalog.inventory.sightings import LINEAGE
from metagate.catalog.lineage.names import Names
from metagate.catalog.registration.definitions import dependencies
from metagate.catalog.registration.rights import Rights
from metagate.lineage.statements import OWN, Ref
from metagate.model.names import parse_name
from metagate.store import inventory
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.registration_pb2 import Dependency, Registration


def ref_of(dependency: Dependency) -> Ref:
    return Ref(dependency.namespace or OWN, dependency.name)


def names_of_ends(registrations: Iterable[Registration], names: Names) -> dict[tuple[str, str], str]:
    """The full names, by each dependency's namespace and name."""
    refs = {
        (one.namespace, one.name): ref_of(one) for each in registrations for _, _, one in dependencies(each)
    }
    return {key: names.of_dataset(ref) for key, ref in refs.items()}


def known_kinds(view: View, names: Iterable[str], rights: Rights) -> dict[str, str]:
    """Empty for one that only lineage has named. What may not be described is left out, as the unknown is."""
    return {
        row.name: "" if row.witness == LINEAGE else row.kind
        for row in inventory.listed(view, map(id_of, names)).values()
        if row.witness and rights.describes(parse_name(row.name))
    }
