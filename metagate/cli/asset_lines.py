"""An asset and its partitions, as `show` prints them."""

import json
from collections.abc import Iterable
from itertools import zip_longest

from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.trust_lines import print_trust
from metagate.v1.catalog_pb2 import ListPartitionsResponse
from metagate.v1.model_pb2 import Asset
from metagate.v1.trust_pb2 import GetTrustResponse


def print_asset(asset: Asset, trust: GetTrustResponse | None) -> None:
    output.print_line(asset.name, "bold")
    output.print_facts(
        [
            ("kind", asset.kind),
            ("description", asset.description),
            ("comment", asset.comment),
            ("format", asset.format),
            ("location", asset.location),
            ("owner", asset.owner),
            ("declared owner", "" if asset.declared_owner == asset.service.owner else asset.declared_owner),
            (
                "inherited owner",
                asset.inherited_owner and f"{asset.inherited_owner} (from {asset.inherited_from})",
            ),
            ("domain", asset.domain),
            ("sla", asset.sla),
            ("on call", asset.on_call),
            ("retention", asset.retention),
            ("certification", asset.certification),
            ("tags", ", ".join(asset.tags)),
            ("partition keys", ", ".join(asset.partition_keys)),
            (
                "partitioned by",
                ", ".join(f"{part.transform}({part.column})" for part in asset.partition_spec),
            ),
            ("rows", f"{asset.row_count:,}" if asset.HasField("row_count") else ""),
            ("updated", output.format_time(asset.update_time)),
            ("schema versions", ", ".join(map(str, asset.schema_versions))),
            ("health", asset.service.health),
            ("version", asset.service.version),
            ("registered owner", asset.service.owner),
            ("primary key", ", ".join(asset.primary_key)),
            *(
                ("foreign key", f"{', '.join(key.columns)} -> {key.target} ({', '.join(key.target_columns)})")
                for key in asset.foreign_keys
            ),
        ]
    )
    if asset.columns:
        output.print_line()
        output.print_table(
            ["COLUMN", "TYPE", "NATIVE TYPE", "NULLABLE", "TAGS", "DESCRIPTION", "COMMENT"],
            [
                (
                    column.name,
                    column.type,
                    column.native_type,
                    "yes" if column.nullable else "no",
                    ", ".join(column.tags),
                    column.description,
                    column.comment,
                )
                for column in asset.columns
            ],
        )
    holders = [("", asset.propagated_tags), *((one.name, one.propagated_tags) for one in asset.columns)]
    if carried := [(column, one) for column, some in holders for one in some]:
        output.print_line()
        output.print_table(
            ["TAG BY LINEAGE", "ON COLUMN", "FROM", "FROM COLUMN"],
            [(one.tag, column, one.origin or "(hidden)", one.origin_column) for column, one in carried],
        )
    if asset.service.endpoints:
        output.print_line()
        output.print_table(
            ["INSTANCE", "HOST", "PORT", "HEALTH", "VERSION"],
            [
                (one.id, one.host, str(one.port or ""), one.health, one.version)
                for one in asset.service.endpoints
            ],
        )
    if attributes := MessageToDict(asset.attributes):
        output.print_line()
        output.print_table(
            ["ATTRIBUTE", "VALUE"], [(key, _spelled(attributes[key])) for key in sorted(attributes)]
        )
    if trust:
        print_trust(trust)
    if asset.checks and not (trust and trust.quality.results):
        output.print_line()
        output.print_table(
            ["CHECK", "COLUMN", "OUTCOME", "RAN"],
            [(one.name, one.column, one.outcome, output.format_time(one.time)) for one in asset.checks],
        )
    if asset.properties:
        output.print_line()
        output.print_table(["PROPERTY", "VALUE"], sorted(asset.properties.items()))
    if asset.view_sql:
        output.print_line()
        output.print_line("VIEW SQL", "bold")
        for line in asset.view_sql.splitlines():
            output.print_line(line.expandtabs(4))


def _spelled(value: object) -> str:
    # The API has one type for all numbers.
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def print_partitions(listing: ListPartitionsResponse) -> None:
    def spell(values: Iterable[str]) -> str:
        # A source may hold a partition with fewer or more values than its table has keys.
        return "/".join(
            f"{key}={value}" for key, value in zip_longest(listing.partition_keys, values, fillvalue="?")
        )

    output.print_table(
        ["PARTITION", "LOCATION"],
        [(spell(partition.values), partition.location) for partition in listing.partitions],
    )
