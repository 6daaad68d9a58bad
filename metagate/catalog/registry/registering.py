"""Registering a schema.

It is judged outside the store's lock, against the subject as it then stood, and written only if the subject
still stands so. Otherwise it is judged again, against whatever won the race.
"""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from metagate.catalog.gate.modes import mode_of
from metagate.catalog.registry.configuring import require_writable
from metagate.catalog.registry.faults import Code, Fault, Invalid, Refused
from metagate.catalog.registry.judging import baseline_of, judge, passes
from metagate.catalog.registry.membership import Foreign, claim, holder_of
from metagate.catalog.registry.naming import LARGEST, topic_of
from metagate.catalog.registry.parsing import check_proposal, find_version, parsed, pinned, rewords
from metagate.catalog.registry.reading import Found
from metagate.catalog.registry.schemas import Schema, live, put_schema, read_schema, read_schemas, text_of
from metagate.catalog.registry.topics import ADMINISTRATORS, publish
from metagate.catalog.registry.usage import is_new_client, note_client
from metagate.catalog.registry.visit import Visit
from metagate.compatibility.messages import as_error
from metagate.compatibility.modes import Mode
from metagate.model.errors import NotReady, ResourceExhausted
from metagate.store import registry
from metagate.store.registry import SubjectRow, VersionRow
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.verdict_pb2 import Baseline, SchemaText

_TRIES = 50


class _Standing(NamedTuple):
    """All that a verdict depends on, but for the consumers."""

    row: SubjectRow | None
    versions: list[VersionRow]
    holder: str
    inherited: Mode
    proposal: Schema
    """With its references pinned."""


class _Survey(NamedTuple):
    standing: _Standing
    row: SubjectRow
    """As it will be."""
    foreign: Foreign | None
    schemas: dict[int, Schema]
    text: SchemaText
    baseline: Baseline
    is_new_producer: bool


class Registration:
    def __init__(self, visit: Visit, subject: str, proposal: Schema, number: int = 0) -> None:
        """`number` is the version that the caller expects it to get, if any."""
        check_proposal(proposal)
        self._visit, self._subject, self._proposal = visit, subject, proposal
        self._number = number

    async def run(self) -> Found:
        for _ in range(_TRIES):
            if found := await self._try():
                return found
        raise NotReady("other registrations kept changing the subject; nothing was changed, so send it again")

    async def _try(self) -> Found | None:
        visit = self._visit
        survey = await visit.read(self._survey)
        if survey.foreign and topic_of(self._subject):
            raise await self._with_verdict(survey, survey.foreign)
        standing, schema = survey.standing, survey.standing.proposal
        versions = live(standing.versions)
        if not (known := find_version(versions, survey.schemas, schema)):
            schema = await visit.think(partial(parsed, schema, survey.text))
            known = await visit.think(partial(self._repeated, versions, survey.schemas, schema))
        if survey.foreign:
            if not known:
                raise await self._with_verdict(survey, survey.foreign)
            # Serializers register each file that they import, and teams share those. It changes nothing.
            return Found(known, survey.schemas[known.id])
        if known and survey.row == standing.row and not survey.is_new_producer:
            return Found(known, survey.schemas[known.id])
        if versions and not known:
            if not passes(verdict := await judge(visit, survey.baseline, survey.text)):
                raise Refused(Code.INCOMPATIBLE, as_error(verdict))
            # As in Confluent's: or a producer that sends no rules would switch off a field's encryption.
            schema = replace(schema, contract=survey.schemas[versions[-1].id].contract | schema.contract)
        return await visit.write(
            "register schema", self._subject, partial(self._commit, survey, schema, known)
        )

    def _repeated(
        self, versions: list[VersionRow], schemas: dict[int, Schema], schema: Schema
    ) -> VersionRow | None:
        """Comments count only for a topic. Serializers would not find what imports a file's older version."""
        alike = [one for one in versions if schemas[one.id].digest == schema.digest]
        if topic_of(self._subject):
            alike = [one for one in alike if not rewords(schema, schemas[one.id])]
        return find_version(alike, schemas, schema)

    async def _with_verdict(self, survey: _Survey, foreign: Foreign) -> Foreign:
        with suppress(Fault):
            if survey.baseline.versions:
                await self._visit.think(partial(parsed, self._proposal, survey.text))
                if not passes(verdict := await judge(self._visit, survey.baseline, survey.text)):
                    return Foreign(f"{foreign} The schema also conflicts with theirs: {as_error(verdict)}")
        return foreign

    def _standing(self, view: View) -> _Standing:
        visit, subject = self._visit, self._subject
        visit.require(view, subject, "create", "alter")
        if not (versions := registry.versions_of(view, subject)):
            visit.require(view, subject, "create")
        require_writable(view, subject)
        return _Standing(
            registry.subject(view, subject),
            versions,
            holder_of(view, subject),
            mode_of(view, visit.path(subject)),
            pinned(view, visit, self._proposal),
        )

    def _survey(self, view: View) -> _Survey:
        visit, subject, standing = self._visit, self._subject, self._standing(view)
        owner, foreign, name = standing.holder, None, visit.asset(subject)
        try:
            owner = claim(view, visit, subject)
        except Foreign as error:
            foreign = error
        row = standing.row
        # What another team configured before the subject existed does not bind its owner.
        if not row or not (standing.versions or row.owner in (owner, ADMINISTRATORS)):
            row = SubjectRow(subject, name)
        versions = live(standing.versions)
        return _Survey(
            standing,
            row._replace(asset=name, owner=owner),
            foreign,
            read_schemas(view, {one.id for one in versions}),
            text_of(view, standing.proposal),
            baseline_of(view, name, Mode(row.compatibility or standing.inherited), versions),
            is_new_client(view, visit, subject, produces=True),
        )

    def _commit(
        self, survey: _Survey, schema: Schema, known: VersionRow | None, transaction: Transaction
    ) -> Found | None:
        if (standing := self._standing(transaction)) != survey.standing:
            return None
        version = known or self._add(transaction, schema, standing.versions)
        registry.put_subject(transaction, survey.row)
        publish(transaction, self._subject, survey.row.asset)
        note_client(transaction, self._visit, self._subject, produces=True)
        transaction.logged |= not known or survey.row != standing.row
        return Found(version, read_schema(transaction, version.id))

    def _add(self, transaction: Transaction, schema: Schema, versions: list[VersionRow]) -> VersionRow:
        number = versions[-1].number + 1 if versions else 1
        if self._number not in (0, number):
            raise Invalid(Code.BAD_SCHEMA, f"the next version is {number}, and not {self._number}")
        alike = read_schemas(transaction, registry.ids_with_digest(transaction, schema.digest))
        same = (
            key for key, one in alike.items() if one.contract == schema.contract and one.shape == schema.shape
        )
        shared = min(same, default=0)
        version = VersionRow(self._subject, number, shared or registry.last_id(transaction) + 1)
        if max(version.id, number) > LARGEST:
            raise ResourceExhausted(f"no id or version is left: one of {LARGEST:,} was imported")
        if not shared:
            put_schema(transaction, version.id, schema)
        registry.put_version(transaction, version)
        return version
