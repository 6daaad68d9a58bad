"""Turns a stored table into an asset."""

import re
from collections.abc import Mapping

from metagate.adapters.metastore.columns import find_schema
from metagate.adapters.metastore.storage import find_format, find_location
from metagate.adapters.metastore.stored import StoredTable, tidy_table, tidy_text
from metagate.adapters.metastore.trino_views import MARKER_COMMENTS, is_trino_view, read_trino_view
from metagate.model import kinds
from metagate.v1.model_pb2 import Asset

_VIEW_TYPES = frozenset({"VIRTUAL_VIEW", "MATERIALIZED_VIEW", "VIEW"})

# Parameters that would give away columns that policy hides, or values that it masks.
_WITHHELD = re.compile(
    r"""
      spark\.sql\.sources\.schema.* | spark\.sql\.statistics\.colStats\..* | view\.query\.out\..*
    | avro\.schema\.literal | columns(\..*)? | column_stats_accurate | impala_intermediate_stats.*
    | current-schema | default-partition-spec | default-sort-order | schema\.name-mapping\.default
    | (flink\.)?schema\..* | hoodie\.table\.create\.schema | delta\.constraints\..*
    | projection\..*\.(values|range)  # Athena's projected partition values
    | view[._]?(original|expanded)?[._]?text
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def table_kind(table_type: str, parameters: Mapping[str, str] | None) -> str:
    """`view` or `table`, from what a listing gives."""
    flagged = tidy_text((parameters or {}).get("presto_view")).lower() == "true"
    return kinds.VIEW if flagged or tidy_text(table_type).upper() in _VIEW_TYPES else kinds.TABLE


def read_table(table: StoredTable) -> Asset:
    """The asset, without its name. Never raises: what cannot be read is reported in `warnings`."""
    table = tidy_table(table)
    kind = table_kind(table.table_type, table.parameters)
    table_format = find_format(table) if kind == kinds.TABLE else ""
    view = read_trino_view(table)
    schema = find_schema(table, table_format, view)

    view_sql = table.view_text if kind == kinds.VIEW else ""
    if is_trino_view(table):
        view_sql = view.sql if view else ""
        if view is None:
            schema.warnings.append("the view's encoded definition is damaged; the stored columns are shown")
    comments = (view and view.comment, table.comment, table.parameters.get("comment"))
    properties = {key: value for key, value in table.parameters.items() if not _WITHHELD.fullmatch(key)}
    if view and view.schema:
        properties |= {"view.catalog": view.catalog or "", "view.schema": view.schema}
    return Asset(
        kind=kind,
        format=table_format,
        location=find_location(table),
        comment=next((text for text in comments if text and text not in MARKER_COMMENTS), ""),
        columns=schema.columns,
        partition_keys=schema.partition_keys,
        view_sql=view_sql,
        properties=properties,
        warnings=schema.warnings,
    )
