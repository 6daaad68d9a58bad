"""Files of SQL, as registrations of the tables that they write."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from metagate.formats.documents import read_text
from metagate.lineage.sql.dependencies import Warehouse, dependencies_of
from metagate.lineage.sql.scripts import LONGEST_SCANNED, read_sql
from metagate.lineage.statements import Ref
from metagate.model import kinds
from metagate.model.errors import InvalidFile
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.registration_pb2 import Registration


def read_files(
    paths: Iterable[Path], dialects: Sequence[str], warehouse: Warehouse
) -> tuple[list[Registration], list[str]]:
    """With warnings. A file knows the columns of the tables that those before it make."""
    found: dict[Ref, Registration] = {}
    made: dict[Ref, Sequence[str]] = {}
    made_as: dict[Ref, str] = {}
    warnings = []

    def columns_of(table: Ref) -> Sequence[str]:
        return made.get(table) or [column.name for column in warehouse.columns(table)]

    for path in paths:
        if len(text := read_text(path)) > LONGEST_SCANNED:
            raise InvalidFile([f"{path}: it has over {LONGEST_SCANNED:,} characters, which is the limit"])
        lineage = read_sql(text, dialects, name_table=warehouse.name, columns_of=columns_of)
        made.update(lineage.columns)
        made_as.update(lineage.kinds)
        for link in lineage.links:
            found.setdefault(link.target, Registration()).reads.extend(dependencies_of([link]))
        if lineage.note:
            warnings.append(f"{path}: {lineage.note}")
        if not lineage.outputs:
            warnings.append(f"{path}: it writes no table or view, so it has no lineage")
    for table, one in found.items():
        stored = warehouse.columns(table) or [
            Column(name=name, nullable=True) for name in made.get(table, ())
        ]
        columns = {
            column.name: Column(
                name=column.name, type=column.type, native_type=column.native_type, nullable=column.nullable
            )
            for column in stored
        }
        kind = made_as.get(table, kinds.TABLE)
        one.asset.CopyFrom(Asset(name=table.name, kind=kind, columns=columns.values()))
    return list(found.values()), warnings
