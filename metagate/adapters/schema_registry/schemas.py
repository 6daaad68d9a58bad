"""Reads a subject's schema as columns or as text, with the schemas that it refers to."""

from contextlib import suppress

from metagate.adapters.call import Call
from metagate.adapters.schema_registry.api import Reference, RegistryApi, Version
from metagate.adapters.schema_registry.subjects import referenced_subject
from metagate.formats.avro import read_avro_value
from metagate.formats.expansion import References, UnreadableSchema
from metagate.formats.json_schema import read_json_schema
from metagate.formats.protobuf import read_protobuf_schema
from metagate.model import limits
from metagate.model.errors import NotFound, SourceRefused
from metagate.v1.model_pb2 import Column
from metagate.v1.verdict_pb2 import SchemaText

_REFERENCES = 250
_CHARACTERS = 4_000_000
_VERSIONS = 1_000
_BYTES_OF_VERSIONS = 32 * 1024**2
_FORMATS = {"AVRO": "avro", "JSON": "json_schema", "PROTOBUF": "protobuf"}


def read_columns(api: RegistryApi, version: Version, call: Call) -> list[Column]:
    """Raises `UnreadableSchema` for a fault of the schema's, and `Unavailable` for the registry's."""
    references = _Gatherer(api, call).gather(version)
    match version.type:
        case "AVRO":
            columns = read_avro_value(version.schema, references)
        case "JSON":
            columns = read_json_schema(version.schema, references)
        case "PROTOBUF":
            columns = read_protobuf_schema(version.schema, references, call.remaining)
        case _:
            raise UnreadableSchema("it is not Avro, JSON Schema or Protobuf")
    if len(columns) > limits.COLUMNS:
        raise UnreadableSchema(f"it has more than {limits.COLUMNS:,} fields")
    return columns


def read_texts(api: RegistryApi, subject: str, call: Call, *, every: bool) -> list[SchemaText]:
    latest = api.latest(subject, call)
    numbers = sorted(one for one in api.versions(subject, call) if one < latest.version) if every else []
    if len(numbers) >= _VERSIONS:
        raise SourceRefused(f"the subject has more than {_VERSIONS:,} versions")
    texts, size = [], 0
    for number in numbers:
        # One that was deleted since it was listed no longer counts.
        with suppress(NotFound):
            texts.append(_text(api, api.numbered(subject, number, call), call))
            size += texts[-1].ByteSize()
        if size > _BYTES_OF_VERSIONS:
            raise SourceRefused(f"the subject's versions take more than {_BYTES_OF_VERSIONS >> 20} MiB")
    return [*texts, _text(api, latest, call)]


def _text(api: RegistryApi, version: Version, call: Call) -> SchemaText:
    try:
        references = _Gatherer(api, call).gather(version)
    except UnreadableSchema as error:
        raise SourceRefused(f"version {version.version} of the schema could not be read: {error}") from None
    return SchemaText(
        format=_FORMATS.get(version.type, version.type.lower()),
        text=version.schema,
        references=dict(references),
        version=version.version,
    )


class _Gatherer:
    """Follows each reference once, so that a circle of them ends."""

    def __init__(self, api: RegistryApi, call: Call) -> None:
        self._api = api
        self._call = call
        self._seen: set[Reference] = set()
        self._gathered: list[tuple[str, str]] = []
        self._characters = 0

    def gather(self, version: Version) -> References:
        self._characters += len(version.schema)
        if self._characters > _CHARACTERS:
            raise UnreadableSchema(f"with its references it is longer than {_CHARACTERS:,} characters")
        for stated in version.references or ():
            reference = Reference(
                stated.name, referenced_subject(stated.subject, version.subject), stated.version
            )
            if reference in self._seen:
                continue
            self._seen.add(reference)
            if len(self._seen) > _REFERENCES:
                raise UnreadableSchema(f"it has more than {_REFERENCES} references")
            referenced = self._fetch(reference)
            self.gather(referenced)
            self._gathered.append((reference.name, referenced.schema))
        return self._gathered

    def _fetch(self, reference: Reference) -> Version:
        try:
            return self._api.referenced(reference.subject, reference.version, self._call)
        except (NotFound, SourceRefused) as error:
            fault = "does not exist" if isinstance(error, NotFound) else "the mount may not read"
            raise UnreadableSchema(
                f'it refers to version {reference.version} of "{reference.subject[:200]}", which {fault}'
            ) from None
