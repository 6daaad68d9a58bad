"""The name and meaning of each metric, and how the values of several workers become one."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from metagate.gateway.telemetry.calls import BUCKETS, MethodTotals
from metagate.gateway.telemetry.samples import OUTCOMES, Jobs, MountSample, Report, Sample

_BOUNDS = (*map(str, BUCKETS), "+Inf")
# Shown at zero too, because rate() cannot see the step with which a series begins.
_WATCHED_CODES = ("ok", "internal", "unavailable")

Values = Mapping[tuple[str, ...], float]


def _counter(name: str, meaning: str, values: Values, *labels: str) -> Metric:
    family = CounterMetricFamily(f"metagate_{name}", meaning, labels=labels)
    for key, value in values.items():
        family.add_metric(key, value)
    return family


def _gauge(name: str, meaning: str, values: Values | float, *labels: str) -> Metric:
    family = GaugeMetricFamily(f"metagate_{name}", meaning, labels=labels)
    for key, value in values.items() if isinstance(values, Mapping) else [((), values)]:
        family.add_metric(key, value)
    return family


def of_calls(methods: Mapping[str, MethodTotals], shed: float, live: Sequence[Sample]) -> Iterator[Metric]:
    counts: Values = {
        (method, code): count
        for method, totals in methods.items()
        for code, count in totals.codes.items()
        if count or code in _WATCHED_CODES
    }
    yield _counter("requests", "Calls answered.", counts, "method", "code")
    latency = HistogramMetricFamily(
        "metagate_request_duration_seconds", "The time that the server spent on a call.", labels=["method"]
    )
    for method, totals in methods.items():
        latency.add_metric(
            [method], list(zip(_BOUNDS, accumulate(totals.buckets), strict=True)), totals.seconds
        )
    yield latency
    yield _counter("requests_shed", "Calls refused because too many were in flight.", {(): shed})
    yield _gauge("requests_in_flight", "Calls being answered.", sum(sample.in_flight for sample in live))


def of_processes(
    workers: int, live: Sequence[Sample], silence: float, restarts: Mapping[str, float]
) -> Iterator[Metric]:
    yield _gauge("workers", "Workers configured.", workers)
    yield _gauge("workers_ready", "Workers that can decide.", sum(sample.ready for sample in live))
    yield _gauge("worker_silence_seconds", "The longest time since a running worker reported.", silence)
    by_process: Values = {(process,): count for process, count in restarts.items()}
    yield _counter("restarts", "Processes that died and were started again.", by_process, "process")


def of_decisions(reports: Sequence[Report]) -> Iterator[Metric]:
    def total(name: str) -> int:
        return sum(report.totals.get(name, 0) for report in reports)

    yield _counter("decisions", "Decisions made.", {(name,): total(name) for name in OUTCOMES}, "outcome")
    yield _counter("audit_records_written", "Decisions written to the audit.", {(): total("audit_written")})
    yield _counter("audit_records_dropped", "Decisions lost to the audit.", {(): total("audit_dropped")})
    yield _counter("shadow_unenforced", "Refusals, masks and filters left out.", {(): total("unenforced")})


def of_policy(live: Sequence[Sample], refused: float) -> Iterator[Metric]:
    yield _gauge("policy_files_refused", "1 while the policy files on disk are not accepted.", refused)
    if not live:
        return
    doors = {door for sample in live for door in sample.shadow}
    shadow: Values = {(door,): any(sample.shadow.get(door) for sample in live) for door in doors}
    yield _gauge("shadow_mode", "1 while a door allows everything.", shadow, "door")
    last = min(live, key=lambda sample: sample.revision)
    yield _gauge("policy_revision", "The revision that every worker has reached.", last.revision)
    yield _gauge("policy_rules", "Rules in force at that revision.", last.rules)
    yield _gauge(
        "policy_lag_seconds",
        "The longest that a worker has been behind the store, or out of touch with it.",
        max(sample.lag_seconds for sample in live),
    )
    newest = max(sample.store_revision for sample in live)
    yield _gauge("store_revision", "The newest revision seen in the store.", newest)
    reachable = all(sample.store_reachable for sample in live)
    yield _gauge("store_reachable", "1 if every worker can reach the store.", reachable)


def of_mounts(reports: Sequence[Report], live: Sequence[Sample]) -> Iterator[Metric]:
    mounts: dict[str, list[MountSample]] = {}
    for sample in live:
        for mount in sample.mounts:
            mounts.setdefault(mount.name, []).append(mount)
    reads: Values = {
        (name, result): sum(report.reads[name][at] for report in reports if name in report.reads)
        for name in mounts
        for at, result in enumerate(("hit", "miss", "stale"))
    }
    yield _counter("cache_reads", "Reads of a mount, by how they were answered.", reads, "mount", "result")
    yield _gauge("cache_bytes", "The size of the cached answers.", sum(sample.cache_bytes for sample in live))
    healthy: Values = {
        (name,): "unhealthy" not in known
        for name, views in mounts.items()
        if (known := {view.health for view in views} - {"unknown"})
    }
    yield _gauge(
        "mount_healthy", "0 if the source fails for any worker; absent until asked.", healthy, "mount"
    )
    waiting: Values = {(name,): any(view.awaiting_tags for view in views) for name, views in mounts.items()}
    yield _gauge("mount_awaiting_tags", "1 until the mount's tags are first imported.", waiting, "mount")


def of_inbox(events: float, oldest_time: float, dead_letters: float) -> Iterator[Metric]:
    yield _gauge("ingestion_backlog", "Lineage events that are accepted and not yet in the graph.", events)
    lag = max(0.0, time.time() - oldest_time) if oldest_time else 0.0
    yield _gauge("ingestion_lag_seconds", "How long the oldest of them has waited, or 0.", lag)
    yield _gauge("ingestion_dead_letters", "Lineage events that could not be used.", dead_letters)


def of_jobs(jobs: Jobs, live: Sequence[Sample]) -> Iterator[Metric]:
    # The label is not `job`, which Prometheus gives to every series that it scrapes.
    mounts = {"", *(mount.name for sample in live for mount in sample.mounts)}
    shown = {key: runs for key, runs in jobs.runs.items() if key[1] in mounts}
    failures: Values = {key: runs.failures for key, runs in shown.items()}
    deliveries: Values = {
        (webhook, outcome): count
        for webhook, counts in jobs.deliveries.items()
        for outcome, count in counts.items()
    }
    yield _counter(
        "webhook_deliveries", "What became of events for webhooks.", deliveries, "webhook", "outcome"
    )
    yield _counter("job_failures", "Runs of a background job that failed.", failures, "task", "mount")
    yield _gauge(
        "job_last_success_timestamp_seconds",
        "When a background job last succeeded on this replica, or 0.",
        {key: runs.last_success for key, runs in shown.items()},
        "task",
        "mount",
    )
    ages: Values = {(mount,): max(0.0, time.time() - at) for mount, at in jobs.crawled.items()}
    yield _gauge("crawl_age_seconds", "The time since a crawl last got through a mount.", ages, "mount")
