"""A node's metrics. Each process writes its own part of shared memory, and any of them renders the sum."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from prometheus_client import Metric, generate_latest

from metagate.gateway.telemetry import families
from metagate.gateway.telemetry.calls import Calls, sum_calls
from metagate.gateway.telemetry.samples import DELIVERY_OUTCOMES, JobRuns, Jobs, MountSample, Report, Sample
from metagate.gateway.telemetry.shared import SharedValue, shared_numbers

__all__ = ["MountSample", "NodeMetrics", "Sample", "WorkerMetrics"]

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
MAX_JOBS = 10_000

# Room for 10,000 mounts with the longest names.
_MAX_BYTES = 4 * 1024 * 1024


class _Slot:
    """What is kept under one worker number."""

    def __init__(self, methods: Sequence[str]) -> None:
        self.calls = Calls(methods)
        self.report = SharedValue(Report, _MAX_BYTES)
        self.shed = shared_numbers(1)
        # On the monotonic clock, which processes share. Zero while no worker has the number.
        self.published = shared_numbers(1)


class WorkerMetrics:
    """For one thread of one worker."""

    def __init__(self, slot: _Slot) -> None:
        self._slot = slot
        self._report = slot.report.read()
        self._report.sample = Sample()
        self.observe = slot.calls.observe

    def shed(self) -> None:
        self._slot.shed[0] += 1.0

    def publish(self, sample: Sample) -> None:
        self._report.add(sample)
        if self._slot.report.write(self._report):
            self._slot.published[0] = time.monotonic()
        # The caller may go on counting in the mapping that it passed.
        self._report.sample = replace(sample, decisions=dict(sample.decisions), mounts=tuple(sample.mounts))


class NodeMetrics:
    """Made in the supervisor, before it forks."""

    def __init__(self, workers: int, methods: Sequence[str]) -> None:
        self._slots = [_Slot(methods) for _ in range(workers)]
        self._worker_restarts = shared_numbers(1)
        self._background_restarts = shared_numbers(1)
        self._policy_refused = shared_numbers(1)
        self._inbox = shared_numbers(3)
        self._jobs = SharedValue(Jobs, _MAX_BYTES)
        self._job_threads = threading.Lock()

    def for_worker(self, number: int) -> WorkerMetrics:
        """Call it once in each worker, after the last one of that number has ended. Numbers start at 0."""
        return WorkerMetrics(self._slots[number])

    def worker_restarted(self) -> None:
        self._worker_restarts[0] += 1.0

    def background_restarted(self) -> None:
        self._background_restarts[0] += 1.0

    def forget(self, worker: int) -> None:
        """Leave a dead worker out of the gauges. What it counted stays."""
        self._slots[worker].published[0] = 0.0

    def policy_files_refused(self, refused: bool) -> None:
        self._policy_refused[0] = float(refused)

    def job_ran(self, job: str, mount: str, ok: bool) -> None:
        """For any thread of the background process. `mount` is empty for a job that has none."""
        with self._job_threads:
            jobs = self._jobs.read()
            runs = jobs.runs[job, mount] = jobs.runs.pop((job, mount), JobRuns())
            if ok:
                runs.last_success = time.time()
            else:
                runs.failures += 1
            if len(jobs.runs) > MAX_JOBS:
                del jobs.runs[next(iter(jobs.runs))]
            self._jobs.write(jobs)

    def crawled(self, times: Mapping[str, float]) -> None:
        """For any thread of the background process."""
        with self._job_threads:
            self._jobs.write(replace(self._jobs.read(), crawled=dict(times)))

    def webhook_tried(self, webhook: str, outcome: str) -> None:
        """For the background process. Without an outcome, the webhook's series begin at zero."""
        with self._job_threads:
            jobs = self._jobs.read()
            counts = jobs.deliveries.setdefault(webhook, dict.fromkeys(DELIVERY_OUTCOMES, 0))
            if outcome:
                counts[outcome] += 1
            self._jobs.write(jobs)

    def inbox_measured(self, events: int, oldest_time: float | None, dead_letters: int) -> None:
        """For one thread of the background process."""
        self._inbox[0], self._inbox[1], self._inbox[2] = (
            float(events),
            oldest_time or 0.0,
            float(dead_letters),
        )

    def render(self) -> tuple[bytes, str]:
        """The body and content type of a scrape. For any process and any thread."""
        return generate_latest(self), CONTENT_TYPE

    def collect(self) -> Iterator[Metric]:
        """What makes this a collector to prometheus-client."""
        published = [slot.published[0] for slot in self._slots]
        reports = [slot.report.read() for slot in self._slots]
        live = [report.sample for report, at in zip(reports, published, strict=True) if at]
        now = time.monotonic()
        yield from families.of_calls(
            sum_calls([slot.calls for slot in self._slots]), sum(slot.shed[0] for slot in self._slots), live
        )
        yield from families.of_processes(
            len(self._slots),
            live,
            silence=max((now - at for at in published if at), default=0.0),
            restarts={"worker": self._worker_restarts[0], "background": self._background_restarts[0]},
        )
        yield from families.of_decisions(reports)
        yield from families.of_policy(live, self._policy_refused[0])
        yield from families.of_mounts(reports, live)
        yield from families.of_inbox(*self._inbox)
        yield from families.of_jobs(self._jobs.read(), live)
