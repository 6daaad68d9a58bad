"""How two schemas differ."""

from metagate.v1.model_pb2 import Asset, SchemaChange


def schema_changes(before: Asset, after: Asset) -> list[SchemaChange]:
    old, new = ({column.name: column for column in asset.columns} for asset in (before, after))
    changes = [
        SchemaChange(kind="removed", column=name, before=old[name].type) for name in old if name not in new
    ]
    for name, column in new.items():
        if name not in old:
            changes.append(SchemaChange(kind="added", column=name, after=column.type))
        elif old[name].type != column.type:
            changes.append(
                SchemaChange(kind="type_changed", column=name, before=old[name].type, after=column.type)
            )
    return changes
