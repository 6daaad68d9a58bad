"""The kinds of asset that teams add."""

from collections.abc import Iterator
from itertools import islice

from google.protobuf.json_format import MessageToDict

from metagate.catalog.caller import Caller
from metagate.catalog.inventory.sightings import LINEAGE
from metagate.catalog.registration.definitions import (
    BUILT_IN,
    checked_kind,
    dependencies,
    misfits,
    stored_kinds,
    unknown,
)
from metagate.catalog.registration.effects import ref_of
from metagate.catalog.serving import Serving
from metagate.catalog.state.entries import ASSET_KINDS, AssetKind, key_of, text_of
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, InvalidArgument, NotFound
from metagate.store import inventory, registrations
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import registration_pb2 as api

MOST_KINDS = 500
_EXAMPLES = 5


class Kinds:
    def __init__(self, serving: Serving) -> None:
        self._writer = serving.writer
        self._names = serving.names

    async def put(self, request: api.PutKindRequest, caller: Caller) -> api.PutKindResponse:
        kind = checked_kind(request.kind)
        value = AssetKind(kind.name, MessageToDict(kind))

        def work(transaction: Transaction) -> None:
            known = stored_kinds(transaction)
            if known.get(kind.name) == kind:
                return
            limits.require_within("kinds", len(known.keys() | {kind.name}), MOST_KINDS)
            if faults := list(islice(self._misfits(transaction, kind), _EXAMPLES)):
                start = f'some assets would no longer fit the kind "{kind.name}", such as:'
                raise FailedPrecondition("\n".join([start, *faults]))
            transaction.put(ASSET_KINDS.name, {key_of(value): text_of(value)})

        authority = await self._writer.authority(request, caller)
        return api.PutKindResponse(
            revision=await self._writer.write(request, authority, "put_kind", kind.name, work)
        )

    async def delete(self, request: api.DeleteKindRequest, caller: Caller) -> api.DeleteKindResponse:
        name = request.name
        if name in BUILT_IN:
            raise InvalidArgument(f'the kind "{name}" is built in, and cannot be deleted')

        def work(transaction: Transaction) -> None:
            if name not in (known := stored_kinds(transaction)):
                raise NotFound(unknown("kind", name, known))
            if users := {row.name for row in islice(registrations.of_kind(transaction, name), _EXAMPLES)}:
                some = ", ".join(sorted(users))
                raise FailedPrecondition(
                    f'assets still have the kind "{name}", such as {some}; remove them first'
                )
            transaction.put(ASSET_KINDS.name, {key_of(AssetKind(name, {})): None})

        authority = await self._writer.authority(request, caller)
        return api.DeleteKindResponse(
            revision=await self._writer.write(request, authority, "delete_kind", name, work)
        )

    async def list_kinds(self, request: api.ListKindsRequest, caller: Caller) -> api.ListKindsResponse:
        known = await self._writer.read(stored_kinds)
        return api.ListKindsResponse(kinds=[known[name] for name in sorted(known)])

    def close(self) -> None:
        pass

    def _misfits(self, view: View, kind: api.Kind) -> Iterator[str]:
        rows, constrained = (
            registrations.of_kind(view, kind.name),
            any(one.kinds for one in kind.relationships),
        )
        while some := [api.Registration.FromString(row.data) for row in islice(rows, 500)]:
            found = [one for each in some for _, _, one in dependencies(each)] if constrained else []
            ids = {(one.namespace, one.name): id_of(self._names.of_dataset(ref_of(one))) for one in found}
            listed = inventory.listed(view, ids.values())
            known = {number: row.kind for number, row in listed.items() if row.witness not in ("", LINEAGE)}
            ends = {key: known[number] for key, number in ids.items() if number in known}
            for registration in some:
                for fault in islice(misfits(registration, kind, ends), 1):
                    yield f"{registration.asset.name}: {fault}"
