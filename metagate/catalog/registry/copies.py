"""Another registry's versions, which keep their ids and numbers and pass no gate. Everything here blocks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from metagate.catalog.registry.configuring import require_writable
from metagate.catalog.registry.faults import Code, Invalid, Refused
from metagate.catalog.registry.membership import holder_of
from metagate.catalog.registry.parsing import parsed, unparsed
from metagate.catalog.registry.schemas import (
    FORMATS,
    Reference,
    Schema,
    gather,
    pick,
    put_schema,
    read_schemas,
    unresolved,
)
from metagate.catalog.registry.topics import publish
from metagate.catalog.registry.visit import Visit
from metagate.store import registry
from metagate.store.registry import SubjectRow, VersionRow
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.verdict_pb2 import SchemaText

_MOST_NAMED = 10


class Copy(NamedTuple):
    version: VersionRow
    schema: Schema

    def __str__(self) -> str:
        return f'version {self.version.number} of "{self.version.subject}"'


class Draft(NamedTuple):
    copy: Copy
    text: SchemaText | None
    """None if it needs no parsing."""

    def read(self) -> Copy:
        """Messages were written with it, so one that cannot be parsed is kept all the same."""
        if self.text is None:
            return self.copy
        try:
            return self.copy._replace(schema=parsed(self.copy.schema, self.text))
        except Invalid as error:
            return self.copy._replace(schema=unparsed(self.copy.schema, str(error)))


def drafts_of(copies: Sequence[Copy], view: View, *, checking: bool) -> list[Draft]:
    """For `checking`, only what must be compared is parsed, and references may be still to come."""
    given = {(one.version.subject, one.version.number): one.schema for one in copies}
    ids = {one.version.id for one in copies}
    taken, stored = registry.schemas_among(view, ids), read_schemas(view, ids)

    def find(reference: Reference) -> Schema | None:
        if found := given.get((reference.subject, reference.version)):
            return found
        row = pick(registry.versions_of(view, reference.subject), reference.version)
        return read_schemas(view, [row.id])[row.id] if row else None

    def text_of(copy: Copy) -> SchemaText | None:
        number, schema = copy.version.id, copy.schema
        if stored[number].is_spelled_as(schema) if number in stored else checking and number not in taken:
            return None
        try:
            return SchemaText(format=FORMATS[schema.type], text=schema.text, references=gather(schema, find))
        except Invalid as error:
            if checking:
                return None
            raise Invalid(error.number, f"{copy}: {error}") from None

    return [Draft(copy, text_of(copy)) for copy in copies]


def check_copies(copies: Sequence[Copy], view: View) -> int:
    """Raises if any clashes. Gives how many are new."""
    if clashes := list(_clashes(view, copies)):
        more = f"; and {len(clashes) - _MOST_NAMED:,} more" if len(clashes) > _MOST_NAMED else ""
        raise Refused(
            Code.ID_MISMATCH,
            f"the import clashes with this registry: {'; '.join(clashes[:_MOST_NAMED])}{more}. "
            "Ids cannot change, so import into a store that has not given them out.",
        )
    return sum(_present(view, copy) is None for copy in copies)


def put_copies(visit: Visit, copies: Sequence[Copy], owner: str, transaction: Transaction) -> int:
    """Gives how many are new. A deletion on either side holds."""
    added, changed = check_copies(copies, transaction), set()
    for copy in copies:
        version, present = copy.version, _present(transaction, copy)
        if present and (present.deleted or not version.deleted):
            continue
        require_writable(transaction, version.subject)
        if not read_schemas(transaction, [version.id]):
            if not copy.schema.digest:
                raise Refused(Code.NOT_PERMITTED, f"{copy} was erased meanwhile; import again")
            put_schema(transaction, version.id, copy.schema)
        _ensure_subject(transaction, visit, version.subject, owner)
        registry.put_version(transaction, version)
        changed.add(version.subject)
    for reference in {reference for copy in copies for reference in copy.schema.references}:
        if not pick(registry.versions_of(transaction, reference.subject), reference.version):
            raise unresolved(reference)
    for subject in sorted(changed):
        publish(transaction, subject, visit.asset(subject))
    transaction.logged |= bool(changed)
    return added


def _ensure_subject(transaction: Transaction, visit: Visit, subject: str, owner: str) -> None:
    if not registry.versions_of(transaction, subject):
        row = registry.subject(transaction, subject) or SubjectRow(subject, visit.asset(subject))
        registry.put_subject(transaction, row._replace(owner=holder_of(transaction, subject) or owner))


def _present(view: View, copy: Copy) -> VersionRow | None:
    return pick(registry.versions_of(view, copy.version.subject), copy.version.number)


def _clashes(view: View, copies: Sequence[Copy]) -> Iterator[str]:
    ids = {one.version.id for one in copies}
    rows, stored = registry.schemas_among(view, ids), read_schemas(view, ids)
    numbered: dict[tuple[str, int], VersionRow] = {}
    for copy in copies:
        version, schema = copy
        if known := stored.get(version.id):
            same = known.is_spelled_as(schema) or (schema.digest and known.digest == schema.digest)
        else:
            # An erased schema is known only by its digest, which a check may not be able to work out yet.
            same = version.id not in rows or schema.digest in ("", rows[version.id].digest)
            stored[version.id] = schema
        if not same:
            yield f"the id {version.id}, of {copy}, stands for another schema here"
        present = numbered.setdefault(version[:2], _present(view, copy) or version)
        if present.id != version.id:
            yield f"{copy} has the id {version.id} there and {present.id} here"
