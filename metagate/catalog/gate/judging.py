"""A whole verdict: the comparison, and then the consumers."""

import time

from metagate.catalog.gate.baselines import baseline_of
from metagate.catalog.gate.consumers import readers
from metagate.catalog.gate.narrowing import hidden_columns, narrowed, without
from metagate.catalog.gate.overrides import honour
from metagate.catalog.gate.threads import with_view
from metagate.catalog.lens import Lens
from metagate.catalog.serving import Serving
from metagate.catalog.state.pictures import Picture
from metagate.compatibility.proposals import assess
from metagate.compatibility.verdicts import conclude, fields_at_stake, object_to
from metagate.model.errors import DeadlineExceeded
from metagate.model.names import Path, parse_name
from metagate.policy.question import Subject
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import Baseline, ChangeVerdict, SchemaText, Violation


def add_consumers(
    view: View, serving: Serving, picture: Picture, subject: Subject | None, verdict: ChangeVerdict
) -> None:
    """Walk the graph, and conclude. It blocks."""
    found = readers(view, serving, picture, subject, verdict.name, fields_at_stake(verdict))
    verdict.truncated |= found.truncated
    conclude(verdict, found.consumers, found.hidden)


async def judge(
    serving: Serving,
    subject: Subject | None,
    path: Path,
    proposal: SchemaText | Asset | None,
    current: Asset | None,
    deadline: float | None,
) -> ChangeVerdict:
    """For a door that has read `current` itself, whole. A change that was overridden is given as such."""
    picture = await serving.state.at_least(0, deadline)
    lens, path = Lens(picture, subject), serving.names.canonical(path)

    def work(view: View) -> ChangeVerdict:
        if deadline is not None and time.monotonic() > deadline:
            raise DeadlineExceeded("the gate was too busy to judge the change in time")
        baseline, blind = baseline_of(view, path, None if proposal is None else current), False
        if isinstance(proposal, Asset):
            verdict, blind = assess_shape(baseline, proposal, lens)
        else:
            verdict = assess(narrowed(baseline, lens), proposal)
        add_consumers(view, serving, picture, subject, verdict)
        # No override says which hidden columns it was for.
        if not blind:
            honour(view, verdict)
        return verdict

    return await with_view(serving, work)


def assess_shape(baseline: Baseline, proposal: Asset, lens: Lens) -> tuple[ChangeVerdict, bool]:
    """With whether the change breaks or removes what is hidden."""
    whole = assess(baseline, proposal)
    if not (hidden := hidden_columns(lens, parse_name(baseline.name), baseline.shapes)):
        return whole, False
    shapes = [without(shape, hidden) for shape in baseline.shapes]
    verdict = assess(
        Baseline(name=baseline.name, mode=baseline.mode, shapes=shapes), without(proposal, hidden)
    )
    told = {(one.field, one.rule) for one in verdict.violations}
    blind = any((one.field, one.rule) not in told for one in whole.violations) or any(
        change.column in hidden and change.kind == "removed" for change in whole.changes
    )
    if blind:
        cause = "It has columns that you may not see, and this would change them."
        object_to(verdict, Violation(cause=cause, fix="Have someone who sees them all make the change."))
    return verdict, blind
