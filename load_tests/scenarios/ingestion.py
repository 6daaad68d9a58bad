"""OpenLineage events in batches, beside each door at half its rate."""

import asyncio
import json
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from load_tests.bench import Bench
from load_tests.calls import parsed, unary
from load_tests.generator import pools
from load_tests.generator.arrivals import Call, Window, closed_loop, open_loop
from load_tests.generator.tallies import Tally
from load_tests.generator.wires import Traffic
from load_tests.servers.gateway import Gateway
from load_tests.workload import Json
from metagate.v1.ingestion_pb2 import GetBacklogRequest, GetBacklogResponse
from metagate.v1.lineage_pb2 import GetImpactRequest, GetImpactResponse

EVENTS_PER_SECOND = 2_000
BATCH = 100
COLUMNS = 8
CHANGE_EVERY = 20
"""One run in so many reads another table than the job's last run did."""
LONGEST_SECONDS = 300

_POLLS_PER_SECOND = 10
_VISIBLE = "From sent to visible"
_NAMESPACE = "warehouse://load"
_PRODUCER = {
    "_producer": "https://example.com/load",
    "_schemaURL": "https://openlineage.io/spec/facets/1-2-0",
}


async def run(bench: Bench) -> None:
    rate, jobs = EVENTS_PER_SECOND * bench.size.pace, max(bench.size.tables // 10, BATCH)
    with bench.gateway() as gateway:
        batches, findings, meter = _Batches(jobs), bench.findings, gateway.server.cpu_seconds
        connect = partial(pools.http, gateway.doors.http, "/api/v1/lineage/batch")
        events = Traffic("OpenLineage, batches of 100", connect, batches, _all_taken, BATCH)
        path = "/metagate.v1.IngestionService/GetBacklog"
        polls = unary("GetBacklog", gateway.administrator, path, [GetBacklogRequest()], _no_dead_letters)

        async def cost(name: str, beside: str) -> None:
            """Of one more run of every job, with the jobs that follow the graph at work too."""
            before, began = meter(), time.monotonic()
            window = await closed_loop(events, 2, calls=2 * jobs // BATCH)
            await _drained(polls)
            seconds = time.monotonic() - began
            await _settled(gateway)
            count = findings.keep(Tally(events.name, None, [window])).decisions or math.nan
            findings.figure(
                name, (meter() - before) / count * 1e6, f"{beside}; {count / seconds:,.0f} a second"
            )

        await _settled(gateway)
        await cost("first_cpu", f"{jobs:,} jobs")
        await cost("cpu", f"{len(batches[0]) // BATCH:,} bytes each")
        accepted, visible = Tally(events.name, rate), []

        async def ingest() -> None:
            sending = asyncio.create_task(open_loop(events, [(rate, bench.seconds)]))
            sent, polled = await asyncio.gather(sending, _drained(polls, sending))
            findings.keep(Tally(polls.name, _POLLS_PER_SECOND, [polled]))
            accepted.add(sent)
            seen = replace(sent, calls=[_until_visible(call, polled.calls) for call in sent.calls])
            visible.append(seen)
            await _settled(gateway)

        async def during(decisions: Traffic, share: float) -> Window:
            decided, _ = await asyncio.gather(open_loop(decisions, [(share, bench.seconds)]), ingest())
            return decided

        await ingest()
        findings.p99("visible_p99", Tally(_VISIBLE, rate, [visible.pop()]))
        await bench.at_half_rates(gateway.doors, during, control=True)
        turns = ", ".join(f"{Tally(_VISIBLE, rate, [one]).milliseconds(99):,.0f}" for one in visible)
        findings.p99("loaded_p99", Tally(_VISIBLE, rate, visible), f"turn by turn {turns}")
        findings.p99("accepted_p99", findings.keep(accepted))
        await _check_graph(bench, gateway, jobs, events.position * BATCH // 2)


class _Batches(Sequence[bytes]):
    """Runs of each job in turn, each a START and a COMPLETE. They are made when they are sent."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._template = ",".join(json.dumps(_event(kind)) for kind in ("START", "COMPLETE"))

    def __len__(self) -> int:
        return 10**9

    def __getitem__(self, position: Any) -> Any:
        runs = range(position * BATCH // 2, (position + 1) * BATCH // 2)
        moment = datetime.fromtimestamp(1.7e9 + position, UTC).isoformat()
        texts = (
            self._template.replace("<run>", f"{run:012}")
            .replace("<job>", str(run % self._jobs))
            .replace("<source>", _source_of(run, self._jobs))
            for run in runs
        )
        return f"[{','.join(texts).replace('<time>', moment)}]".encode()


def _source_of(run: int, jobs: int) -> str:
    turn, job = divmod(run, jobs)
    return f"raw{job}_{(turn + job) // CHANGE_EVERY % 2}"


def _event(kind: str) -> Json:
    """It joins two tables into a third. Schemas and column lineage come at the end, as Airflow sends them."""
    names = [f"column_{number}" for number in range(COLUMNS)]
    schema = {"schema": _PRODUCER | {"fields": [{"name": name, "type": "string"} for name in names]}}
    step = {"type": "DIRECT", "subtype": "IDENTITY", "masking": False}
    source = {"namespace": _NAMESPACE, "name": "<source>"}
    lineage = {name: {"inputFields": [source | {"field": name, "transformations": [step]}]} for name in names}
    facets = schema | {"columnLineage": _PRODUCER | {"fields": lineage}}
    inputs = [source, {"namespace": _NAMESPACE, "name": "lookup<job>"}]
    ended = kind == "COMPLETE"
    return {
        "eventType": kind,
        "eventTime": "<time>",
        "producer": _PRODUCER["_producer"],
        "run": {"runId": "00000000-0000-4000-8000-<run>"},
        "job": {"namespace": "load", "name": "job<job>"},
        "inputs": [one | {"facets": schema if ended else {}} for one in inputs],
        "outputs": [{"namespace": _NAMESPACE, "name": "mart<job>", "facets": facets if ended else {}}],
    }


def _all_taken(_: int, body: bytes) -> bool:
    return bool(json.loads(body)["summary"]["successful"] == BATCH)


def _no_dead_letters(_: int, body: bytes) -> bool:
    return not parsed(GetBacklogResponse, body).dead_letters


async def _drained(polls: Traffic, sending: "asyncio.Task[Window] | None" = None) -> Window:
    """Polls until all is sent, and then until the inbox is empty."""
    window = await open_loop(
        polls, [(_POLLS_PER_SECOND, LONGEST_SECONDS)], until=sending.done if sending else lambda: True
    )
    async with asyncio.timeout(LONGEST_SECONDS):
        while True:
            window.calls += (await closed_loop(polls, 1, calls=1)).calls
            if _oldest(window.calls[-1]) == math.inf:
                return window
            await asyncio.sleep(1 / _POLLS_PER_SECOND)


async def _settled(gateway: Gateway) -> None:
    """Until the server is as good as idle."""
    async with asyncio.timeout(LONGEST_SECONDS):
        before = -math.inf
        while (now := gateway.server.cpu_seconds()) - before > 0.1:
            before = now
            await asyncio.sleep(0.5)


def _oldest(poll: Call) -> float:
    """When the oldest waiting event was accepted, by the monotonic clock."""
    if isinstance(poll.reply, str):
        return -math.inf
    reply = parsed(GetBacklogResponse, poll.reply)
    return (
        reply.oldest_time.ToMicroseconds() / 1e6 - time.time() + time.monotonic()
        if reply.events
        else math.inf
    )


def _until_visible(call: Call, polls: Sequence[Call]) -> Call:
    """An event leaves the inbox after its edges are written, so this errs on the late side."""
    later = (poll.ended for poll in polls if poll.sent > call.ended and _oldest(poll) > call.ended)
    return replace(call, ended=next(later, polls[-1].ended))


async def _check_graph(bench: Bench, gateway: Gateway, jobs: int, runs: int) -> None:
    """Each job of a sample reads what its last run read, and nothing that an earlier one did."""
    sample = range(runs - jobs, runs, max(1, jobs // 97))
    requests = [
        GetImpactRequest(name=f'external."{_NAMESPACE}".mart{run % jobs}', upstream=True) for run in sample
    ]

    def check(position: int, body: bytes) -> bool:
        run, found = sample[position], parsed(GetImpactResponse, body).affected
        expected = {f"job{run % jobs}", f"lookup{run % jobs}", _source_of(run, jobs)}
        return {one.name.rpartition(".")[2] for one in found} == expected

    path = "/metagate.v1.LineageService/GetImpact"
    traffic = unary("GetImpact afterwards", gateway.administrator, path, requests, check)
    bench.findings.keep(Tally(traffic.name, None, [await closed_loop(traffic, 1, calls=len(requests))]))
