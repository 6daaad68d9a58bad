"""Scoring the catalog, from all of its assets or from a fair sample. Everything here blocks."""

import time
from collections.abc import Iterator, Sequence

from metagate.catalog.lineage.sight import Sight
from metagate.catalog.queries.ground import Ground
from metagate.catalog.side_work import Pace
from metagate.catalog.trust.faults import COVERAGE, Finding, Inspector, rows_within
from metagate.catalog.trust.settings import Thresholds
from metagate.catalog.trust.terrain import Terrain
from metagate.model.names import parse_name
from metagate.policy.question import Subject
from metagate.store import census
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1 import trust_pb2 as api

MOST_ASSETS = 10_000
"""With so many, a share is right to within a point in a hundred, 19 times in 20."""
PATIENCE_SECONDS = 5.0

_IDS_AT_ONCE = 20_000
_ASSETS_AT_ONCE = 200


def ask_health(
    name: str, examples: int, terrain: Terrain, subject: Subject | None, ground: Ground
) -> api.GetHealthResponse:
    """A query."""
    sight = Sight(ground.picture, ground.layout, terrain.selections, subject)
    with ground.store.view() as view:
        reply = score(view, terrain, sight, name, examples, time.monotonic() + PATIENCE_SECONDS)
    if sight.waits_for_tags():
        reply.warnings.append("a mount is left out until its tags have been imported")
    for mount, watch in terrain.mounts.items():
        if not watch.is_crawled and parse_name(name)[:1] in ((), (mount,)) and sight.lens.lists((mount,)):
            reply.warnings.append(
                f'mount "{mount}" is not crawled, so only what deploys and lineage name counts'
            )
    return reply


def score(
    view: View, terrain: Terrain, sight: Sight, name: str, examples: int, deadline: float
) -> api.GetHealthResponse:
    """Of the canonical `name` and all below it. `deadline` is by the monotonic clock."""
    inspector, reply = Inspector(view, terrain, sight, Pace(), time.time()), api.GetHealthResponse(name=name)
    findings: list[Finding] = []
    for place, ids in enumerate(_portions(view, name)):
        if place and (len(findings) >= MOST_ASSETS or time.monotonic() > deadline):
            reply.sampled = True
            break
        findings += inspector.inspect(rows_within(view, ids, name))
    findings.sort()
    reply.assets = len(findings)
    for measure in Thresholds.model_fields:
        reply.scores.append(
            _score(measure, getattr(terrain.settings.thresholds, measure), findings, examples)
        )
    reply.healthy = not any(one.breached for one in reply.scores)
    return reply


def excess(one: api.HealthScore) -> float:
    """How far a score that has a share and a threshold is past that. Negative while it is within it."""
    return one.threshold - one.share if one.name == COVERAGE else one.share - one.threshold


def _portions(view: View, name: str) -> Iterator[Sequence[int]]:
    ids, own = [-1], [id_of(name)] if name else []
    while True:
        ids = census.ids_after(view, f"{name}." if name else "", ids[-1], _IDS_AT_ONCE)
        # Below a very long name, the ids may include its own.
        some, own = list(dict.fromkeys(own + ids)), []
        yield from (some[start : start + _ASSETS_AT_ONCE] for start in range(0, len(some), _ASSETS_AT_ONCE))
        if len(ids) < _IDS_AT_ONCE:
            return


def _score(
    measure: str, threshold: float | None, findings: Sequence[Finding], examples: int
) -> api.HealthScore:
    total = sum(measure in one.faults for one in findings)
    faulty = [one for one in findings if one.faults.get(measure)]
    count = total - len(faulty) if measure == COVERAGE else len(faulty)
    result = api.HealthScore(
        name=measure, count=count, total=total, share=count / total if total else None, threshold=threshold
    )
    result.breached = bool(total) and threshold is not None and excess(result) > 0
    for one in faulty[:examples]:
        result.examples.add(name=one.name, owner=one.owner, reason=one.faults[measure])
    return result
