"""Reads the filter of a metastore's `get_partitions_by_filter`, for a catalog that is not Hive."""

import re
from collections.abc import Mapping, Sequence

from metagate.formats.hive_names import is_like
from metagate.formats.partition_filter import read_partition_filter
from metagate.formats.partition_values import matches
from metagate.model.errors import InvalidArgument

# Hive's text has either kind of quote and no escapes, and its dates have no quotes.
_TEXT = r""""[^"]*"|'[^']*'"""
_PART = re.compile(
    rf"""(?P<key>\b\w+|`[^`]*`)\s+like\s*(?P<pattern>{_TEXT}) | (?P<text>{_TEXT}) | `(?P<name>[^`]*)`
    | \b(?P<date>\d{{4}}-\d\d?-\d\d?)\b""",
    re.VERBOSE | re.IGNORECASE,
)


class HiveFilter:
    def __init__(self, text: str, keys: Mapping[str, str]) -> None:
        """`keys` maps each partition key, in order and in lower case, to its canonical type."""
        self._keys = keys
        self._likes: dict[str, tuple[str, str]] = {}
        sql = _PART.sub(self._in_trino, text)
        self.condition = read_partition_filter(sql, {**keys, **dict.fromkeys(self._likes, "boolean")})
        """Each LIKE is a comparison with a key that the table lacks, which a source must leave out."""

    def admits(self, values: Sequence[str]) -> bool:
        row = dict(zip(self._keys, values, strict=False))
        row |= {name: str(is_like(row.get(key, ""), like)) for name, (key, like) in self._likes.items()}
        return matches(self.condition, row)

    def _in_trino(self, part: re.Match[str]) -> str:
        if part["key"]:
            if (key := part["key"].strip("`").lower()) not in self._keys:
                raise InvalidArgument(f'unknown partition key "{key[:60]}"')
            name = f"like {len(self._likes)}"
            self._likes[name] = key, part["pattern"][1:-1]
            return f'"{name}" = true'
        if part["name"] is not None:
            return '"' + part["name"].replace('"', '""') + '"'
        return "'" + (part["date"] or part["text"][1:-1]).replace("'", "''") + "'"
