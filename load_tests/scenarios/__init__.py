"""Each scenario starts what it needs, puts load on it, and adds to the bench's findings."""

from collections.abc import Callable, Coroutine

from load_tests.bench import Bench
from load_tests.scenarios import (
    cache,
    cost,
    disturbances,
    hive,
    impact,
    in_process,
    ingestion,
    ramp,
    replicas,
    search,
    soak,
    start,
    steady,
    trino,
    writes,
)

SCENARIOS: dict[str, Callable[[Bench], Coroutine[None, None, None]]] = {
    "in_process": in_process.run,
    "cost": cost.run,
    "steady": steady.run,
    "ramp": ramp.run,
    "reload": disturbances.reload,
    "crawl": disturbances.crawl,
    "hung_source": disturbances.hung_source,
    "ingestion": ingestion.run,
    "start": start.run,
    "cache": cache.run,
    "stampede": cache.stampede,
    "trino": trino.run,
    "writes": writes.run,
    "replicas": replicas.run,
    "killed_worker": replicas.killed_worker,
    "hive": hive.run,
    "partitions": hive.partitions,
    "impact": impact.run,
    "search": search.run,
    "soak": soak.run,
}
FOR_DEPLOYMENTS = ("steady", "ramp")
"""They only ask for decisions."""
