"""The events that could not be used."""

import asyncio
import time
from collections.abc import Callable, Iterator
from functools import partial

from metagate.catalog.caller import Caller
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.serving import Serving
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.store import dead_letters, inbox
from metagate.store.dead_letters import MOST_LETTERS, Letter
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import ingestion_pb2 as api

MAX_PAGE = 1_000
_LETTERS_AT_ONCE, _BYTES_AT_ONCE = 500, 1 << 20
_LISTING = ("dead letters",)
_LARGEST_ID = 2**63 - 1

Choice = api.ReplayDeadLettersRequest | api.DeleteDeadLettersRequest


class DeadLetters:
    def __init__(self, serving: Serving) -> None:
        self._writer = serving.writer

    async def list_dead_letters(
        self, request: api.ListDeadLettersRequest, caller: Caller
    ) -> api.ListDeadLettersResponse:
        return await self._writer.read(partial(_page, request))

    async def replay(
        self, request: api.ReplayDeadLettersRequest, caller: Caller
    ) -> api.ReplayDeadLettersResponse:
        count = await self._change(request, caller, "replay_dead_letters", _queue_again)
        return api.ReplayDeadLettersResponse(count=count)

    async def delete(
        self, request: api.DeleteDeadLettersRequest, caller: Caller
    ) -> api.DeleteDeadLettersResponse:
        count = await self._change(request, caller, "delete_dead_letters", dead_letters.remove)
        return api.DeleteDeadLettersResponse(count=count)

    async def _change(
        self, request: Choice, caller: Caller, action: str, work: Callable[[Transaction, list[int]], int]
    ) -> int:
        """Only the letters of this moment, since one that is replayed may be back at once."""
        if bool(request.ids) == request.all:
            raise InvalidArgument("give either ids or all")
        limits.require_within("ids", len(request.ids), limits.BATCH_LENGTH)
        authority, wanted, count = await self._writer.authority(request, caller), set(request.ids), 0
        letters = await self._writer.read(lambda view: dead_letters.page(view, 0, MOST_LETTERS))

        def write(ids: list[int], transaction: Transaction) -> None:
            nonlocal count
            count += work(transaction, ids)
            transaction.logged = True

        for ids in _groups([one for one in letters if request.all or one.id in wanted]):
            await self._writer.write(request, authority, action, "", partial(write, ids))
            await asyncio.sleep(0.005)
        return count


def _groups(letters: list[Letter]) -> Iterator[list[int]]:
    ids: list[int] = []
    size = 0
    for letter in letters:
        ids.append(letter.id)
        size += letter.size
        if len(ids) >= _LETTERS_AT_ONCE or size >= _BYTES_AT_ONCE or letter is letters[-1]:
            yield ids
            ids, size = [], 0


def _queue_again(transaction: Transaction, ids: list[int]) -> int:
    parcels = inbox.pack(letter.event() for letter in dead_letters.whole(transaction, ids))
    inbox.append(transaction, inbox.backlog(transaction.connection), parcels, time.time())
    return dead_letters.remove(transaction, ids)


def _page(request: api.ListDeadLettersRequest, view: View) -> api.ListDeadLettersResponse:
    size, token = page_size(request.page_size, MAX_PAGE), read_token(request.page_token, _LISTING) or "0"
    if not (token.isdecimal() and len(token) < 19):
        raise InvalidArgument("the page token is not one that this listing gave")
    if request.id:
        letters = dead_letters.whole(view, [min(request.id, _LARGEST_ID)])
    else:
        letters = dead_letters.page(view, int(token), size + 1)
    reply = api.ListDeadLettersResponse()
    for one in letters[:size]:
        letter = reply.dead_letters.add(id=one.id, format=one.format, sender=one.sender, reason=one.reason)
        letter.accept_time.FromMicroseconds(int(one.time * 1e6))
        letter.body = one.event().data if request.id else b""
    if len(letters) > size:
        reply.next_page_token = write_token(str(letters[size - 1].id), _LISTING)
    return reply
