"""Counting decisions and handing them to the audit."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from metagate.audit.log import DecisionLog
from metagate.audit.records import ALLOWED, DENIED, ERROR, OUTCOMES, Record
from metagate.catalog.caller import Caller
from metagate.catalog.lens import Hidden
from metagate.model import limits
from metagate.model.errors import MetagateError, PermissionDenied
from metagate.policy.decisions import Verdict
from metagate.policy.question import Question, Subject

MOST_USED_NAMES = 5_000

_NONE: dict[str, str] = {}
_is_flat = re.compile(r"[^<(]*|(?:(?:var)?char|decimal|time(?:stamp)?(?:tz)?)\(\d+(?:, ?\d+)?\)").fullmatch
_EXPLAIN = "Explain"
_MOST_FLAT_TYPES, _FLAT_TYPE_LENGTH = 10_000, 100


class Recorder:
    def __init__(self, log: DecisionLog) -> None:
        self.counts = dict.fromkeys(OUTCOMES, 0)
        self.unenforced = 0
        """How many decisions shadow mode made a difference to."""
        self.uses: dict[str, int] = {}
        """Allowed reads by name, as it was asked. Whoever saves them puts an empty one in its place."""
        self._log = log
        self._flat_types: set[str] = set()

    def decided(
        self,
        caller: Caller,
        question: Question,
        resource: str,
        verdict: Verdict,
        revision: int,
        *,
        shadow: bool = False,
        reason: str = "",
    ) -> None:
        subject, types = question.subject, question.column_types
        outcome = ALLOWED if verdict.allowed else DENIED
        self.counts[outcome] += 1
        if verdict.allowed and question.action == "select" and caller.method != _EXPLAIN:
            uses = self.uses
            if resource in uses:
                uses[resource] += 1
            elif len(uses) < MOST_USED_NAMES:
                uses[resource] = 1
        record = Record(
            time.time(),
            caller.identity.name,
            caller.method,
            caller.request_id,
            question.action,
            resource,
            outcome,
            revision,
            subject.user,
            subject.groups,
            subject.attributes,
            question.columns,
            _NONE if self._flat_types.issuperset(types.values()) else self._nested(types),
            verdict.denied_columns,
            {column: kind for column, kind, _ in verdict.masks} if verdict.masks else _NONE,
            verdict.row_filter,
            verdict.rule_ids,
        )
        if shadow or reason:
            record.shadow, record.reason = shadow, reason
            self.unenforced += record.unenforced
        self._log.record(record)

    def checked(
        self,
        caller: Caller,
        subject: Subject | None,
        action: str,
        resource: str,
        allowed: bool,
        revision: int,
    ) -> None:
        """A decision on a name as a whole. An administrator who acts as such gets none."""
        if subject:
            self.decided(
                caller, Question(subject, action, ()), resource, Verdict(allowed, (), (), "", ()), revision
            )

    def failed(
        self, caller: Caller, user: str, action: str, resource: str, error: MetagateError, revision: int
    ) -> None:
        """The texts are the caller's own, and may be past every limit."""
        self.counts[ERROR] += 1
        action, resource, user = (text[: limits.NAME_LENGTH] for text in (action, resource, user))
        names = caller.identity.name, caller.method, caller.request_id
        self._log.record(
            Record(time.time(), *names, action, resource, ERROR, revision, user, error=error.code)
        )

    @contextmanager
    def describing(self, caller: Caller, subject: Subject | None, name: str, revision: int) -> Iterator[None]:
        """Record how the block's read of a name ends: allowed, hidden or failed."""
        try:
            yield
        except MetagateError as error:
            if isinstance(error, Hidden):
                self.checked(caller, subject, "describe", name, False, revision)
            elif subject:
                self.failed(caller, subject.user, "describe", name, error, revision)
            raise
        self.checked(caller, subject, "describe", name, True, revision)

    def refused(self, caller: Caller, request: object, revision: int) -> None:
        """A call that its caller had no right to make. `request` is None if it was not even read."""
        user = getattr(getattr(request, "principal", None), "user", "")
        self.failed(caller, user, "", getattr(request, "name", ""), PermissionDenied(), revision)

    def _nested(self, types: Mapping[str, str]) -> dict[str, str]:
        """The types that may have fields inside. The others are few, and are remembered."""
        nested = {}
        for name, text in types.items():
            if text in self._flat_types:
                continue
            if not _is_flat(text):
                nested[name] = text
            elif len(text) <= _FLAT_TYPE_LENGTH and len(self._flat_types) < _MOST_FLAT_TYPES:
                self._flat_types.add(text)
        return nested
