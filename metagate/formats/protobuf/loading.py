"""Loads a schema that is .proto text or, as some serializers send it, a FileDescriptorProto in base64."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError

from metagate.formats.expansion import References, UnreadableSchema
from metagate.formats.protobuf.compiler import MAIN, compile_schema
from metagate.formats.protobuf.printing import print_file

# Any .proto text that says something has a brace or a semicolon.
_BASE64 = re.compile(r"\s*+[A-Za-z0-9+/][A-Za-z0-9+/\r\n]*+={0,2}\s*+")
_BUILT_IN = "google/protobuf/descriptor.proto"


class Loaded(NamedTuple):
    files: FileDescriptorSet
    """The schema's file comes last, after all that it imports."""
    pool: DescriptorPool


def is_serialized(text: str) -> bool:
    return _BASE64.fullmatch(text) is not None


def load_schema(text: str, references: References, remaining: Callable[[], float]) -> Loaded:
    """`remaining` gives the seconds left. What it raises ends protoc, and is passed on."""
    if is_serialized(text):
        file = _decode(text, "it")
        file.name = MAIN
        files = FileDescriptorSet()
        if file.dependency:
            files = _compile(
                print_file(FileDescriptorProto(dependency=file.dependency)), references, remaining
            )
            del files.file[-1]
        files.file.append(file)
    else:
        files = _compile(text, references, remaining)
    pool = DescriptorPool()
    try:
        for each in files.file:
            pool.Add(each)
    except TypeError as error:
        if is_serialized(text):
            raise UnreadableSchema(f"its descriptor is not valid: {str(error)[:300]}") from None
        raise UnreadableSchema("it is past the limits of the Protobuf runtime") from None
    return Loaded(files, pool)


def _compile(text: str, references: References, remaining: Callable[[], float]) -> FileDescriptorSet:
    sources = [(name, _as_text(name, each)) for name, each in references if name != _BUILT_IN]
    try:
        return compile_schema(text, sources, remaining)
    except OSError as error:
        raise UnreadableSchema(
            f"protoc could not run ({error.strerror}); check that TMPDIR is writable"
        ) from None


def _as_text(name: str, text: str) -> str:
    if not is_serialized(text):
        return text
    what = f'its reference "{name[:200]}"'
    with well_formed(what):
        return print_file(_decode(text, what))


def _decode(text: str, what: str) -> FileDescriptorProto:
    try:
        file = FileDescriptorProto.FromString(base64.b64decode(text))
    except (ValueError, DecodeError):
        raise UnreadableSchema(f"{what} is neither .proto text nor a FileDescriptorProto in base64") from None
    file.ClearField("source_code_info")
    return file


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """A descriptor that protoc did not make may hold any index, and bytes where text belongs."""
    try:
        yield
    except UnreadableSchema:
        raise
    except (DecodeError, LookupError, TypeError, ValueError):
        raise UnreadableSchema(f"{what} is a descriptor that no .proto file compiles to") from None
