"""Large impacts in a large graph, for a user whose access to each asset is checked, beside decisions."""

import json
from functools import partial

from load_tests.bench import Bench
from load_tests.calls import parsed, principal_of, unary
from load_tests.generator.arrivals import closed_loop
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
        roots = pipelines.roots()[: _CALLS_A_ROUND * size.rounds]
        impacts = _impacts(started.doors.grpc, roots, size.affected)
        # The worker keeps nothing of a walk, but the first visit may have to read its pages from the disk.
        first, again = (Tally(f"{impacts.name}, {visit}", None) for visit in ("first visit", "alone"))
        for tally in (first, again):
            findings.keep(tally).add(await closed_loop(impacts, 1, calls=len(roots)))
            started.await_query_process()
        note = f"{size.affected:,} assets among {edges:,} edges; slowest {again.milliseconds(100):.0f} ms"
        findings.figure(
            "median", again.milliseconds(50), f"{note}; first visit {first.milliseconds(50):.0f} ms"
        )
        walked = findings.keep(Tally(f"{impacts.name}, beside decisions", IMPACTS_PER_SECOND / size.pace**2))
        await bench.at_half_rates(started.doors, partial(bench.beside, impacts, walked), control=True)
        findings.figure("loaded_median", walked.milliseconds(50), f"{walked.rate:g} a second")


def _impacts(endpoint: Endpoint, roots: list[str], affected: int) -> Traffic:
    def check(position: int, body: bytes) -> bool:
        reply = parsed(GetImpactResponse, body)
        if reply.truncated or len(reply.affected) != affected:
            return False
        last = reply.affected[-1]
        return bool(last.owner) and (last.path[0], last.path[-1]) == (roots[position], last.name)

    requests = [GetImpactRequest(name=name, principal=principal_of(READS_ALL)) for name in roots]
    return unary("GetImpact", endpoint, "/metagate.v1.LineageService/GetImpact", requests, check, timeout=30)
