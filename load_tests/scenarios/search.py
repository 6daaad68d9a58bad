"""Searches of a large inventory, each for a user in five groups, beside decisions."""

import asyncio
import json
import os
import time
from contextlib import suppress
from functools import partial
from itertools import cycle

import psutil
from google.protobuf.json_format import ParseDict

from load_tests.bench import Bench
from load_tests.calls import CATALOG, parsed, unary
from load_tests.generator.arrivals import closed_loop
from load_tests.generator.tallies import Tally
from load_tests.generator.wires import Endpoint, Traffic
from load_tests.servers.gateway import gateway
from load_tests.warehouse import Warehouse
from load_tests.workload import READS_ALL, Json
from metagate.v1.catalog_pb2 import SearchRequest, SearchResponse

SEARCHES_PER_SECOND = 5
_WISHES, _WARMING, _ALONE, _CHECKED_EVERY = 2_000, 200, 1_000, 7
_INDEXING_SECONDS, _IDLE_PERCENT = 1_800, 30


async def run(bench: Bench) -> None:
    site, warehouse, findings = bench.site(), Warehouse(bench.size.assets), bench.findings
    with gateway(site, json.dumps(bench.policy).encode()) as started:
        endpoint, began = started.doors.grpc, time.monotonic()
        background = psutil.Process(started.pid_of("background"))
        _pin(background, {site.core, *os.sched_getaffinity(0)})
        async with asyncio.timeout(_INDEXING_SECONDS):
            await _until_indexed(endpoint, warehouse.fill(site.folder / "metagate.db"))
            findings.figure("indexing", time.monotonic() - began, f"{warehouse.size:,} assets, on all cores")
            # The last segments are still being merged.
            while background.cpu_percent(bench.size.seconds) > _IDLE_PERCENT:
                await asyncio.sleep(0)
        _pin(background, {site.core})
        askers = [request["principal"] for request in bench.uniform.requests]
        requests = [wish | {"principal": who} for wish, who in zip(warehouse.wishes(_WISHES), cycle(askers))]
        searches = _searches(bench, endpoint, requests)
        warming = await closed_loop(searches, 1, calls=_WARMING * bench.size.pace)
        findings.keep(Tally(f"{searches.name}, warming up", None, [warming]))
        started.await_query_process()
        alone = findings.keep(Tally(f"{searches.name}, alone", None))
        alone.add(await closed_loop(searches, 1, started.server.cpu_seconds, calls=_ALONE * bench.size.pace))
        cost = f"median {alone.milliseconds(50):.1f} ms, {alone.cpu_microseconds / 1000:.0f} ms of CPU each"
        findings.figure("p99", alone.milliseconds(99), f"{warehouse.size:,} assets; {cost}")
        searched = findings.keep(Tally(searches.name, SEARCHES_PER_SECOND))
        await bench.at_half_rates(started.doors, partial(bench.beside, searches, searched), control=True)
        findings.p99("loaded_p99", searched)


async def _until_indexed(endpoint: Endpoint, revision: int) -> None:
    request = ParseDict({"principal": READS_ALL, "minRevision": revision}, SearchRequest())
    probe = unary("", endpoint, f"{CATALOG}/Search", [request], lambda *_: None)
    while Tally("", None, [await closed_loop(probe, 1, calls=1)]).failures:
        await asyncio.sleep(1)


def _pin(process: psutil.Process, cores: set[int]) -> None:
    for thread in process.threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, cores)


def _searches(bench: Bench, endpoint: Endpoint, requests: list[Json]) -> Traffic:
    def check(position: int, body: bytes) -> bool | None:
        request, hits = requests[position], parsed(SearchResponse, body).hits
        if position % _CHECKED_EVERY or not hits:
            return None
        question = {"principal": request["principal"], "action": "describe"}
        return all(
            hit.kind in request.get("kinds", [hit.kind])
            and bench.oracle.expected(question | {"resource": hit.name}).allowed
            for hit in hits
        )

    messages = [ParseDict(request, SearchRequest()) for request in requests]
    return unary("Search", endpoint, f"{CATALOG}/Search", messages, check)
