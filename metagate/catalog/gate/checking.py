"""The gate's calls."""

from metagate.catalog.caller import Caller
from metagate.catalog.gate.baselines import baseline_of
from metagate.catalog.gate.judging import add_consumers
from metagate.catalog.gate.overrides import may_override, read_reason, record_override
from metagate.catalog.gate.present import SourceDown, exists, present_baseline
from metagate.catalog.gate.threads import aside, with_view
from metagate.catalog.requests import path_of
from metagate.catalog.serving import Serving
from metagate.compatibility.proposals import SQL, assess, require_sound, unjudged
from metagate.compatibility.verdicts import COMPATIBLE, OVERRIDDEN, conclude
from metagate.model.errors import InvalidArgument, NotFound, PermissionDenied
from metagate.model.names import Path, parse_name
from metagate.policy.question import Subject
from metagate.store.transaction import Transaction
from metagate.v1 import gate_pb2 as api
from metagate.v1.verdict_pb2 import Baseline, ChangeVerdict

_NEW = "It does not exist yet, so there was nothing to compare with."


class Gate:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def check_change(self, request: api.CheckChangeRequest, caller: Caller) -> api.CheckChangeResponse:
        serving = self._serving
        subject = serving.principals.optional(request, caller)
        path = serving.names.canonical(path_of(request.name, "name"))
        _require_one_proposal(request)
        reason = read_reason(request.override_reason) if request.override_reason else ""
        revision = (await serving.state.at_least(0, caller.deadline)).position.revision
        try:
            with serving.recorder.describing(caller, subject, request.name, revision):
                verdict = await self._verdict(request, subject, path, caller.deadline)
        except NotFound:
            hint = "" if request.drop or request.allow_new else "; if it is new, say so with --allow-new"
            raise NotFound(f"{request.name} was not found{hint}") from None
        # Trino does not say what an ALTER changes, so even a compatible one has to be announced to its door.
        if not reason or (verdict.outcome == COMPATIBLE and not _alters(verdict)):
            return api.CheckChangeResponse(verdict=verdict)
        revision = await self._override(request, caller, verdict, reason)
        return api.CheckChangeResponse(verdict=verdict, revision=revision)

    async def _verdict(
        self, request: api.CheckChangeRequest, subject: Subject | None, path: Path, deadline: float | None
    ) -> ChangeVerdict:
        serving = self._serving
        try:
            baseline = await present_baseline(serving, subject, path, deadline)
        except SourceDown as error:
            blank = await self._blank(path)
            fix = "Check again once the source answers; `metagate mounts` shows how it is."
            verdict = ChangeVerdict(name=blank.name, mode=blank.mode, dropped=request.drop)
            verdict.violations.append(unjudged(str(error), fix))
            conclude(verdict, [])
            return verdict
        if baseline is None:
            return await self._new(request, subject, path, deadline)
        proposal = None if request.drop else request.schema
        verdict = await aside(lambda: assess(baseline, proposal, request.dialect))
        picture = serving.state.picture
        await with_view(serving, lambda view: add_consumers(view, serving, picture, subject, verdict))
        return verdict

    async def _new(
        self, request: api.CheckChangeRequest, subject: Subject | None, path: Path, deadline: float | None
    ) -> ChangeVerdict:
        """A misspelt name must not pass. A `CREATE` spells the last part itself, and the rest must exist."""
        if request.drop:
            raise NotFound
        if not request.allow_new and not (
            request.schema.format == SQL
            and path[1:]
            and await exists(self._serving, subject, path[:-1], deadline)
        ):
            raise NotFound
        blank = await self._blank(path)
        creates = "create" in request.schema.text.lower()
        try:
            verdict = await aside(lambda: assess(blank, request.schema, request.dialect))
        except InvalidArgument:
            if request.allow_new or creates:
                raise
            raise NotFound from None
        if not request.allow_new and (verdict.dropped or not creates):
            raise NotFound
        verdict.warnings.append(_NEW)
        conclude(verdict, [])
        return verdict

    async def _blank(self, path: Path) -> Baseline:
        return await self._serving.writer.read(lambda view: baseline_of(view, path, None))

    async def _override(
        self, request: api.CheckChangeRequest, caller: Caller, verdict: ChangeVerdict, reason: str
    ) -> int:
        serving, path = self._serving, parse_name(verdict.name)
        authority = await serving.writer.authority(request, caller)
        action, allowed = "drop" if verdict.dropped else "alter", True

        def write(transaction: Transaction) -> None:
            if not may_override(authority.picture, authority.subject, path, verdict.dropped):
                raise PermissionDenied(f"an override needs {action} on {verdict.name}, or to be its owner")
            record_override(transaction, verdict, reason)

        try:
            revision = await serving.writer.write(request, authority, "override", verdict.name, write)
        except PermissionDenied:
            allowed = False
            raise
        finally:
            position = authority.picture.position
            serving.recorder.checked(
                caller, authority.subject, action, verdict.name, allowed, position.revision
            )
        if verdict.outcome != COMPATIBLE:
            verdict.outcome = OVERRIDDEN
        verdict.warnings.append(f"The override is audited as revision {revision}, with the reason: {reason}")
        verdict.warnings.append("Metagate's guarded doors let this very change pass for the next hour.")
        return revision


def _alters(verdict: ChangeVerdict) -> bool:
    return any(change.kind != "added" or change.field for change in verdict.changes)


def _require_one_proposal(request: api.CheckChangeRequest) -> None:
    if request.drop == request.HasField("schema"):
        raise InvalidArgument("a proposal has either a schema or drop")
    if not request.drop:
        require_sound(request.schema)
