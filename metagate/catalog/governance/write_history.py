"""The audit of writes, which is the store's own log."""

import json

from metagate.catalog.caller import Caller
from metagate.catalog.governance.writer import Writer
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.paths import folded_path
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, fold
from metagate.policy.patterns import parse_pattern
from metagate.store.records import Change, Edit
from metagate.store.view import PAGE, View
from metagate.v1 import audit_pb2 as api

DEFAULT_PAGE, MAX_PAGE = 100, 1_000
SHOWN_EDITS = 100
# These can take something away from a name other than the one that they are recorded under.
_MOVING = ("put_rules", "rename")
_MOST_SCANNED = 5_000
_PAGE_BYTES = 2 * 1024 * 1024


class WriteHistory:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    async def list_writes(self, request: api.ListWritesRequest, caller: Caller) -> api.ListWritesResponse:
        await self._writer.authority(request, caller)
        return await self._writer.read(lambda view: _page(view, request))


def _page(view: View, request: api.ListWritesRequest) -> api.ListWritesResponse:
    size = page_size(request.page_size or DEFAULT_PAGE, MAX_PAGE)
    start, end = (moment.seconds + moment.nanos / 1e9 for moment in (request.start_time, request.end_time))
    above = folded_path(request.resource)
    listing = (start, end, request.user, above)
    token = read_token(request.page_token, listing) or str(view.position.revision + 1)
    if not (token.isdecimal() and len(token) < 19):
        raise InvalidArgument("the page token is not one that this listing gave")

    def wanted(change: Change) -> bool:
        intent = change.intent
        return (
            start <= change.time
            and not (request.HasField("end_time") and change.time >= end)
            and request.user in ("", intent.caller, intent.principal)
        )

    reply, before, used, scanned = api.ListWritesResponse(), int(token), 0, 0
    while changes := view.changes_before(before, PAGE):
        for change in changes:
            if len(reply.writes) >= size or used > _PAGE_BYTES or scanned >= _MOST_SCANNED:
                reply.next_page_token = write_token(str(before), listing)
                return reply
            before, scanned = change.position.revision, scanned + 1
            if not wanted(change):
                continue
            scope = folded_path(change.intent.resource)
            if scope[: len(above)] == above:
                edits = view.edits_of(before, SHOWN_EDITS) if change.edit_count else []
            elif above[: len(scope)] == scope or change.intent.action in _MOVING:
                scanned += change.edit_count
                edits = [edit for edit in view.edits_of(before, change.edit_count) if _touches(edit, above)]
                if not edits:
                    continue
            else:
                continue
            reply.writes.append(_record(change, edits[:SHOWN_EDITS]))
            used += reply.writes[-1].ByteSize()
    return reply


def _touches(edit: Edit, above: Path) -> bool:
    for text in filter(None, (edit.before, edit.after)):
        value = json.loads(text)
        name = value.get("resource") or value.get("name", "")
        if tuple(map(fold, parse_pattern(name)[: len(above)])) == above:
            return True
    return False


def _record(change: Change, edits: list[Edit]) -> api.WriteRecord:
    intent, revision = change.intent, change.position.revision
    record = api.WriteRecord(
        revision=revision,
        caller=intent.caller,
        principal=intent.principal,
        action=intent.action,
        resource=intent.resource,
        request_id=intent.request_id,
        edit_count=change.edit_count,
    )
    record.time.FromMicroseconds(int(change.time * 1e6))
    for edit in edits:
        record.edits.add(kind=edit.kind, before=edit.before, after=edit.after)
    return record
