"""The kinds of asset that teams add."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from google.protobuf.json_format import MessageToDict

from metagate.catalog.caller import Caller
from metagate.catalog.registration.definitions import (
    checked_kind,
    misfits,
    require_addable,
    stored_kinds,
    unknown,
)
from metagate.catalog.registration.ends import known_kinds, names_of_ends
from metagate.catalog.registration.rights import Rights
from metagate.catalog.serving import Serving
from metagate.catalog.state.entries import ASSET_KINDS, AssetKind, key_of, text_of
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, NotFound
from metagate.model.names import Path, parse_name
from metagate.model.roots import KINDS, free_root
from metagate.store import registrations
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import registration_pb2 as api

MOST_KINDS = 500
_EXAMPLES = 5


class Kinds:
    def __init__(self, serving: Serving) -> None:
        self._writer = serving.writer
        self._names = serving.names
        self._recorder = serving.recorder

    async def put(self, request: api.PutKindRequest, caller: Caller) -> api.PutKindResponse:
        kind = await asyncio.to_thread(checked_kind, request.kind)

        def work(transaction: Transaction, rights: Rights) -> None:
            known = stored_kinds(transaction)
            if known.get(kind.name) == kind:
                return
            rights.require(self._path(kind.name), "alter" if kind.name in known else "create")
            limits.require_within("kinds", len(known.keys() | {kind.name}), MOST_KINDS)
            if faults := _examples(self._misfits(transaction, kind, rights), rights):
                raise FailedPrecondition(f'some assets would no longer fit the kind "{kind.name}":\n{faults}')
            value = AssetKind(kind.name, MessageToDict(kind))
            transaction.put(ASSET_KINDS.name, {key_of(value): text_of(value)})

        revision = await self._write(request, caller, "put_kind", kind.name, ("create", "alter"), work)
        return api.PutKindResponse(revision=revision)

    async def delete(self, request: api.DeleteKindRequest, caller: Caller) -> api.DeleteKindResponse:
        require_addable(name := request.name)

        def work(transaction: Transaction, rights: Rights) -> None:
            rights.require(self._path(name), "drop")
            if name not in (known := stored_kinds(transaction)):
                raise NotFound(unknown("kind", name, known))
            if users := _examples(
                ((row.name, "") for row in registrations.of_kind(transaction, name)), rights
            ):
                raise FailedPrecondition(
                    f'some assets still have the kind "{name}"; remove them first:\n{users}'
                )
            transaction.put(ASSET_KINDS.name, {key_of(AssetKind(name, {})): None})

        revision = await self._write(request, caller, "delete_kind", name, ("drop",), work)
        return api.DeleteKindResponse(revision=revision)

    async def list_kinds(self, request: api.ListKindsRequest, caller: Caller) -> api.ListKindsResponse:
        known = await self._writer.read(stored_kinds)
        return api.ListKindsResponse(kinds=[known[name] for name in sorted(known)])

    def _path(self, kind: str) -> Path:
        return free_root(KINDS, self._names.cases), kind

    async def _write(
        self,
        request: Any,
        caller: Caller,
        action: str,
        name: str,
        needs: Sequence[str],
        work: Callable[[Transaction, Rights], None],
    ) -> int:
        authority = await self._writer.authority(request, caller)
        rights = Rights(authority)
        try:
            rights.require(self._path(name), *needs)
            return await self._writer.write(request, authority, action, name, lambda one: work(one, rights))
        finally:
            rights.audit(self._recorder)

    def _misfits(self, view: View, kind: api.Kind, rights: Rights) -> Iterator[tuple[str, str]]:
        rows = registrations.of_kind(view, kind.name)
        constrained = any(one.kinds for one in kind.relationships)
        while some := [api.Registration.FromString(row.data) for row in islice(rows, 500)]:
            named = names_of_ends(some, self._names) if constrained else {}
            known = known_kinds(view, named.values(), rights)
            ends = {key: known[name] for key, name in named.items() if known.get(name)}
            for registration in some:
                for fault in islice(misfits(registration, kind, ends), 1):
                    yield registration.asset.name, f": {fault}"


def _examples(found: Iterable[tuple[str, str]], rights: Rights) -> str:
    """A line for each of the first few names, with what is said of it. Empty only if there are none."""
    lines = [
        name + said if rights.describes(parse_name(name)) else "ask an administrator which"
        for name, said in islice(found, _EXAMPLES)
    ]
    return "\n".join(dict.fromkeys(lines))
