"""Taking in the checks that were made while Metagate was down."""

import json
import re
import zlib

from google.protobuf.json_format import MessageToDict

from metagate.catalog.caller import Caller
from metagate.catalog.events.notices import announce
from metagate.catalog.events.records import CHECK_RECONCILED
from metagate.catalog.gate.overrides import may_override, read_reason
from metagate.catalog.gate.threads import aside, with_view
from metagate.catalog.governance.authority import Authority
from metagate.catalog.lens import Lens
from metagate.catalog.offline.rejudging import judge_again
from metagate.catalog.offline.showing import Showing, author_of
from metagate.catalog.offline.verdicts import shortened
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.requests import path_of
from metagate.catalog.serving import Serving
from metagate.compatibility.modes import read_mode
from metagate.compatibility.verdicts import COMPATIBLE, OVERRIDDEN, REJECTED, UNJUDGED
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, InvalidArgument
from metagate.model.names import parse_name
from metagate.store import offline_checks
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import snapshot_pb2 as api
from metagate.v1.events_pb2 import Event
from metagate.v1.gate_pb2 import CheckChangeRequest

MOST_RECORDS = 100
MAX_PAGE = 100

_ID = re.compile(r"[0-9A-Za-z-]{16,64}")
_OUTCOMES = (COMPATIBLE, REJECTED, OVERRIDDEN, UNJUDGED)
_LAST_SECOND = 253_402_300_799


class Reconciliation:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def reconcile_checks(
        self, request: api.ReconcileChecksRequest, caller: Caller
    ) -> api.ReconcileChecksResponse:
        serving = self._serving
        limits.require_within("records", len(request.records), MOST_RECORDS)
        if serving.store_is_temporary:
            raise FailedPrecondition(
                'this server has only a temporary store; set "store" in its configuration'
            )
        authority = await serving.writer.authority(request, caller)
        checks = await aside(lambda: [_begun(record) for record in request.records])
        reply = api.ReconcileChecksResponse()
        for record, check in zip(request.records, checks, strict=True):
            reply.checks.append(await self._reconcile(request, authority, record, check))
        return reply

    async def list_offline_checks(
        self, request: api.ListOfflineChecksRequest, caller: Caller
    ) -> api.ListOfflineChecksResponse:
        serving, size, path = self._serving, page_size(request.page_size, MAX_PAGE), parse_name(request.name)
        path = serving.names.canonical(path) if path else path
        showing = Showing(serving, await serving.writer.authority(request, caller))
        # An id, since a place in the store would count the checks that are hidden.
        last = read_token(request.page_token, path)

        def read(view: View) -> api.ListOfflineChecksResponse:
            found = offline_checks.find(view, last) if _ID.fullmatch(last) else None
            if last and not found:
                return api.ListOfflineChecksResponse()
            checks = showing.latest(view, path, found[0].sequence if found else None, size + 1)
            token = write_token(checks[size - 1].id, path) if len(checks) > size else ""
            return api.ListOfflineChecksResponse(checks=checks[:size], next_page_token=token)

        return await with_view(serving, read)

    async def _reconcile(
        self,
        request: api.ReconcileChecksRequest,
        authority: Authority,
        record: api.CheckRecord,
        check: api.OfflineCheck,
    ) -> api.OfflineCheck:
        serving, subject, showing = self._serving, authority.subject, Showing(self._serving, authority)
        earlier = await serving.writer.read(lambda view: showing.find(view, record.id))
        if earlier:
            return earlier
        proposal = CheckChangeRequest()
        proposal.CopyFrom(record.proposal)
        for field in ("override_reason", "principal", "idempotency_key"):
            proposal.ClearField(field)
        if request.HasField("principal"):
            proposal.principal.CopyFrom(request.principal)
        path = serving.names.canonical(parse_name(proposal.name))
        verdict = await judge_again(serving, subject, authority.caller, path, proposal, record.baseline)
        path = parse_name(verdict.name)
        if check.override_reason and verdict.outcome != COMPATIBLE:
            if may_override(authority.picture, subject, path, verdict.dropped):
                verdict.outcome = OVERRIDDEN
            else:
                verdict.warnings.append("The override does not count: its author lacks the right to it.")
        check.name, check.author = verdict.name, author_of(authority)
        check.server_verdict.CopyFrom(shortened(verdict))
        check.offline_verdict.name = verdict.name
        check.reconcile_time.GetCurrentTime()
        outcomes = {check.offline_verdict.outcome, verdict.outcome}
        check.differs = len(outcomes) > 1
        check.rejection_let_through = check.passed and not outcomes.isdisjoint((REJECTED, OVERRIDDEN))
        data = zlib.compress(check.SerializeToString(), 1)

        def write(transaction: Transaction) -> None:
            nonlocal earlier
            if not (earlier := showing.find(transaction, check.id)):
                offline_checks.add(transaction, check.id, check.name, check.author, data)
                _audit(transaction, check, Lens(authority.picture, subject).describes(path))

        await serving.writer.write(request, authority, "reconcile_check", check.name, write)
        return earlier or check


def _begun(record: api.CheckRecord) -> api.OfflineCheck:
    """What is kept of the record itself, if it is sound."""
    proposal, verdict = record.proposal, shortened(record.verdict)
    if not _ID.fullmatch(record.id):
        raise InvalidArgument("a record's id must have 16 to 64 letters, digits or hyphens")
    path_of(proposal.name, "the name in a record's proposal")
    if proposal.drop == proposal.HasField("schema"):
        raise InvalidArgument("a record's proposal has either a schema or drop")
    if verdict.outcome not in _OUTCOMES:
        raise InvalidArgument(f"the outcome in a record must be one of {', '.join(_OUTCOMES)}")
    for consumer in verdict.consumers:
        path_of(consumer.name, "a consumer's name")
    verdict.mode = verdict.mode and read_mode(verdict.mode)
    for time in (record.check_time, record.snapshot_time):
        if not (0 <= time.seconds <= _LAST_SECOND and 0 <= time.nanos < 10**9 and record.check_time.seconds):
            raise InvalidArgument("a record needs a check_time, and its times must lie between 1970 and 9999")
    return api.OfflineCheck(
        id=record.id,
        check_time=record.check_time,
        snapshot_time=record.snapshot_time if record.HasField("snapshot_time") else None,
        offline_verdict=verdict,
        passed=record.passed,
        override_reason=proposal.override_reason and read_reason(proposal.override_reason),
    )


def _audit(transaction: Transaction, check: api.OfflineCheck, is_described: bool) -> None:
    """The log is read more widely than the check is, so it gets no consumers and no columns."""
    offline, server = check.offline_verdict.outcome, check.server_verdict.outcome
    facts = MessageToDict(check, preserving_proto_field_name=True)
    facts |= {"offline_verdict": offline, "server_verdict": server}
    transaction.remark("offline_check", [json.dumps(facts, ensure_ascii=False)])
    if not (check.differs or check.rejection_let_through):
        return
    fate = "let through" if check.passed else "stopped"
    summary = f"A change to {check.name} was {fate} while Metagate was down: {offline} then, {server} now."
    if check.override_reason:
        summary += f" The reason given for an override: {check.override_reason}"
    # Nobody gets to send word to the owners of what is hidden from them.
    name = check.name if is_described else ""
    changes = check.server_verdict.changes
    announce(transaction, [Event(type=CHECK_RECONCILED, name=name, summary=summary, changes=changes)])
