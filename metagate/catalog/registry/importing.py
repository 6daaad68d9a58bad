"""The calls that import: `ImportSchemas`, and a registration in Confluent's IMPORT mode."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec

from metagate.catalog.caller import Caller, Role
from metagate.catalog.gate.modes import own_mode, set_mode
from metagate.catalog.registry.configuring import read_level
from metagate.catalog.registry.copies import Copy, check_copies, drafts_of, put_copies
from metagate.catalog.registry.faults import Code, Invalid, Refused
from metagate.catalog.registry.membership import read_team
from metagate.catalog.registry.naming import LARGEST, is_subject, read_subject
from metagate.catalog.registry.parsing import check_proposal
from metagate.catalog.registry.reading import Found
from metagate.catalog.registry.schemas import AVRO, Reference, Schema, read_schema
from metagate.catalog.registry.visit import Visit
from metagate.catalog.serving import Serving
from metagate.model import limits
from metagate.model.errors import InvalidArgument, PermissionDenied
from metagate.store import registry
from metagate.store.registry import VersionRow
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import registry_pb2 as api
from metagate.v1.model_pb2 import Asset

MOST_VERSIONS = 500

_read_contract = msgspec.json.Decoder(dict[str, dict[str, Any]]).decode


class Imports:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def import_schemas(
        self, request: api.ImportSchemasRequest, caller: Caller
    ) -> api.ImportSchemasResponse:
        limits.require_within("versions in one call", len(request.versions), MOST_VERSIONS)
        limits.require_within("subjects' modes in one call", len(request.subject_modes), MOST_VERSIONS)
        visit = Visit(self._serving, await self._serving.writer.authority(request, caller))
        for mode in filter(None, (request.mode, *request.subject_modes.values())):
            read_level(mode)
        given = await visit.think(lambda: [_copy_of(one) for one in request.versions])
        copies = await _prepared(visit, given, checking=request.dry_run)
        reply = api.ImportSchemasResponse()
        for copy in copies:
            reply.warnings.extend(f"{copy}: {one}" for one in Asset.FromString(copy.schema.shape).warnings)

        def owner_in(view: View) -> str:
            return read_team(view, request.owner) if request.owner else ""

        def commit(transaction: Transaction) -> int:
            registry.reserve_ids(transaction, request.last_id)
            added = put_copies(visit, copies, owner_in(transaction), transaction)
            reply.warnings.extend(_set_modes(transaction, visit, request))
            return added

        if request.dry_run:
            await visit.read(owner_in)
            reply.added = await visit.read(partial(check_copies, copies))
        else:
            reply.added = await visit.write("import schemas", "", commit)
        return reply


async def copy_one(visit: Visit, copy: Copy) -> Found:
    """A version of 0 stands for the next."""
    if visit.identity.role is not Role.ADMINISTRATOR:
        raise PermissionDenied("the subject is in import mode, in which only an administrator may register")
    version = copy.version
    if not version.id:
        raise Refused(Code.NOT_PERMITTED, f"Subject {version.subject} is in import mode; give the id")
    if not version.number:
        present = await visit.read(lambda view: registry.versions_of(view, version.subject))
        following = present[-1].number + 1 if present else 1
        number = next((one.number for one in present if one.id == version.id), following)
        copy = copy._replace(version=version._replace(number=number))
    [copy] = await _prepared(visit, [_checked(copy)], checking=False)
    if problems := Asset.FromString(copy.schema.shape).warnings:
        raise Invalid(Code.BAD_SCHEMA, problems[0])

    def commit(transaction: Transaction) -> Found:
        put_copies(visit, [copy], read_team(transaction, visit.team) if visit.team else "", transaction)
        return Found(copy.version, read_schema(transaction, version.id))

    return await visit.write("import schemas", version.subject, commit)


async def _prepared(visit: Visit, copies: Sequence[Copy], *, checking: bool) -> list[Copy]:
    drafts = await visit.read(partial(drafts_of, copies, checking=checking))
    # One at a time, so that registrations get their turns on the threads.
    return [await visit.think(draft.read) for draft in drafts]


def _copy_of(given: api.ImportedVersion) -> Copy:
    references = (Reference(one.name, read_subject(one.subject), one.version) for one in given.references)
    try:
        contract = _read_contract(given.contract or "{}")
    except (msgspec.DecodeError, RecursionError):
        raise InvalidArgument("contract must be a JSON object of objects") from None
    schema = Schema(
        given.schema_type or AVRO, given.schema, tuple(dict.fromkeys(references)), contract, guid=given.guid
    )
    version = VersionRow(read_subject(given.subject), given.version, given.id, given.deleted)
    return _checked(Copy(version, schema))


def _checked(copy: Copy) -> Copy:
    version, schema = copy
    numbers = (version.id, version.number, *(one.version for one in schema.references))
    try:
        check_proposal(schema)
        if not all(0 < number <= LARGEST for number in numbers):
            raise Invalid(Code.BAD_VERSION, f"ids and versions go from 1 to {LARGEST:,}")
        if schema.guid and not is_subject(schema.guid):
            raise Invalid(Code.BAD_SCHEMA, "its guid is not valid")
    except Invalid as error:
        raise Invalid(error.number, f"{copy}: {error}") from None
    return copy


def _set_modes(transaction: Transaction, visit: Visit, request: api.ImportSchemasRequest) -> list[str]:
    """What is set here stays, so that a second import undoes nobody's decision. Gives the warnings."""
    kept = []
    for root in (visit.names.topics, visit.names.subjects) if request.mode else ():
        mode = read_level(request.mode)
        if (own := own_mode(transaction, (root,))) is None:
            set_mode(transaction, (root,), mode)
        elif own != mode:
            kept.append(f"{root} keeps the mode {own}, though the other registry has {mode}")
    for subject, text in sorted(request.subject_modes.items()):
        mode, row = read_level(text), registry.subject(transaction, read_subject(subject))
        if row is None:
            raise InvalidArgument(f'a mode is given for "{subject}", which has no version')
        if not row.compatibility:
            registry.put_subject(transaction, row._replace(compatibility=mode.value))
            transaction.logged = True
        elif row.compatibility != mode:
            kept.append(
                f'"{subject}" keeps the mode {row.compatibility}, though the other registry has {mode}'
            )
    return kept
