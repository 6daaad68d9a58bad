"""From a schema as a client sends it to the one that is kept. Everything here blocks."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from metagate.catalog.registry.faults import Code, Invalid
from metagate.catalog.registry.naming import is_subject
from metagate.catalog.registry.schemas import (
    FORMATS,
    MOST_REFERENCES,
    PROTOBUF,
    Reference,
    Schema,
    live,
    pick,
    unresolved,
)
from metagate.catalog.registry.visit import Visit
from metagate.compatibility.schemas import parse
from metagate.model.errors import InvalidArgument
from metagate.store import registry
from metagate.store.records import digest
from metagate.store.registry import VersionRow
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import SchemaText

SCHEMA_CHARACTERS = 1_000_000


def check_proposal(schema: Schema) -> None:
    """All that can be told at once."""
    if schema.type not in FORMATS:
        raise Invalid(Code.BAD_SCHEMA, f"schemaType must be one of {', '.join(sorted(FORMATS))}")
    if not schema.text.strip():
        raise Invalid(Code.BAD_SCHEMA, 'the schema is empty; send it as text in "schema"')
    if len(schema.text) + len(msgspec.json.encode(schema.contract)) > SCHEMA_CHARACTERS:
        raise Invalid(Code.TOO_LARGE, f"a schema has at most {SCHEMA_CHARACTERS:,} characters")
    if len(schema.references) > MOST_REFERENCES:
        raise Invalid(Code.TOO_LARGE, f"a schema has at most {MOST_REFERENCES} references")
    if not all(is_subject(one.name) and is_subject(one.subject) for one in schema.references):
        raise Invalid(Code.BAD_SCHEMA, "each reference needs a name, a subject and a version")
    if len({one.name for one in schema.references}) < len(set(schema.references)):
        raise Invalid(Code.BAD_SCHEMA, "two references have the same name")


def pinned(view: View, visit: Visit, schema: Schema, *, deleted: bool = False) -> Schema:
    """With a number for each reference to the latest version. Each must be there for the caller to see."""

    def pin(reference: Reference) -> Reference:
        versions = registry.versions_of(view, reference.subject)
        found = pick(live(versions), reference.version) or (deleted and pick(versions, reference.version))
        if not found or not visit.sees(view, reference.subject, versions):
            raise unresolved(reference)
        return replace(reference, version=found.number)

    return replace(schema, references=tuple(dict.fromkeys(map(pin, schema.references))))


def parsed(schema: Schema, text: SchemaText) -> Schema:
    try:
        found = parse(text)
    except InvalidArgument as error:
        raise Invalid(Code.BAD_SCHEMA, f"Invalid schema: {error}") from None
    schema = replace(
        schema,
        digest=_digest(schema, found.canonical),
        shape=Asset(columns=found.columns).SerializeToString(),
    )
    if schema.type != PROTOBUF:
        return schema
    if found.text == schema.text.removeprefix("\ufeff"):
        return replace(schema, serialized=found.serialized)
    # Most clients, and people, expect text.
    return replace(schema, text=found.text, serialized=schema.text, came_serialized=True)


def unparsed(schema: Schema, cause: str) -> Schema:
    """For one that another registry took, and whose messages must still decode."""
    return replace(
        schema,
        digest=_digest(schema, schema.text),
        shape=Asset(warnings=[f"the schema could not be read: {cause}"]).SerializeToString(),
    )


def find_version(
    versions: list[VersionRow], schemas: Mapping[int, Schema], wanted: Schema
) -> VersionRow | None:
    """The newest that has this schema. If it is not parsed, only its very spelling is found."""
    for version in reversed(versions):
        schema = schemas[version.id]
        same = schema.digest == wanted.digest or schema.is_spelled_as(wanted)
        if same and all(schema.contract.get(key) == part for key, part in wanted.contract.items()):
            return version
    return None


def rewords(schema: Schema, known: Schema) -> bool:
    """Whether it gives a field a new description, which a Protobuf comment does without changing the digest.

    To give none is no change: a serializer's descriptor has no comments.
    """
    said = {column.name: column.comment for column in Asset.FromString(known.shape).columns}
    return any(one.comment not in ("", said.get(one.name)) for one in Asset.FromString(schema.shape).columns)


def _digest(schema: Schema, canonical: str) -> str:
    references = sorted((one.name, one.subject, one.version) for one in schema.references)
    return digest(repr((schema.type, canonical, references)))
