"""Schemas as the registry keeps them, and their references. Whatever takes a view blocks."""

import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from metagate.catalog.registry.faults import Code, Invalid
from metagate.catalog.registry.naming import LATEST
from metagate.store import registry
from metagate.store.records import digest
from metagate.store.registry import SchemaRow, VersionRow
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.verdict_pb2 import SchemaText

AVRO, JSON, PROTOBUF = "AVRO", "JSON", "PROTOBUF"
FORMATS = {JSON: "json_schema", PROTOBUF: "protobuf", AVRO: "avro"}
"""The gate's word for each type."""
MOST_REFERENCES = 250
"""Direct or not."""
MOST_CHARACTERS = 4_000_000
"""Of a schema together with those."""


class Reference(Struct, frozen=True):
    name: str
    subject: str
    version: int


class Schema(Struct, frozen=True, omit_defaults=True):
    """Stored, so every later release must read it. As it is proposed, it has only the first four."""

    type: str
    text: str
    references: tuple[Reference, ...] = ()
    contract: dict[str, Any] = {}
    """Confluent's `metadata` and `ruleSet`, which only clients act on."""
    digest: str = ""
    """The same for schemas that differ only in spelling, in comments or in `contract`."""
    guid: str = ""
    serialized: str = ""
    """For Protobuf: the file's descriptor, in base64."""
    came_serialized: bool = False
    shape: bytes = b""
    """An `Asset` with its columns, or with a warning if they could not be read."""

    @property
    def as_sent(self) -> str:
        return self.serialized if self.came_serialized else self.text

    def is_spelled_as(self, other: "Schema") -> bool:
        """Whether it is surely the same, without parsing `other`."""
        alike = (self.type, self.references) == (other.type, other.references)
        return alike and other.text in (self.text, self.serialized or self.text)


_read = msgspec.msgpack.Decoder(Schema).decode


def read_schemas(view: View, ids: Iterable[int]) -> dict[int, Schema]:
    """Those that exist."""
    return {row.id: _read(row.data) for row in registry.schemas_among(view, ids).values() if row.data}


def read_schema(view: View, number: int) -> Schema:
    """For the id of a version."""
    return read_schemas(view, [number])[number]


def put_schema(transaction: Transaction, number: int, schema: Schema) -> None:
    if not schema.guid:
        content = schema.digest + msgspec.json.encode(schema.contract, order="sorted").decode()
        content += schema.shape.hex()
        schema = msgspec.structs.replace(schema, guid=str(uuid.UUID(digest(content))))
    row = SchemaRow(number, schema.digest, schema.guid, msgspec.msgpack.encode(schema))
    registry.put_schema(transaction, row, {(one.subject, one.version) for one in schema.references})


def live(versions: Iterable[VersionRow]) -> list[VersionRow]:
    return [one for one in versions if not one.deleted]


def pick(versions: list[VersionRow], number: int) -> VersionRow | None:
    if number == LATEST:
        return versions[-1] if versions else None
    return next((one for one in versions if one.number == number), None)


def unresolved(reference: Reference) -> Invalid:
    return Invalid(
        Code.BAD_SCHEMA,
        f'the reference "{reference.name}" is to version {reference.version} of "{reference.subject}", '
        "which does not exist; register that first",
    )


def text_of(view: View, schema: Schema, version: int = 0) -> SchemaText:
    """With all that it refers to."""

    def find(reference: Reference) -> Schema | None:
        row = pick(registry.versions_of(view, reference.subject), reference.version)
        return read_schema(view, row.id) if row else None

    return SchemaText(
        format=FORMATS[schema.type],
        text=schema.as_sent,
        references=gather(schema, find),
        version=version,
    )


def gather(schema: Schema, find: Callable[[Reference], Schema | None]) -> Mapping[str, str]:
    """Texts by name. Of two references with one name, the nearer counts."""
    texts: dict[str, str] = {}
    waiting, characters = list(schema.references), len(schema.text)
    for reference in waiting:
        if reference.name in texts:
            continue
        if (found := find(reference)) is None:
            raise unresolved(reference)
        texts[reference.name] = found.as_sent
        characters += len(found.text)
        if len(texts) > MOST_REFERENCES or characters > MOST_CHARACTERS:
            raise Invalid(
                Code.TOO_LARGE,
                f"a schema may lead to {MOST_REFERENCES} others, of {MOST_CHARACTERS:,} characters in all",
            )
        waiting += found.references
    return texts
