"""Letting a rejected change through on purpose. Everything here blocks."""

import time

from metagate.catalog.events.notices import announce
from metagate.catalog.events.records import CHANGE_OVERRIDDEN
from metagate.catalog.state.entries import OVERRIDES, Override, keys_at, text_of
from metagate.catalog.state.pictures import Picture
from metagate.compatibility.verdicts import COMPATIBLE, OVERRIDDEN, field_of
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, fold
from metagate.policy.facts import Facts
from metagate.policy.question import Subject
from metagate.policy.visibility import permits
from metagate.store.records import digest
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.events_pb2 import Event
from metagate.v1.verdict_pb2 import ChangeVerdict

LIFETIME_SECONDS = 3_600

_MOST_CONSUMERS = 100


def may_override(picture: Picture, subject: Subject | None, path: Path, dropped: bool) -> bool:
    """The owner is the one that policy knows, since any lineage event can declare one."""
    return (
        subject is None
        or permits(picture.index, subject, "drop" if dropped else "alter", path, time.time())
        or Facts(picture.index, path).owner in subject.names
    )


def read_reason(text: str) -> str:
    limits.require_within("characters in an override's reason", len(text), limits.FACT_LENGTH)
    if not any(map(str.isalnum, text)):
        raise InvalidArgument("an override needs a reason, in words that the consumers' owners will read")
    return text.strip()


def record_override(transaction: Transaction, verdict: ChangeVerdict, reason: str) -> None:
    """Into the audit of writes, with an event. The caller has checked the right to it."""
    reason, now = read_reason(reason), time.time()
    override = Override(
        name=verdict.name,
        reason=reason,
        mode=verdict.mode,
        until=now + LIFETIME_SECONDS,
        dropped=verdict.dropped,
        changes=tuple(_changes(verdict)),
        violations=tuple(_violations(verdict)),
        consumers=tuple(consumer.name for consumer in verdict.consumers[:_MOST_CONSUMERS]),
    )
    text, start = text_of(override), keys_at(verdict.name)
    # The log keeps those that have run out.
    ended = [entry.key for entry, old in OVERRIDES.under(transaction, start) if old.until <= now]
    transaction.put(OVERRIDES.name, {**dict.fromkeys(ended), start + digest(text): text})
    what = "the drop of" if verdict.dropped else "a change to"
    summary = f"The gate was overridden for {what} {verdict.name}, in mode {verdict.mode}: {reason}"
    announce(
        transaction,
        [Event(type=CHANGE_OVERRIDDEN, name=verdict.name, summary=summary, changes=verdict.changes)],
    )


def standing(view: View, name: str) -> list[Override]:
    """Those for a canonical name that have not run out."""
    now = time.time()
    return [one for _, one in OVERRIDES.under(view, keys_at(name)) if one.name == name and one.until > now]


def honour(view: View, verdict: ChangeVerdict) -> None:
    """Let a concluded verdict through if its change was overridden.

    A part of that change passes too, since an engine may make it in several steps.
    """
    if verdict.outcome == COMPATIBLE:
        return
    changes, violations = set(_changes(verdict)), set(_violations(verdict))
    for one in standing(view, verdict.name):
        if (
            one.dropped == verdict.dropped
            and changes <= set(one.changes)
            and violations <= set(one.violations)
        ):
            verdict.outcome = OVERRIDDEN
            verdict.warnings.append("An override that was given within the last hour lets this pass.")
            return


def _changes(verdict: ChangeVerdict) -> list[tuple[str, str, str, str]]:
    """Positions differ from step to step, and a move that does harm is among the violations."""
    return [
        (change.kind, fold(field_of(change)), change.before, change.after)
        for change in verdict.changes
        if change.kind != "moved"
    ]


def _violations(verdict: ChangeVerdict) -> list[tuple[str, str]]:
    return sorted({(fold(violation.field), violation.rule) for violation in verdict.violations})
