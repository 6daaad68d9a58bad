"""The server's own verdict on a check that was made offline."""

from contextlib import suppress

from metagate.catalog.caller import Caller
from metagate.catalog.gate.baselines import baseline_of
from metagate.catalog.gate.checking import Gate
from metagate.catalog.gate.judging import add_consumers
from metagate.catalog.gate.narrowing import narrowed
from metagate.catalog.gate.present import present_baseline
from metagate.catalog.gate.threads import aside, with_view
from metagate.catalog.lens import Lens
from metagate.catalog.serving import Serving
from metagate.compatibility.proposals import assess, unjudged
from metagate.compatibility.verdicts import UNJUDGED, field_of
from metagate.model.errors import InvalidArgument, NotFound, ResourceExhausted
from metagate.model.names import Path, fold, format_name
from metagate.policy.question import Subject
from metagate.v1.gate_pb2 import CheckChangeRequest
from metagate.v1.model_pb2 import SchemaChange
from metagate.v1.verdict_pb2 import Baseline, ChangeVerdict

_MADE = "The change has been made since, so it was compared with what the snapshot had."


async def judge_again(
    serving: Serving,
    subject: Subject | None,
    caller: Caller,
    path: Path,
    proposal: CheckChangeRequest,
    earlier: Baseline,
) -> ChangeVerdict:
    """`proposal` has no override. Raises `Unavailable` while its source is down: it can wait for that."""
    with suppress(NotFound, InvalidArgument, ResourceExhausted):
        present = await present_baseline(serving, subject, path, caller.deadline)
        if made := await _as_made(serving, subject, path, proposal, earlier, present):
            return made
    try:
        return (await Gate(serving).check_change(proposal, caller)).verdict
    except (NotFound, InvalidArgument, ResourceExhausted) as error:
        problem = unjudged(str(error), "Look at what was deployed, and check it again.")
        return ChangeVerdict(
            name=format_name(path), outcome=UNJUDGED, dropped=proposal.drop, violations=[problem]
        )


async def _as_made(
    serving: Serving,
    subject: Subject | None,
    path: Path,
    proposal: CheckChangeRequest,
    earlier: Baseline,
    present: Baseline | None,
) -> ChangeVerdict | None:
    """A change that has shipped would be compared with itself. It gets today's mode and consumers instead."""
    if not (earlier.shapes or earlier.versions):
        return None
    if present is None:
        present = await serving.writer.read(lambda view: baseline_of(view, path, None))
    before = Baseline(
        name=present.name,
        mode=present.mode,
        shapes=earlier.shapes,
        versions=earlier.versions,
        partial=earlier.partial,
    )
    picture = serving.state.picture

    def compare() -> ChangeVerdict | None:
        # The record is the caller's word, and must not be a way to ask about a hidden column.
        seen = narrowed(before, Lens(picture, subject))
        verdict = assess(seen, None if proposal.drop else proposal.schema, proposal.dialect)
        now = present.versions[-1] if present.versions else present.shapes[-1] if present.shapes else None
        if now is None or verdict.dropped:
            return verdict if now is None and verdict.dropped else None
        done = {_essence(one) for one in assess(seen, now).changes}
        wanted = {_essence(one) for one in verdict.changes if one.kind != "moved"}
        same_text = bool(present.versions) and present.versions[-1].text == proposal.schema.text
        return verdict if same_text or (wanted and wanted <= done) else None

    if verdict := await aside(compare):
        await with_view(serving, lambda view: add_consumers(view, serving, picture, subject, verdict))
        verdict.warnings.append(_MADE)
    return verdict


def _essence(change: SchemaChange) -> tuple[str, str]:
    """Without the types, which a source may spell in its own way."""
    return change.kind, fold(field_of(change))
