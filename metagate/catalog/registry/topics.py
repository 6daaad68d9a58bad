"""The assets that subjects describe. Everything here blocks."""

from metagate.catalog.inventory.sightings import REGISTRATION, put_sightings
from metagate.catalog.lineage.names import Names
from metagate.catalog.registry.naming import family_of, is_subject, path_of, topic_of
from metagate.catalog.registry.schemas import live, read_schema, text_of
from metagate.compatibility.modes import Mode
from metagate.model import kinds
from metagate.model.names import Path, format_name
from metagate.store import inventory, registry
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import SchemaText

ADMINISTRATORS = "administrators"
"""The owner of what an administrator in no team registers. It is no team, so the asset does not show it."""

# Without a deploy's name after it, it comes before every deploy, whose columns are only a claim.
_WITNESS = REGISTRATION


def versions_of(view: View, names: Names, path: Path) -> tuple[Path, list[SchemaText], Mode | None] | None:
    """For a topic's full name or a subject: the asset's path, the live versions, and the subject's mode."""
    for subject in filter(is_subject, _subjects_named(view, names, path)):
        if (row := registry.subject(view, subject)) and (found := live(registry.versions_of(view, subject))):
            texts = [text_of(view, read_schema(view, one.id), one.number) for one in found]
            return path_of(names, subject), texts, Mode(row.compatibility) if row.compatibility else None
    return None


def publish(transaction: Transaction, subject: str, name: str) -> bool:
    """Make the inventory say of the asset `name` what its subjects do. False if it has no live version."""
    asset, family = None, family_of(subject)
    for member in family:
        row, versions = registry.subject(transaction, member), live(registry.versions_of(transaction, member))
        if not (row and versions):
            continue
        if asset is None:
            asset = Asset(
                name=name, kind=kinds.TOPIC, declared_owner="" if row.owner == ADMINISTRATORS else row.owner
            )
        if member == family[0]:
            schema = read_schema(transaction, versions[-1].id)
            asset.MergeFromString(schema.shape)
            asset.format = schema.type.lower()
            asset.schema_versions.extend(one.number for one in versions)
            asset.properties.update(subject=member, schema_id=str(versions[-1].id))
        else:
            asset.properties.update(key_subject=member, key_schema_id=str(versions[-1].id))
    put_sightings(transaction, _WITNESS, {name: asset})
    return asset is not None


def _subjects_named(view: View, names: Names, path: Path) -> tuple[str, ...]:
    if len(path) == 2 and path[0] == names.topics:
        return (*family_of(f"{path[1]}-value"), *([path[1]] if topic_of(path[1]) else []))
    if len(path) == 2 and path[0] == names.subjects:
        return (path[1],)
    # A subject must not stand in for an asset that happens to have its name.
    if not path or names.canonical(path)[0] in names.cases:
        return ()
    if any(row.witness for row in inventory.listed(view, [id_of(format_name(path))]).values()):
        return ()
    return (".".join(path),)
