"""Reads a compiled message's fields as columns."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from metagate.formats.expansion import (
    Field,
    Measured,
    References,
    UnreadableSchema,
    as_columns,
    container,
    placeholder,
    scalar,
    settle,
    settle_fields,
)
from metagate.formats.protobuf.loading import Loaded, load_schema
from metagate.formats.protobuf.printing import KEYWORDS
from metagate.model import limits
from metagate.model.types import STRING, UNKNOWN, DataType
from metagate.v1.model_pb2 import Column

_DECIMAL = "confluent.type.Decimal"
_UNSIGNED_64 = DataType("decimal", (20, 0))
_SPELLINGS = {
    DataType("boolean"): "bool google.protobuf.BoolValue",
    DataType("int32"): "int32 sint32 sfixed32 google.protobuf.Int32Value",
    DataType(
        "int64"
    ): "int64 sint64 sfixed64 uint32 fixed32 google.protobuf.Int64Value google.protobuf.UInt32Value",
    _UNSIGNED_64: "uint64 fixed64 google.protobuf.UInt64Value",
    DataType("float32"): "float google.protobuf.FloatValue",
    DataType("float64"): "double google.protobuf.DoubleValue",
    STRING: "string google.protobuf.StringValue",
    DataType("binary"): "bytes google.protobuf.BytesValue",
    DataType("date"): "google.type.Date",
    DataType("time", (9,)): "google.type.TimeOfDay",
    DataType("timestamptz", (9,)): "google.protobuf.Timestamp",
    DataType("interval"): "google.protobuf.Duration",
    DataType("json"): "google.protobuf.Struct google.protobuf.Value google.protobuf.ListValue",
    DataType("decimal"): f"google.type.Decimal {_DECIMAL}",
    DataType("variant"): "confluent.type.Variant",
}
_SCALARS = {name: found for found, names in _SPELLINGS.items() for name in names.split()}

# Field numbers: of the first message's fields in a file, and of Confluent's option and its members.
_FIRST_MESSAGE_FIELDS = [4, 0, 2]
_META, _META_DOC, _META_PARAMETERS = 1088, 1, 2


def read_protobuf_schema(text: str, references: References, remaining: Callable[[], float]) -> list[Column]:
    """The fields of the file's first message. Where a message refers to itself, that member is `unknown`.

    `remaining` gives the seconds left. What it raises ends protoc, and is passed on.
    """
    columns = first_message_columns(load_schema(text, references, remaining))
    if columns is None:
        raise UnreadableSchema("it defines no message")
    return columns


def first_message_columns(loaded: Loaded) -> list[Column] | None:
    files, pool = loaded
    if (file := file_with_messages(files)) is None:
        return None
    message = pool.FindFileByName(file.name).message_types_by_name[file.message_type[0].name]
    comments = {
        place.path[3]: _comment(place.leading_comments or place.trailing_comments)
        for place in file.source_code_info.location
        if len(place.path) == 4 and place.path[:3] == _FIRST_MESSAGE_FIELDS
    }
    whole = placeholder()
    reader = _Reader(message.full_name, whole)
    fields = (
        Field(
            field.name, reader.read(field, 0), declared_type(field), _doc(field) or comments.get(position, "")
        )
        for position, field in enumerate(message.fields)
    )
    return as_columns(settle_fields(whole, fields))


def file_with_messages(files: FileDescriptorSet) -> FileDescriptorProto | None:
    """A file of one public import and no message stands for the file that it imports."""
    by_name = {file.name: file for file in files.file}
    file = files.file[-1]
    while not file.message_type:
        if len(file.public_dependency) != 1:
            return None
        file = by_name[file.dependency[file.public_dependency[0]]]
    return file


class _Reader:
    """Reads each message once and shares it. Fields are `Any`, as each runtime has its own class."""

    def __init__(self, top: str, whole: Measured) -> None:
        self._messages = {top: whole}

    def read(self, field: Any, depth: int) -> Measured:
        if depth > limits.TYPE_NESTING:
            return scalar(UNKNOWN)
        if is_map(field):
            return container("map", [self.read(member, depth + 1) for member in field.message_type.fields])
        found = self._element(field, depth + 1)
        if field.is_repeated:
            return container("list", [found])
        return found._replace(nullable=field.has_presence and not field.is_required)

    def _element(self, field: Any, depth: int) -> Measured:
        if field.enum_type:
            return scalar(STRING)
        name = _element_name(field)
        if name == _DECIMAL:
            return scalar(_decimal(field))
        # A message outside any package may be named like a keyword.
        if not field.message_type or ("." in name and name in _SCALARS):
            return scalar(_SCALARS[name])
        if name not in self._messages:
            waiting = self._messages[name] = placeholder()
            fields = field.message_type.fields
            members = [self.read(member, depth) for member in fields]
            self._messages[name] = settle(
                waiting, container("struct", members, [member.name for member in fields])
            )
        return self._messages[name]


def is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _element_name(field: Any) -> str:
    named = field.message_type or field.enum_type
    return str(named.full_name) if named else KEYWORDS[field.type]


def declared_type(field: Any) -> str:
    if is_map(field):
        return f"map<{', '.join(map(_element_name, field.message_type.fields))}>"
    return f"repeated {_element_name(field)}" if field.is_repeated else _element_name(field)


def _comment(text: str | bytes) -> str:
    lines = (text.decode(errors="replace") if isinstance(text, bytes) else text).splitlines()
    return "\n".join(line.strip() for line in lines).strip()


def _doc(field: Any) -> str:
    return b"".join(_meta(field, _META_DOC)).decode(errors="replace")


def _decimal(field: Any) -> DataType:
    parameters = {
        b"".join(_members(entry, 1)): b"".join(_members(entry, 2)) for entry in _meta(field, _META_PARAMETERS)
    }
    with suppress(KeyError, ValueError):
        precision, scale = int(parameters[b"precision"]), int(parameters.get(b"scale", b"0"))
        if 0 <= scale <= precision and 0 < precision < 2**31:
            return DataType("decimal", (precision, scale))
    return DataType("decimal")


def _meta(field: Any, number: int) -> Iterator[bytes]:
    for meta in _members(field.GetOptions().SerializeToString(), _META):
        yield from _members(meta, number)


def _members(message: bytes, number: int) -> list[bytes]:
    """Read from the wire format, since this process has no class for Confluent's option."""
    try:
        fields: Any = UnknownFieldSet(Empty.FromString(message))  # Its stubs omit iteration.
    except DecodeError:
        return []
    return [field.data for field in fields if field.field_number == number and isinstance(field.data, bytes)]
