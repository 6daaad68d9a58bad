"""Each door at half its rate, while something else goes on in the server."""

import asyncio
import json
import socket
import time

from load_tests.bench import MOST_REPEATS, Bench
from load_tests.calls import get_assets
from load_tests.generator.arrivals import NO_ANSWER, Window, open_loop
from load_tests.generator.tallies import Tally
from load_tests.generator.wires import Traffic
from load_tests.servers.gateway import TOKENS
from load_tests.workload import READS_ALL, TABLES
from metagate.catalog.jobs.waiting import until_one_ends
from metagate.client import AsyncClient

LONGEST_SECONDS = 300
# As many tables a second as the default rate takes from bulk scans.
_CRAWL_RATE = 1_000
_CRAWL_POLL_SECONDS = 0.25
_HUNG_CALLS_PER_SECOND = 20
# At a deadline, gRPC resets the stream with the code for "cancel".
_GIVEN_UP = ("unavailable", "deadline_exceeded", "stream reset with code 8", NO_ANSWER)


async def reload(bench: Bench) -> None:
    """Every rule gets a new description, which takes a whole new index and changes no answer."""
    with bench.gateway() as gateway:

        async def during(traffic: Traffic, rate: float) -> Window:
            draft, before = gateway.policy_file.with_name("draft"), gateway.policies_loaded()
            rules = [rule | {"description": f"edit {before}"} for rule in bench.policy["rules"]]
            draft.write_text(json.dumps(bench.policy | {"rules": rules}))
            del rules

            async def replace() -> None:
                draft.replace(gateway.policy_file)
                async with asyncio.timeout(LONGEST_SECONDS):
                    while gateway.policies_loaded() == before:
                        await asyncio.sleep(0.2)
                # The old index is freed after that.
                await asyncio.sleep(bench.size.seconds)

            replacing = asyncio.create_task(replace())
            window = await open_loop(traffic, [(rate, 2 * LONGEST_SECONDS)], until=replacing.done)
            await replacing
            return window

        await bench.at_half_rates(gateway.doors, during)


async def crawl(bench: Bench) -> None:
    """A large mount is crawled over and over, and each crawl finds every table changed."""
    schemas = max(1, bench.size.tables // TABLES)
    mount = {"adapter": "made-up", "schemas": schemas, "crawl": "on", "crawl_rate": _CRAWL_RATE}
    with bench.gateway(mounts={"crawled": mount}) as gateway:
        address = f"127.0.0.1:{gateway.doors.grpc.port}"
        async with AsyncClient(address, token=TOKENS["administrator"]) as client:
            written: dict[int, int] = {}

            async def keep_crawling() -> None:
                while True:
                    (state,) = await client.list_crawls()
                    if state.problems:
                        raise RuntimeError(f"the crawl is {state.state}: {state.problems[0]}")
                    written[state.start_time.ToMicroseconds()] = state.changed
                    if state.state == "complete":
                        await client.start_crawl()
                    await asyncio.sleep(_CRAWL_POLL_SECONDS)

            async def measure() -> None:
                async with asyncio.timeout(LONGEST_SECONDS):
                    while not (before := sum(written.values())):
                        await asyncio.sleep(_CRAWL_POLL_SECONDS)
                began = time.monotonic()
                await bench.at_half_rates(
                    gateway.doors, lambda traffic, rate: open_loop(traffic, [(rate, bench.seconds)])
                )
                count = sum(written.values()) - before
                bench.findings.figure("pace", count / (time.monotonic() - began), f"{count:,} in all")

            await until_one_ends(keep_crawling(), measure())


async def hung_source(bench: Bench) -> None:
    """A metastore accepts connections and never answers, and callers keep asking for its tables."""
    with socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN) as silent:
        hive = {"adapter": "hive", "uri": f"thrift://127.0.0.1:{silent.getsockname()[1]}"}
        mounts = {f"hung{number}": hive for number in range(len(bench.rates) * (1 + MOST_REPEATS))}
        with bench.gateway(mounts=mounts) as gateway:
            # Another mount in each turn, so that each sees the time before the breaker opens.
            names = iter(mounts)

            async def during(traffic: Traffic, rate: float) -> Window:
                mount = next(names)
                reads = [(READS_ALL, [f"{mount}.s.t{number}"]) for number in range(1000)]
                stuck = get_assets("GetAsset on the hung mount", gateway.doors.grpc, reads, timeout=2)
                window, failing = await asyncio.gather(
                    open_loop(traffic, [(rate, bench.seconds)]),
                    open_loop(stuck, [(_HUNG_CALLS_PER_SECOND, bench.seconds)]),
                )
                tally = Tally(stuck.name, _HUNG_CALLS_PER_SECOND, [failing])
                bench.findings.keep(tally, _GIVEN_UP)
                return window

            await bench.at_half_rates(gateway.doors, during)
