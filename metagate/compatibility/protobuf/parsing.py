"""Parses a Protobuf schema, and gives it in both of its forms."""

import base64
import time
from collections.abc import Iterable
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from metagate.compatibility.comparison import Reading
from metagate.compatibility.protobuf.wire import unreadable
from metagate.formats.expansion import References, UnreadableSchema
from metagate.formats.protobuf.loading import is_serialized, load_schema, well_formed
from metagate.formats.protobuf.messages import file_with_messages, first_message_columns
from metagate.formats.protobuf.printing import print_file
from metagate.model.errors import DeadlineExceeded

# protoc has five seconds of processor time. This is for a machine too busy to give it them.
_WAIT_SECONDS = 30
# What Confluent's registry calls a file that came without a name.
_FILE_NAME = "default"
_FRACTIONS = (FieldDescriptorProto.TYPE_FLOAT, FieldDescriptorProto.TYPE_DOUBLE)


def read(text: str, references: References) -> Reading:
    end = time.monotonic() + _WAIT_SECONDS

    def remaining() -> float:
        if (left := end - time.monotonic()) <= 0:
            raise DeadlineExceeded(f"protoc did not finish within {_WAIT_SECONDS} seconds; try again")
        return left

    files, pool = loaded = load_schema(text, references, remaining)
    with well_formed("it"):
        columns = first_message_columns(loaded) or []
        file = FileDescriptorProto()
        file.CopyFrom(files.file[-1])
        if not (file.message_type or file.enum_type or file.extension or file.service or file.dependency):
            raise UnreadableSchema("it defines nothing")
        built = pool.FindFileByName(file.name)
        _spell_out(file.extension, built.extensions_by_name)
        _spell_out_messages(file.message_type, built.message_types_by_name)
        file.ClearField("source_code_info")
        file.name = _FILE_NAME
        canonical = print_file(file, lambda options: _with_extensions(options, pool))
    main = file_with_messages(files) or file
    model = (main, pool)
    if is_serialized(text):
        return Reading(canonical, columns, model, unreadable, canonical, "".join(text.split()))
    serialized = base64.b64encode(file.SerializeToString()).decode()
    return Reading(canonical, columns, model, unreadable, text, serialized)


def _spell_out_messages(messages: Iterable[Any], built: Any) -> None:
    for message in messages:
        own = built[message.name]
        _spell_out(message.field, own.fields_by_name)
        _spell_out(message.extension, own.extensions_by_name)
        _spell_out_messages(message.nested_type, own.nested_types_by_name)


def _spell_out(fields: Iterable[Any], built: Any) -> None:
    """Only protoc's own descriptors are sure to name types in full, and to spell numbers its way."""
    for field in fields:
        own = built[field.name]
        if named := own.message_type or own.enum_type:
            field.type_name = f".{named.full_name}"
            if not field.HasField("type"):
                field.type = own.type
        if field.HasField("default_value") and field.type in _FRACTIONS:
            field.default_value = repr(own.default_value)


def _with_extensions(options: Any, pool: DescriptorPool) -> Any:
    try:
        kind = pool.FindMessageTypeByName(options.DESCRIPTOR.full_name)
    except KeyError:  # Nothing imports descriptor.proto, so nothing extends it.
        return options
    return GetMessageClass(kind).FromString(options.SerializeToString())
