"""Every figure that a scenario gives, under the name by which an SLO file limits it."""

from typing import NamedTuple

from load_tests.calls import DOORS


class Measure(NamedTuple):
    title: str
    unit: str


def _by_door(scenario: str, when: str) -> dict[str, Measure]:
    return {f"{scenario}.{door}_p99": Measure(f"p99 {when}: {name}", "ms") for door, name in DOORS.items()}


MEASURES = {
    "in_process.uniform": Measure("A decision in process, uniform access", "µs"),
    "in_process.skewed": Measure("A decision in process, skewed access", "µs"),
    "in_process.growth": Measure("Its cost at the most rules against the fewest", "x"),
    "in_process.rule_change_p99": Measure("One rule change in the index, p99", "ms"),
    "cost.http_to_opa": Measure("CPU per decision against OPA: HTTP", "x"),
    "cost.stream_to_opa": Measure("CPU per decision against OPA: stream", "x"),
    "cost.batch_to_opa": Measure("CPU per decision against OPA: batches", "x"),
    "cost.decide_to_floor": Measure("CPU per unary `Decide` against an empty handler", "x"),
    "cost.get_asset_to_floor": Measure("CPU per cached `GetAsset` against an empty handler", "x"),
    "cost.memory_to_opa": Measure("Memory against OPA", "x"),
    **_by_door("steady", "under steady load"),
    "ramp.recovered_p99": Measure("p99 after an overload, worst door", "ms"),
    **_by_door("reload", "at half load while every rule is replaced"),
    **_by_door("crawl", "at half load during a crawl"),
    "crawl.pace": Measure("Assets that the crawl wrote meanwhile", "/s"),
    **_by_door("hung_source", "at half load with a source hung"),
    "ingestion.first_cpu": Measure("CPU per lineage event, when every job is new", "µs"),
    "ingestion.cpu": Measure("CPU per lineage event, when one run in twenty changes its lineage", "µs"),
    "ingestion.accepted_p99": Measure("A batch of 100 events until it is durable, p99", "ms"),
    "ingestion.visible_p99": Measure("From sending an event until it is in the graph, p99", "ms"),
    "ingestion.loaded_p99": Measure("The same beside decisions at half load", "ms"),
    **_by_door("ingestion", "at half load during ingestion"),
    "start.first": Measure("First start", "s"),
    "start.again": Measure("Restart", "s"),
    "cache.memory": Measure("Memory for all tables cached", "MiB"),
    "cache.get_asset_p99": Measure("Cached `GetAsset`, p99", "ms"),
    "cache.resolve_p99": Measure("`Resolve` of 10 cached tables, p99", "ms"),
    "stampede.loads_per_table": Measure("Loads of one table in a cold-cache stampede", ""),
    "trino.masks_p99": Measure("Trino's masks for 1,000 columns, p99", "ms"),
    "trino.filter_p99": Measure("Trino filtering 10,000 tables, p99", "ms"),
    "writes.p99": Measure("A governance write on SQLite, p99", "ms"),
    "replicas.write_p99": Measure("A governance write on PostgreSQL, p99", "ms"),
    "replicas.visible_p99": Measure("From a write until the other replica enforces it, p99", "ms"),
    "replicas.killed_slowest": Measure("Slowest call while a replica is killed", "ms"),
    "killed_worker.slowest": Measure("Slowest call while a worker is killed", "ms"),
    "hive.uncached_extra": Measure("An uncached read beyond the metastore's own time, median", "ms"),
    "partitions.walk": Measure("Listing every partition of a large table", "s"),
    "partitions.unary_p99": Measure("p99 at half load meanwhile: unary gRPC", "ms"),
    "impact.median": Measure("A large impact in a large graph, median", "ms"),
    "impact.loaded_median": Measure("The same beside decisions at half load", "ms"),
    **_by_door("impact", "at half load beside large impacts"),
    "search.indexing": Measure("Filling and indexing a large inventory", "s"),
    "search.p99": Measure("A search of it, p99", "ms"),
    "search.loaded_p99": Measure("The same beside decisions at half load", "ms"),
    **_by_door("search", "at half load beside searches"),
    "soak.memory_growth": Measure("Growth of memory in the soak", "MiB"),
    "soak.descriptor_growth": Measure("Growth of open files in the soak", ""),
}


def scenario_of(measure: str) -> str:
    return measure.partition(".")[0]
