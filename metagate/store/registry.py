"""The rows of the schema registry. The store does not look inside a schema's bytes."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import Table, delete, func, select

from metagate.store.batches import rows_among
from metagate.store.records import LAST_CHARACTER
from metagate.store.tables.registry import clients, references, schemas, subjects, versions
from metagate.store.transaction import Transaction
from metagate.store.view import View

# A restore leaves marks as they are, so not even that brings an id back.
_LAST_ID = "registry last id"


class SchemaRow(NamedTuple):
    id: int
    digest: str
    guid: str
    data: bytes
    """Empty once no version has it. The row stays, so that no import gives the id another meaning."""


class SubjectRow(NamedTuple):
    name: str
    asset: str
    owner: str = ""
    compatibility: str = ""
    mode: str = ""


class VersionRow(NamedTuple):
    subject: str
    number: int
    id: int
    deleted: bool = False


class ClientRow(NamedTuple):
    topic: int
    client: int
    name: str
    produces: bool
    owner: str
    topic_name: str


def subject(view: View, name: str) -> SubjectRow | None:
    row = view.connection.execute(select(subjects).where(subjects.c.name == name)).first()
    return SubjectRow._make(row) if row else None


def all_subjects(view: View) -> list[SubjectRow]:
    return list(map(SubjectRow._make, view.connection.execute(select(subjects).order_by(subjects.c.name))))


def put_subject(transaction: Transaction, row: SubjectRow) -> None:
    _replace(transaction, subjects, row)


def delete_subject(transaction: Transaction, name: str) -> None:
    transaction.connection.execute(delete(subjects).where(subjects.c.name == name))


def versions_of(view: View, name: str) -> list[VersionRow]:
    """Oldest first, with those that are soft-deleted."""
    return _versions(view, versions.c.subject == name)


def versions_with(view: View, number: int) -> list[VersionRow]:
    """Those whose schema has this id."""
    return _versions(view, versions.c.id == number)


def versions_under(view: View, prefix: str) -> list[VersionRow]:
    """Of the subjects whose names start so."""
    name = versions.c.subject
    return _versions(view, (name >= prefix) & (name < prefix + LAST_CHARACTER))


def referrers(view: View, name: str, number: int) -> list[VersionRow]:
    """The versions whose schemas refer to this one."""
    ids = select(references.c.referrer).where(references.c.subject == name, references.c.number == number)
    return _versions(view, versions.c.id.in_(ids))


def put_version(transaction: Transaction, row: VersionRow) -> None:
    _replace(transaction, versions, row)


def erase_version(transaction: Transaction, row: VersionRow) -> None:
    """And its schema, unless another version has it."""
    run = transaction.connection.execute
    run(delete(versions).where(versions.c.subject == row.subject, versions.c.number == row.number))
    if not versions_with(transaction, row.id):
        run(schemas.update().where(schemas.c.id == row.id).values(data=b""))
        run(delete(references).where(references.c.referrer == row.id))


def schemas_among(view: View, ids: Iterable[int]) -> dict[int, SchemaRow]:
    query = f"SELECT {', '.join(SchemaRow._fields)} FROM {schemas.name} WHERE id IN"
    return {row[0]: SchemaRow._make(row) for row in rows_among(view.connection, query, ids)}


def ids_with_digest(view: View, digest: str) -> list[int]:
    return _ids(view, schemas.c.digest == digest)


def ids_with_guid(view: View, guid: str) -> list[int]:
    return _ids(view, schemas.c.guid == guid)


def put_schema(transaction: Transaction, row: SchemaRow, refers_to: Collection[tuple[str, int]]) -> None:
    """For an id that is new, or whose schema was erased. `refers_to` has subjects and versions."""
    _replace(transaction, schemas, row)
    transaction.database.insert(transaction.connection, references, [(*one, row.id) for one in refers_to])
    reserve_ids(transaction, row.id)


def last_id(view: View) -> int:
    return max(int(view.mark(_LAST_ID) or 0), view.connection.scalar(select(func.max(schemas.c.id))) or 0)


def reserve_ids(transaction: Transaction, last: int) -> None:
    transaction.set_mark(_LAST_ID, str(max(last, last_id(transaction))))


def client(view: View, topic: int, number: int) -> ClientRow | None:
    return next(iter(_clients(view, clients.c.topic == topic, clients.c.client == number)), None)


def clients_of(view: View, topic: int) -> list[ClientRow]:
    return _clients(view, clients.c.topic == topic)


def clients_owned_by(view: View, owner: str) -> list[ClientRow]:
    return _clients(view, clients.c.owner == owner)


def put_client(transaction: Transaction, row: ClientRow) -> None:
    _replace(transaction, clients, row)


def delete_client(transaction: Transaction, row: ClientRow) -> None:
    transaction.connection.execute(
        delete(clients).where(clients.c.topic == row.topic, clients.c.client == row.client)
    )


def _versions(view: View, condition: Any) -> list[VersionRow]:
    query = select(versions).where(condition).order_by(versions.c.subject, versions.c.number)
    return list(map(VersionRow._make, view.connection.execute(query)))


def _ids(view: View, condition: Any) -> list[int]:
    query = select(schemas.c.id).where(condition, func.length(schemas.c.data) > 0).order_by(schemas.c.id)
    return list(view.connection.scalars(query))


def _clients(view: View, *conditions: Any) -> list[ClientRow]:
    return list(map(ClientRow._make, view.connection.execute(select(clients).where(*conditions))))


def _replace(transaction: Transaction, table: Table, row: tuple[Any, ...]) -> None:
    key = [column == value for column, value in zip(table.primary_key.columns, row, strict=False)]
    transaction.connection.execute(delete(table).where(*key))
    transaction.database.insert(transaction.connection, table, [row])
