"""A seeded lineage graph: pipelines of equal size, each of which grows from one table.

A pipeline's tables are spread over all of the workload's schemas, and each is made from five earlier ones.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex

from load_tests.workload import MOUNTS, SCHEMAS, TABLES
from metagate.catalog.inventory.sightings import LINEAGE
from metagate.lineage.flows import write_flows
from metagate.lineage.statements import Flow
from metagate.store.inventory import id_of
from metagate.store.store import Store
from metagate.store.tables.graph import edges
from metagate.store.tables.inventory import assets

_INPUTS = 5
_FLOWS = write_flows(Flow(column, column, "copy") for column in ("id", "email", "amount"))
# One input makes a tree, so that all of a pipeline is reached. The others are any earlier tables.
_EDGES = f"""
    INSERT OR IGNORE INTO {edges.name}
    SELECT source.id, target.id, target.id, :flows, '' FROM nodes AS target CROSS JOIN inputs
    CROSS JOIN nodes AS source ON source.number = target.number - target.place + CASE inputs.number
        WHEN 0 THEN (target.place - 1) / 4 ELSE (target.id >> 11 * inputs.number) % target.place END
    WHERE target.place > 0 ORDER BY 1, 2"""
# With the sequence 0, which keeps the search index from being built meanwhile.
_ASSETS = f"""
    INSERT INTO {assets.name} (id, name, kind, owner, witness, sequence, key)
    SELECT id, name, 'table', 'team' || (number % 200), '{LINEAGE}', 0, name FROM nodes ORDER BY id"""


class Pipelines:
    def __init__(self, edge_count: int, affected: int) -> None:
        self._size = affected + 1
        self._count = -(-edge_count // (affected * _INPUTS))

    def roots(self) -> list[str]:
        return [_name(number * self._size) for number in range(self._count)]

    def fill(self, file: Path) -> int:
        """Straight into a new store, where events would take most of an hour. Gives the number of edges."""
        with closing(Store(file)) as store:
            store.set_up()
        names = enumerate(map(_name, range(self._count * self._size)))
        indexes = [*edges.indexes, *assets.indexes]
        with closing(sqlite3.connect(file)) as database:
            database.executescript(
                """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;
                CREATE TEMP TABLE nodes (number INTEGER PRIMARY KEY, place, id, name);
                CREATE TEMP TABLE inputs (number)"""
            )
            database.executemany("INSERT INTO inputs VALUES (?)", zip(range(_INPUTS)))
            rows = ((number, number % self._size, id_of(name), name) for number, name in names)
            database.executemany("INSERT INTO nodes VALUES (?, ?, ?, ?)", rows)
            for index in indexes:
                database.execute(f"DROP INDEX {index.name}")
            database.execute(_ASSETS)
            count = database.execute(_EDGES, {"flows": _FLOWS}).rowcount
            for index in indexes:
                database.execute(str(CreateIndex(index).compile(dialect=sqlite.dialect())))
            database.commit()
            database.execute("PRAGMA journal_mode = WAL")
        return count


def _name(number: int) -> str:
    place, schema = divmod(number, MOUNTS * SCHEMAS)
    # One in ten has a name that the policy's rules use.
    own = f"t{place // 10}" if place % 10 == 0 and place // 10 < TABLES else f"model_{place}"
    return f"m{schema // SCHEMAS}.s{schema % SCHEMAS}.{own}"
