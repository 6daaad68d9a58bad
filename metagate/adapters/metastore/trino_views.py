"""Views of Trino, Presto and Athena, whose text is a comment around base64 JSON."""

import base64
import re

import msgspec

from metagate.adapters.metastore.stored import StoredTable

_OPENING = re.compile(r"\s*+/\* Presto (?:Materialized )?View:")
MARKER_COMMENTS = frozenset({"Presto View", "Presto Materialized View"})


class ViewColumn(msgspec.Struct):
    name: str
    type: str = ""
    comment: str | None = None


class TrinoView(msgspec.Struct):
    sql: str = msgspec.field(name="originalSql")
    columns: list[ViewColumn] | None = None
    """Absent from Presto's materialized views, which store real columns."""
    comment: str | None = None
    catalog: str | None = None
    schema: str | None = None
    """With `catalog`, where the tables are that its SQL does not qualify."""


def is_trino_view(table: StoredTable) -> bool:
    return _OPENING.match(table.view_text) is not None


def read_trino_view(table: StoredTable) -> TrinoView | None:
    opening = _OPENING.match(table.view_text)
    if opening is None:
        return None
    payload = table.view_text[opening.end() :].rstrip().removesuffix("*/")
    try:
        # Tools that write these views by hand may leave the padding off; spare padding is ignored.
        return msgspec.json.decode(base64.b64decode(payload + "=="), type=TrinoView)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
