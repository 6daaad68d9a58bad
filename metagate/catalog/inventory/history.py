"""The versions of a schema, for a principal."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from metagate.catalog.caller import Caller
from metagate.catalog.inventory.pasts import NoVersion, Past, locate_past
from metagate.catalog.lens import Lens
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.replies import timestamp_of
from metagate.catalog.requests import path_of
from metagate.catalog.serving import Serving
from metagate.model import limits
from metagate.model.errors import InvalidArgument, NotFound
from metagate.store.inventory import Version
from metagate.v1 import history_pb2 as api

MAX_VERSIONS_PER_PAGE = 100
# A page ends early past this much schema, so that the history of a very wide table comes in pieces.
_PAGE_BYTES = 4 * 1024 * 1024
_READ_AT_ONCE = 10

T = TypeVar("T")


class History:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def list_versions(
        self, request: api.ListVersionsRequest, caller: Caller
    ) -> api.ListVersionsResponse:
        size = page_size(request.page_size, MAX_VERSIONS_PER_PAGE)
        limits.require_within("characters in a column's name", len(request.column), limits.NAME_LENGTH)
        question = (request.name, request.column)
        start = read_token(request.page_token, question) or "0"
        if not (start.isascii() and start.isdigit() and len(start) < 10):
            raise InvalidArgument("page_token is not one that this listing returned; start again without it")
        reply, rest = await self._ask(request, caller, partial(_page, int(start), size, request.column))
        reply.next_page_token = write_token(str(rest) if rest else "", question)
        return reply

    async def diff(self, request: api.DiffVersionsRequest, caller: Caller) -> api.DiffVersionsResponse:
        return await self._ask(request, caller, partial(_diff, request))

    async def _ask(self, request: Any, caller: Caller, work: Callable[[Past], T]) -> T:
        serving, name = self._serving, request.name
        subject = serving.principals.optional(request, caller)
        path = path_of(name, "name")
        lens = Lens(await serving.state.at_least(0, caller.deadline), subject)
        revision = lens.picture.position.revision
        try:
            with serving.recorder.describing(caller, subject, name, revision):
                mount, path = locate_past(path, serving.mounts, serving.state, lens)
                return await serving.writer.read(lambda view: work(Past(view, mount, path, lens)))
        except NoVersion:
            raise
        except NotFound:
            raise NotFound(
                f"{name} was not found in the history, which has what was crawled or registered"
            ) from None


def _page(start: int, size: int, column: str, past: Past) -> tuple[api.ListVersionsResponse, int]:
    """From the number `start` backwards, or from the newest for 0. With the number to go on from."""
    reply, number, read = api.ListVersionsResponse(), min(start or past.newest, past.newest), 0
    while number and len(reply.versions) < size and read < _PAGE_BYTES:
        some = past.back_from(number, min(_READ_AT_ONCE, size - len(reply.versions)) + 1)
        # The last is read only to be compared with, unless it is the first of all.
        older: list[Version | None] = [*some[1:], *([None] if some[-1].number == 1 else [])]
        for version, before in zip(some, older[: size - len(reply.versions)], strict=False):
            changes = past.changes(before, version, column)
            created = not (before and before.shape)
            if changes or (not column and (created or not version.shape)):
                reply.versions.append(_message(version))
                reply.versions[-1].MergeFrom(api.Version(changes=changes, created=created))
            number, read = version.number - 1, read + len(version.data) + 1_000
    return reply, number


def _diff(request: api.DiffVersionsRequest, past: Past) -> api.DiffVersionsResponse:
    if (after := _chosen(request.after, past, _newest_seen(past))) is None:
        raise past.too_early()
    before = _chosen(request.before, past, after.number - 1)
    return api.DiffVersionsResponse(
        before=_message(before) if before else None,
        after=_message(after),
        changes=past.changes(before, after),
    )


def _newest_seen(past: Past) -> int:
    reply, rest = _page(0, 1, "", past)
    return reply.versions[0].number if reply.versions else rest


def _chosen(choice: api.VersionChoice, past: Past, default: int) -> Version | None:
    if choice.HasField("time"):
        return past.at(choice.time)
    if choice.HasField("number"):
        return past.numbered(choice.number)
    return past.numbered(default) if default else None


def _message(version: Version) -> api.Version:
    return api.Version(number=version.number, time=timestamp_of(version.time), dropped=not version.shape)
