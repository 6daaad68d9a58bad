"""What one event says. Only its names and its time must be right."""

import hashlib
from collections.abc import Callable

import msgspec
from msgspec import Struct

from metagate.lineage.event_json import Word, decode, read_time
from metagate.lineage.memo import Memo
from metagate.lineage.openlineage.contents import (
    EMPTY,
    Content,
    Entity,
    dataset_content,
    input_named,
    job_content,
    job_ref,
)
from metagate.lineage.openlineage.facets import Facets, Named
from metagate.lineage.openlineage.quality import assertions_in, with_statistics
from metagate.lineage.runs import Outcome, Run
from metagate.lineage.signals import NO_JOB, Signal, Step, believed
from metagate.lineage.statements import Ref
from metagate.model.errors import InvalidArgument

_REMEMBERED_BYTES = 48 << 20
_OUTCOMES = {
    "": Outcome.SUCCEEDED,
    "COMPLETE": Outcome.SUCCEEDED,
    "FAIL": Outcome.FAILED,
    "ABORT": Outcome.FAILED,
}
_STEPS = {"START": Step.START, "COMPLETE": Step.COMPLETE, "FAIL": Step.FAIL, "ABORT": Step.FAIL}
_SOURCE = "openlineage"


class _Run(Struct, rename="camel", gc=False):
    run_id: Word | None = None


class _Head(Struct, gc=False):
    job: Named | None = None
    dataset: Named | None = None


class _Event(Struct, rename="camel", gc=False):
    event_time: str | None = None
    event_type: str | None = None
    run: _Run | None = None
    job: Entity | None = None
    dataset: Entity | None = None
    inputs: list[Entity] | None = None
    outputs: list[Entity] | None = None


_HEAD, _EVENT = msgspec.json.Decoder(_Head), msgspec.json.Decoder(_Event)
_contents = Memo[Content](_REMEMBERED_BYTES)
_NO_SUBJECT = "it has neither a job nor a dataset"


def job_of(data: bytes) -> Ref | None:
    """None for a dataset event. Raises `InvalidArgument` for what is no event at all. It is quick."""
    head = decode(_HEAD, data)
    if head.job:
        return job_ref(head.job)
    if not head.dataset:
        raise InvalidArgument(_NO_SUBJECT)
    return None


def read_event(data: bytes, accepted: float, tell: Callable[[Signal], None] = lambda _: None) -> Run:
    """`tell` gets what it says of the data itself, if anything. Raises `InvalidArgument`."""
    event = decode(_EVENT, data)
    time = read_time("eventTime", event.event_time) if event.event_time else accepted
    if event.job:
        return _of_job(event, event.job, time, accepted, tell)
    if not event.dataset:
        raise InvalidArgument(_NO_SUBJECT)
    said, checked = dataset_content(event.dataset)
    if checked:
        moment = believed(time if event.event_time else None, accepted)
        tell(Signal(_SOURCE, NO_JOB, repr(time), Step.OTHER, *moment, (), checked))
    return Run(repr(time), time, accepted, Outcome.SUCCEEDED, said)


def _of_job(event: _Event, job: Entity, time: float, accepted: float, tell: Callable[[Signal], None]) -> Run:
    inputs, outputs = event.inputs or [], event.outputs or []
    # Most runs say what the last one said, but for these.
    of_inputs, of_outputs = _take_run_facets(inputs), _take_run_facets(outputs)
    parts = job, inputs, outputs
    if not (content := _contents.get(key := hashlib.sha256(msgspec.json.encode(parts)).digest())):
        content = job_content(*parts)
        _contents.put(key, content, content.size)
    run = event.run and event.run.run_id
    kind = (event.event_type or "").upper() if run else ""
    outcome = _OUTCOMES.get(kind, Outcome.OPEN)
    written, checked = content.outputs, content.checked
    if of_outputs:
        written = tuple(
            with_statistics(one, of_outputs[at]) if at in of_outputs else one
            for at, one in enumerate(written)
        )
        checked += tuple(
            (written[at], some) for at, own in of_outputs.items() if (some := assertions_in(own))
        )
    for at, own in of_inputs.items():
        if some := assertions_in(own):
            checked += ((input_named(inputs[at]), some),)
    if run or checked:
        moment, is_guessed = believed(time if event.event_time else None, accepted)
        step = _STEPS.get(kind, Step.OTHER)
        tell(
            Signal(
                _SOURCE,
                content.job,
                run or repr(time),
                step,
                moment,
                is_guessed,
                written if run else (),
                checked,
            )
        )
    # A stream never completes, so its new run must count from the start.
    if outcome is Outcome.OPEN and content.is_endless:
        outcome = Outcome.SUCCEEDED
    return Run(run or repr(time), time, accepted, outcome, content.said, content.guessed)


def _take_run_facets(entities: list[Entity]) -> dict[int, Facets]:
    """By place, for those that have any. The entities lose them."""
    taken = {}
    for at, one in enumerate(entities):
        if one.input_facets is not EMPTY or one.output_facets is not EMPTY:
            if len(raw := max(one.input_facets, one.output_facets, key=len)) > len(b"null"):
                taken[at] = Facets(raw)
            one.input_facets = one.output_facets = EMPTY
    return taken
