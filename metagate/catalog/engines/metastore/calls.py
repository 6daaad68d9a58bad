"""Every call that the door answers: what it needs in the policy, where its names are, and who answers it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

from hmsclient.genthrift.hive_metastore import ttypes

from metagate.catalog.engines.metastore import (
    database_writes,
    extras,
    listings,
    locks,
    partition_writes,
    reads,
    table_writes,
)


class Route(NamedTuple):
    answer: Callable[..., Awaitable[Any]]
    needs: tuple[str, ...] = ()
    """Any one of these actions is enough."""
    table_at: tuple[str, ...] = ()
    """Where the arguments name the call's one table, which `answer` is then given.

    Without any, `answer` translates the names itself.
    """


_DESCRIBE, _SELECT, _INSERT = ("describe",), ("select",), ("insert",)
_CREATE, _ALTER, _DROP = ("create",), ("alter",), ("drop",)
# An engine reads the partitions that it is about to fill, and the table that it is about to change.
_PARTITIONS = ("select", "insert", "update", "delete")
_DEFINITION = (*_PARTITIONS, "alter", "drop")
_ANY_WRITE = ("insert", "update", "delete", "create", "alter", "drop")
_TOP = ""


def _reading(needs: tuple[str, ...], spot: str = _TOP) -> Route:
    return Route(reads.relayed, needs, (spot,))


def _from_hive(needs: tuple[str, ...], spot: str, empty: Callable[[], Any]) -> Route:
    return Route(partial(reads.from_hive, empty), needs, (spot,))


def _noting(spot: str = _TOP) -> Route:
    return Route(partition_writes.relayed, _INSERT, (spot,))


def _placing(partitions: str, *spots: str) -> Route:
    return Route(partial(partition_writes.partitions, partitions), _INSERT, (partitions, *spots))


def _constant(value: Any) -> Route:
    return Route(partial(extras.constant, value))


def _refused(what: str) -> Route:
    return Route(partial(extras.refused, what))


# A name that ends in + also stands for its twin, which ends in _with_environment_context.
_ROUTES = {
    "get_all_databases get_databases": Route(listings.databases, _DESCRIBE),
    "get_database": Route(listings.database, _DESCRIBE),
    "get_all_tables get_tables": Route(listings.tables, _DESCRIBE),
    "get_tables_by_type": Route(listings.tables_by_type, _DESCRIBE),
    "get_table_names_by_filter": Route(listings.tables_by_filter, _DESCRIBE),
    "get_table_meta": Route(listings.table_meta, _DESCRIBE),
    "get_table": Route(reads.table, _DEFINITION, (_TOP,)),
    "get_table_req": Route(reads.table, _DEFINITION, ("req",)),
    "get_table_objects_by_name get_table_objects_by_name_req": Route(reads.tables, _DEFINITION),
    "get_fields+ get_schema+": _reading(_DEFINITION),
    "get_primary_keys": _from_hive(_DEFINITION, "request", lambda: ttypes.PrimaryKeysResponse([])),
    "get_foreign_keys": Route(extras.foreign_keys, _DEFINITION),
    "get_partition get_partition_with_auth get_partition_by_name": _reading(_PARTITIONS),
    "get_partition_names get_partition_names_ps get_partitions_by_names": _reading(_PARTITIONS),
    "get_partitions get_partitions_with_auth": _reading(_PARTITIONS),
    "get_partitions_ps get_partitions_ps_with_auth": _reading(_PARTITIONS),
    "get_partitions_by_filter get_num_partitions_by_filter": _reading(_PARTITIONS),
    "get_partitions_by_expr": _reading(_PARTITIONS, "req"),
    "get_table_statistics_req": _from_hive(_SELECT, "request", lambda: ttypes.TableStatsResult([])),
    "get_partitions_statistics_req": _from_hive(_SELECT, "request", lambda: ttypes.PartitionsStatsResult({})),
    "get_aggr_stats_for": _from_hive(_SELECT, "request", lambda: ttypes.AggrStats([], 0)),
    "get_table_column_statistics get_partition_column_statistics": _from_hive(
        _SELECT, _TOP, lambda: ttypes.NoSuchObjectException("the column has no statistics")
    ),
    "get_all_functions": Route(extras.all_functions, _DESCRIBE),
    "get_functions": Route(extras.functions, _DESCRIBE),
    "get_function": Route(extras.function, _DESCRIBE),
    "create_database": Route(database_writes.create, _CREATE),
    "alter_database": Route(database_writes.alter, _ALTER),
    "drop_database": Route(database_writes.drop, _DROP),
    "create_table+ create_table_with_constraints": Route(table_writes.create, _CREATE),
    "alter_table+ alter_table_with_cascade": Route(table_writes.alter, _ALTER, (_TOP,)),
    "drop_table+": Route(table_writes.drop, _DROP, (_TOP,)),
    "add_partition+": _placing("new_part"),
    "add_partitions": _placing("new_parts"),
    "add_partitions_req": _placing("request.parts", "request"),
    "alter_partition+ rename_partition": _placing("new_part", _TOP),
    "alter_partitions+": _placing("new_parts", _TOP),
    "append_partition+ append_partition_by_name+ drop_partition+ drop_partition_by_name+": _noting(),
    "drop_partitions_req": _noting("req"),
    "update_table_column_statistics update_partition_column_statistics": _noting("stats_obj.statsDesc"),
    "set_aggr_stats_for": _noting("request.colStats.statsDesc"),
    "delete_table_column_statistics delete_partition_column_statistics": _noting(),
    "lock": Route(locks.lock, _ANY_WRITE),
    "show_locks": Route(locks.show, _ANY_WRITE),
    "check_lock heartbeat unlock": Route(locks.held),
    "get_config_value": Route(extras.config_value),
    "getMetaConf": Route(extras.meta_conf),
    "partition_name_to_vals": Route(extras.name_to_values),
    "partition_name_to_spec": Route(extras.name_to_spec),
    "partition_name_has_valid_characters": _constant(True),
    "get_indexes get_index_names": _constant([]),
    "flushCache": _constant(None),
    "create_function alter_function drop_function": _refused("changes to functions"),
    "add_primary_key add_foreign_key drop_constraint": _refused("constraints"),
    "exchange_partition exchange_partitions": _refused("exchanges of partitions"),
    "open_txns": _refused("Hive's transactions"),
}

CALLS = {
    name: route
    for names, route in _ROUTES.items()
    for short in names.split()
    for name in (short.rstrip("+"), short.replace("+", "_with_environment_context"))
}
