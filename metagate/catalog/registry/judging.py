"""Putting a schema before the gate."""

from collections.abc import Sequence

from metagate.catalog.gate.judging import add_consumers
from metagate.catalog.gate.overrides import honour
from metagate.catalog.registry.configuring import compatibility_of
from metagate.catalog.registry.faults import no_version
from metagate.catalog.registry.naming import LATEST
from metagate.catalog.registry.parsing import check_proposal, parsed, pinned
from metagate.catalog.registry.schemas import Schema, live, pick, read_schema, text_of
from metagate.catalog.registry.visit import Visit
from metagate.compatibility.modes import Mode
from metagate.compatibility.proposals import assess
from metagate.compatibility.verdicts import COMPATIBLE, OVERRIDDEN
from metagate.store import registry
from metagate.store.registry import VersionRow
from metagate.store.view import View
from metagate.v1.verdict_pb2 import Baseline, ChangeVerdict, SchemaText


def passes(verdict: ChangeVerdict) -> bool:
    """What could not be judged does not."""
    return verdict.outcome in (COMPATIBLE, OVERRIDDEN)


def baseline_of(view: View, name: str, mode: Mode, versions: Sequence[VersionRow]) -> Baseline:
    """Blocks."""
    counted = versions if mode.transitive else versions[-1:]
    texts = [text_of(view, read_schema(view, one.id), one.number) for one in counted]
    return Baseline(name=name, mode=mode.value, versions=texts)


def conclude(view: View, visit: Visit, verdict: ChangeVerdict) -> ChangeVerdict:
    """Blocks."""
    add_consumers(view, visit.serving, visit.authority.picture, visit.authority.subject, verdict)
    honour(view, verdict)
    return verdict


async def judge(visit: Visit, baseline: Baseline, proposal: SchemaText) -> ChangeVerdict:
    verdict = await visit.think(lambda: assess(baseline, proposal))
    return await visit.read(lambda view: conclude(view, visit, verdict))


async def check(visit: Visit, subject: str, proposal: Schema, number: int | None) -> ChangeVerdict:
    """Against one version or, for None, those that a registration would be. A hidden subject has none."""
    check_proposal(proposal)

    def gather(view: View) -> tuple[Baseline, SchemaText]:
        every = registry.versions_of(view, subject)
        versions = live(every) if visit.opens(view, subject, every) else []
        if number is not None:
            if not (found := pick(versions, number)) and number != LATEST:
                raise no_version(number)
            versions = [found] if found else []
        mode = compatibility_of(view, visit.names, subject)
        text = text_of(view, pinned(view, visit, proposal))
        return baseline_of(view, visit.asset(subject), mode, versions), text

    baseline, text = await visit.read(gather)
    await visit.think(lambda: parsed(proposal, text))
    return await judge(visit, baseline, text) if baseline.versions else ChangeVerdict(outcome=COMPATIBLE)
