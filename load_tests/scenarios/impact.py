"""Large impacts in a large graph, for a user whose access to each asset is checked, beside decisions."""

import asyncio
import json
from functools import partial

from load_tests.bench import Bench
from load_tests.calls import parsed, principal_of, unary
from load_tests.generator.arrivals import Window, closed_loop, open_loop
from load_tests.generator.tallies import Tally
from load_tests.generator.wires import Endpoint, Traffic
from load_tests.pipelines import Pipelines
from load_tests.servers.gateway import gateway
from load_tests.workload import READS_ALL
from metagate.v1.lineage_pb2 import GetImpactRequest, GetImpactResponse

IMPACTS_PER_SECOND = 0.5
_CALLS_A_ROUND = 5


async def run(bench: Bench) -> None:
    site, size, findings = bench.site(), bench.size, bench.findings
    pipelines = Pipelines(size.edges, size.affected)
    edges = pipelines.fill(site.folder / "metagate.db")
    with gateway(site, json.dumps(bench.policy).encode()) as started:
        impacts = _impacts(started.doors.grpc, pipelines.roots(), size.affected)
        await closed_loop(impacts, 1, calls=1)
        window = await closed_loop(impacts, 1, calls=_CALLS_A_ROUND * size.rounds)
        alone = findings.keep(Tally(f"{impacts.name}, alone", None, [window]))
        note = f"{size.affected:,} assets among {edges:,} edges; slowest {alone.milliseconds(100):.0f} ms"
        findings.figure("median", alone.milliseconds(50), note)
        rate = IMPACTS_PER_SECOND / size.pace**2
        walked = findings.keep(Tally(f"{impacts.name}, beside decisions", rate))

        async def beside(traffic: Traffic, load: float) -> Window:
            window, others = await asyncio.gather(
                open_loop(traffic, [(load, bench.seconds)]), open_loop(impacts, [(rate, bench.seconds)])
            )
            walked.add(others)
            return window

        for door in bench.rates:
            traffic, load = bench.uniform.traffic(started.doors, door), bench.rate(door, 0.5)
            await bench.warm(traffic)
            window = await bench.calmly(partial(beside, traffic, load))
            findings.p99(f"{door}_p99", findings.keep(Tally(traffic.name, load, [window])))
        findings.figure("loaded_median", walked.milliseconds(50), f"{rate:g} a second")


def _impacts(endpoint: Endpoint, roots: list[str], affected: int) -> Traffic:
    def check(position: int, body: bytes) -> bool:
        reply = parsed(GetImpactResponse, body)
        if reply.truncated or len(reply.affected) != affected:
            return False
        last = reply.affected[-1]
        return bool(last.owner) and (last.path[0], last.path[-1]) == (roots[position], last.name)

    requests = [GetImpactRequest(name=name, principal=principal_of(READS_ALL)) for name in roots]
    return unary("GetImpact", endpoint, "/metagate.v1.LineageService/GetImpact", requests, check, timeout=30)
