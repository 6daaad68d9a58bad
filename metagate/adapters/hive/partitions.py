"""Pages of partitions.

Hive cannot page, and its filter language fails or misleads on some key types and databases. So
partitions are chosen by name, since a name holds the values, and only one page is fetched in full.
"""

import re
import threading
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from datetime import date

from cachetools import TTLCache

from metagate.adapters.contract import PartitionPage, PartitionQuery
from metagate.adapters.hive.replies import stored_table
from metagate.adapters.hive.session import Session
from metagate.adapters.metastore import StoredTable, require_stored_partitions
from metagate.formats.hive_names import partition_spec
from metagate.formats.partition_values import matches
from metagate.model.errors import SourceRefused
from metagate.model.names import fold
from metagate.model.partitions import AllOf, Comparison, Condition
from metagate.v1.model_pb2 import Partition

# Hive repeats the table's columns in every partition, so a wide table gets shorter pages.
_COLUMNS_PER_PAGE = 100_000
_REMEMBERED_NAMES = 500_000
_REMEMBERED_SECONDS = 60
# Hive turns a pushed value into a regular expression, and that into a LIKE pattern.
_SAFE_TO_PUSH = re.compile(r"[A-Za-z0-9_-]+")


class PartitionPager:
    """A page token is the last name given, so it holds on any worker and while partitions come and go."""

    def __init__(self) -> None:
        # Without this, each of a table's 100 pages would fetch all of its 100,000 names again.
        # A first page is always read afresh.
        self._walks: TTLCache[Hashable, tuple[str, ...]] = TTLCache(
            _REMEMBERED_NAMES, _REMEMBERED_SECONDS, getsizeof=len
        )
        self._lock = threading.Lock()

    def page(self, session: Session, database: str, name: str, query: PartitionQuery) -> PartitionPage:
        table = session.table(database, name)
        definition = stored_table(table)
        require_stored_partitions(definition)
        _require_same_keys(definition, query.keys)
        walk = (database, name, table.createTime, query.condition)
        with self._lock:
            if not query.page_token:
                self._walks.pop(walk, None)
            names = self._walks.get(walk)
        if names is None:
            names = _matching_names(session, database, name, query)
            if query.page_size < len(names) <= _REMEMBERED_NAMES:
                with self._lock:
                    self._walks[walk] = names

        width = len(definition.columns) + 1
        start = bisect_right(names, query.page_token)
        end = start + max(1, min(query.page_size, _COLUMNS_PER_PAGE // width))
        order = {_values(chosen): position for position, chosen in enumerate(names[start:end])}
        partitions = [
            Partition(values=stored.values, location=stored.sd and stored.sd.location)
            for stored in session.partitions(database, name, names[start:end])
        ]
        partitions.sort(key=lambda partition: order.get(tuple(partition.values), len(order)))
        return PartitionPage(partitions, names[end - 1] if end < len(names) else "")


def _require_same_keys(table: StoredTable, keys: Sequence[str]) -> None:
    if [fold(key.name) for key in table.partition_keys] != [fold(key) for key in keys]:
        raise SourceRefused("the table's partition keys have changed; invalidate it and ask again")


def _matching_names(session: Session, database: str, table: str, query: PartitionQuery) -> tuple[str, ...]:
    names = session.partition_names(database, table, _required_values(query.condition, query.keys))
    if condition := query.condition:
        # By position: Spark keeps a key's case in its schema, and Hive lowers it in the name.
        names = [
            name for name in names if matches(condition, dict(zip(query.keys, _values(name), strict=False)))
        ]
    # The collector stops visiting a tuple of strings, but never a list.
    return tuple(sorted(names))


def _required_values(condition: Condition | None, keys: Sequence[str]) -> list[str]:
    """For each key, the text that every match must have, or "".

    The exact type counts: a number has many spellings (7, 07, 7.0), and so has `PaddedText`.
    """
    required = {
        part.key: str(part.value)
        for part in (condition.conditions if isinstance(condition, AllOf) else [condition])
        if isinstance(part, Comparison) and part.operator == "=" and type(part.value) in (str, date)
    }
    return [value if _SAFE_TO_PUSH.fullmatch(value := required.get(key, "")) else "" for key in keys]


def _values(name: str) -> tuple[str, ...]:
    if "%" in name:
        return tuple(value for _, value in partition_spec(name))
    return tuple([part.partition("=")[2] for part in name.split("/") if part])
