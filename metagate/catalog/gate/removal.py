"""Keeping assets that something reads from being deleted. Everything here blocks."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from metagate.catalog.gate.consumers import readers
from metagate.catalog.gate.modes import mode_of
from metagate.catalog.gate.overrides import honour, may_override, read_reason, record_override
from metagate.catalog.serving import Serving
from metagate.catalog.state.pictures import Picture
from metagate.compatibility.messages import as_error
from metagate.compatibility.quoting import clipped, visible
from metagate.compatibility.verdicts import REJECTED, WHOLE, conclude
from metagate.model.errors import FailedPrecondition, PermissionDenied
from metagate.model.names import parse_name
from metagate.policy.question import Subject
from metagate.store.graph import edges_from
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.verdict_pb2 import ChangeVerdict

_MOST_TOLD = 3
_NAME_BYTES = 200


def guard_removal(
    transaction: Transaction,
    serving: Serving,
    picture: Picture,
    subject: Subject | None,
    names: Sequence[str],
    override_reason: str,
    leaving: Collection[str] = (),
) -> list[str]:
    """For names whose last registration is taken back, after the call's other effects. Gives warnings.

    `leaving` has the names that the same deploy takes back in its next calls.
    """
    # A mounted asset stays, and loses only what was added to it.
    gone = [name for name in names if parse_name(name)[0] not in serving.names.cases]
    reason, warnings = override_reason and read_reason(override_reason), []
    verdicts = judge_drops(transaction, serving, picture, subject, gone, leaving)
    for verdict in verdicts:
        if verdict.outcome != REJECTED:
            warnings += [f"{verdict.name}: {warning}" for warning in verdict.warnings]
        elif not reason:
            others = islice((one.name for one in verdicts if one.outcome == REJECTED), _MOST_TOLD + 1)
            raise FailedPrecondition(
                f"{as_error(verdict)}{_also(list(others))} Nothing was changed. If this is agreed with the "
                'owners, give a reason: metagate register --override "REASON", or override_reason.'
            )
        elif not may_override(picture, subject, parse_name(verdict.name), dropped=True):
            raise PermissionDenied(f"overriding needs drop on {verdict.name}")
        else:
            record_override(transaction, verdict, reason)
            warnings.append(f"{verdict.name} had consumers, and was removed by an override")
    return warnings


def judge_drops(
    view: View,
    serving: Serving,
    picture: Picture,
    subject: Subject | None,
    names: Sequence[str],
    leaving: Collection[str] = (),
) -> Iterator[ChangeVerdict]:
    """For those of the canonical names that anything reads. What goes with them is no consumer."""
    going = {*names, *leaving}
    read = {edge.source for edge in edges_from(view, map(id_of, names))}
    for name in sorted(name for name in names if id_of(name) in read):
        verdict = ChangeVerdict(name=name, mode=mode_of(view, parse_name(name)), dropped=True)
        found = readers(view, serving, picture, subject, name, [WHOLE])
        staying = [consumer for consumer in found.consumers if consumer.name not in going]
        verdict.truncated = found.truncated
        # Past the limit there may be any.
        conclude(verdict, staying, found.hidden or [WHOLE] * (found.truncated and not staying))
        honour(view, verdict)
        yield verdict


def _also(names: Sequence[str]) -> str:
    told = ", ".join(clipped(visible(name), _NAME_BYTES) for name in names[:_MOST_TOLD])
    return f" These have consumers too: {told}{', and more' * (len(names) > _MOST_TOLD)}." if names else ""
