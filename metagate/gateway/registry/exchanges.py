"""What Confluent's requests hold, and what its replies do."""

import re
from typing import Any, TypeVar

import msgspec
from aiohttp import web
from msgspec import Struct

from metagate.catalog.pacing import by_size
from metagate.catalog.registry.faults import Code, Invalid
from metagate.catalog.registry.naming import LARGEST, LATEST, read_subject
from metagate.catalog.registry.reading import Found, Listing
from metagate.catalog.registry.schemas import AVRO, Reference, Schema
from metagate.catalog.registry.service import Registry
from metagate.catalog.registry.visit import Visit
from metagate.gateway.http_bodies import WrongMediaType, read_body
from metagate.model.errors import InvalidArgument

MEDIA_TYPES = (
    "application/vnd.schemaregistry.v1+json",
    "application/vnd.schemaregistry+json",
    "application/json",
)
_ANY_CONTEXT = re.compile(r"^:[.*]:")
_NUMBER = re.compile(r"-?[0-9]{1,10}")

T = TypeVar("T")


class Proposal(Struct, rename="camel"):
    schema: str | None = None
    schema_type: str | None = None
    references: list[Reference] | None = None
    metadata: dict[str, Any] | None = None
    rule_set: dict[str, Any] | None = None
    id: int | None = None
    version: int | None = None

    def as_schema(self) -> Schema:
        references = (
            Reference(one.name, _ANY_CONTEXT.sub("", one.subject), one.version)
            for one in self.references or ()
        )
        contract = {"metadata": self.metadata, "ruleSet": self.rule_set}
        return Schema(
            (self.schema_type or AVRO).upper(),
            self.schema or "",
            tuple(references),
            {key: part for key, part in contract.items() if part},
        )


class Exchange:
    """One request, from a caller who has been let in."""

    def __init__(self, registry: Registry, visit: Visit, request: web.BaseRequest, names: list[str]) -> None:
        """`names` are the segments of the path that vary."""
        self.registry = registry
        self.visit = visit
        self.names = names
        self.query = request.query
        self._request = request

    @property
    def subject(self) -> str:
        """Empty on the routes for the whole registry."""
        return read_subject(self.names[0]) if self.names else ""

    @property
    def version(self) -> int:
        text = self.names[1].strip().lower()
        number = LATEST if text == "latest" else int(text) if _NUMBER.fullmatch(text) else 0
        if number != LATEST and not 0 < number <= LARGEST:
            raise Invalid(
                Code.BAD_VERSION, f'a version is a number from 1 to {LARGEST}, or "latest", or -1 for that'
            )
        return number

    def text(self, name: str) -> str:
        """A subject, or the start of one."""
        if "\x00" in (text := self.query.get(name, "")):
            raise InvalidArgument(f"{name} holds a NUL character")
        return _ANY_CONTEXT.sub("", text)

    def flag(self, name: str) -> bool:
        if (word := self.query.get(name, "").lower()) not in ("", "true", "false"):
            raise InvalidArgument(f"{name} must be true or false")
        return word == "true"

    def listing(self, most: int | None = None) -> Listing:
        offset, limit = self._number("offset", 0), self._number("limit", -1)
        return Listing(
            self.text("subjectPrefix"),
            self.flag("deleted"),
            # The Python client spells it so.
            self.flag("deletedOnly") or self.flag("deleted_only"),
            max(offset, 0),
            most if limit < 0 else min(limit, most or limit),
        )

    async def body(self, shape: type[T]) -> T:
        # A missing type counts as octet-stream, which Confluent's takes too.
        if self._request.content_type not in (*MEDIA_TYPES, "application/octet-stream"):
            raise WrongMediaType(f"set Content-Type to {MEDIA_TYPES[0]} or {MEDIA_TYPES[-1]}")
        data = (await read_body(self._request)).removeprefix(b"\xef\xbb\xbf")
        return await by_size(len(data), _decode, data, shape)

    def schema_reply(self, schema: Schema) -> dict[str, Any]:
        reply: dict[str, Any] = {"guid": schema.guid, "schema": self.schema_text(schema), **schema.contract}
        if schema.type != AVRO:
            reply["schemaType"] = schema.type
        if schema.references:
            reply["references"] = schema.references
        return reply

    def version_reply(self, found: Found) -> dict[str, Any]:
        version = found.version
        reply = {"subject": version.subject, "version": version.number, "id": version.id}
        return reply | self.schema_reply(found.schema) | ({"deleted": True} if version.deleted else {})

    def schema_text(self, schema: Schema) -> str:
        wanted = self.query.get("format", "").lower() == "serialized"
        return schema.serialized if wanted and schema.serialized else schema.text

    def _number(self, name: str, default: int) -> int:
        if not _NUMBER.fullmatch(text := self.query.get(name) or str(default)):
            raise InvalidArgument(f"{name} must be a whole number")
        return int(text)


def _decode(data: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.ValidationError as error:
        if shape is Proposal:
            raise Invalid(Code.BAD_SCHEMA, f"the request is not valid: {error}") from None
        raise InvalidArgument(f"the request is not valid: {error}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidArgument(f"the body is not JSON in UTF-8: {error}") from None
