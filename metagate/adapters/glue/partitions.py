"""Reads one page of a table's partitions."""

from metagate.adapters.call import Call
from metagate.adapters.contract import PartitionPage, PartitionQuery
from metagate.adapters.glue.api import GlueApi, page_items
from metagate.adapters.glue.expressions import write_expression
from metagate.adapters.glue.faults import InvalidRequest
from metagate.adapters.glue.links import Found
from metagate.adapters.glue.replies import Reply, read_partition, stored_table
from metagate.adapters.metastore import require_stored_partitions
from metagate.formats.partition_values import matches
from metagate.model.errors import Unavailable

_LARGEST_PAGE = 1000
# Glue's token is good only with the expression that it was issued for, so ours says whether there was one.
_FILTERED, _UNFILTERED = "f", "u"


def read_partitions(api: GlueApi, table: Found, query: PartitionQuery, call: Call) -> PartitionPage:
    stored = stored_table(table.reply)
    require_stored_partitions(stored)
    mode, token = query.page_token[:1], query.page_token[1:]

    def fetch(expression: str) -> Reply:
        optional = {"Expression": expression, "NextToken": token}
        return api.request(
            table.place.catalog,
            "GetPartitions",
            call,
            DatabaseName=table.place.database,
            TableName=table.place.table,
            MaxResults=min(query.page_size, _LARGEST_PAGE),
            ExcludeColumnSchema=True,
            **{name: value for name, value in optional.items() if value},
        )

    expression = ""
    if query.condition is not None and mode != _UNFILTERED:
        expression = write_expression(query.condition, stored.partition_keys)
    try:
        reply = fetch(expression)
    except InvalidRequest:
        # Glue cannot filter on a key that is a reserved word, or past a value that is not of its key's type.
        if token or not expression:
            raise
        expression = ""
        reply = fetch(expression)

    following = reply.get("NextToken", "")
    if following and following == token:
        raise Unavailable("Glue repeated a page of GetPartitions, so the listing may be incomplete")
    partitions = [
        partition
        for partition in map(read_partition, page_items(reply, "Partitions"))
        if query.condition is None
        or matches(query.condition, dict(zip(query.keys, partition.values, strict=False)))
    ]
    return PartitionPage(partitions, following and (_FILTERED if expression else _UNFILTERED) + following)
