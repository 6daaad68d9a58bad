"""Reading a proposed schema from a file or from standard input."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Any

from metagate.model import limits
from metagate.model.errors import InvalidArgument, InvalidFile
from metagate.v1.verdict_pb2 import SchemaText

MOST_IMPORTS = 1_000
# Half a request, which leaves room for what the record of an offline check adds.
MOST_BYTES = limits.REQUEST_BYTES // 2


class SchemaFormat(StrEnum):
    AVRO = "avro"
    JSON_SCHEMA = "json_schema"
    PROTOBUF = "protobuf"
    SQL = "sql"


_BY_SUFFIX = {
    ".avsc": SchemaFormat.AVRO,
    ".proto": SchemaFormat.PROTOBUF,
    **dict.fromkeys((".sql", ".ddl", ".hql"), SchemaFormat.SQL),
}
_ONLY_AVRO = ("record", "error", "enum", "fixed", "map", "int", "long", "float", "double", "bytes")
_AVRO_WORDS = re.compile(r'"type"\s*+:\s*+"(?:record|enum|fixed)"')
_LEADING_COMMENTS = re.compile(r"(?:\s++|(?://|--)[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_PROTOBUF_START = re.compile(r"(?:syntax|edition|package|import|option|message|enum)\b")
_SQL_START = re.compile(r"(?:create|alter|drop|begin|start|use|set|comment|rename)\b", re.IGNORECASE)
# Comments and strings are matched too, so that an `import` inside one is passed over.
_IMPORT = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|\bimport\s*+(?:(?:public|weak)\s*+)?["']([^"'\n]++)["']"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""",
    re.DOTALL,
)


def label_of(file: str) -> str:
    return "standard input" if file == "-" else file


def read_schema(
    file: str, given: SchemaFormat | None, import_paths: Sequence[Path], references: Sequence[str]
) -> SchemaText:
    """`file` is `-` for standard input, and each of `references` reads `NAME=FILE`."""
    text = _read(file)
    if not text.strip():
        raise InvalidFile([f"{label_of(file)}: there is no schema in it; to check a drop, give --drop"])
    found = given or _BY_SUFFIX.get(Path(file).suffix.lower()) or _recognise(text, file)
    schema = SchemaText(format=found.value, text=text)
    for reference in references:
        name, _, other = reference.partition("=")
        if not name or not other:
            raise InvalidArgument(f"cannot read --reference {reference!r}; write it as NAME=FILE")
        schema.references[name] = _read(other)
    if found is SchemaFormat.PROTOBUF:
        _add_imports(schema, [*import_paths, *_roots(file)])
    _require_small(schema.ByteSize(), "the schema with what it refers to")
    return schema


def _read(file: str) -> str:
    from metagate.formats.documents import decode_text

    try:
        if file == "-":
            raw = sys.stdin.buffer.read(MOST_BYTES + 1) if sys.stdin else b""
        else:
            with Path(file).open("rb") as stream:
                raw = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InvalidFile([f"{label_of(file)}: cannot be read: {error.strerror}"]) from None
    _require_small(len(raw), label_of(file))
    return decode_text(raw, label_of(file))


def _require_small(size: int, what: str) -> None:
    if size > MOST_BYTES:
        raise InvalidArgument(f"{what} is larger than the limit of {MOST_BYTES >> 20} MiB")


def _recognise(text: str, file: str) -> SchemaFormat:
    start = _LEADING_COMMENTS.sub("", text, count=1)
    if file.lower().endswith(".json") or start.startswith(("{", "[", '"')):
        try:
            is_avro = _is_avro(json.loads(text))
        except (ValueError, RecursionError):
            # The format's own reader may take it, or will say what is wrong.
            is_avro = bool(_AVRO_WORDS.search(text))
        return SchemaFormat.AVRO if is_avro else SchemaFormat.JSON_SCHEMA
    if _PROTOBUF_START.match(start):
        return SchemaFormat.PROTOBUF
    if _SQL_START.match(start):
        return SchemaFormat.SQL
    choices = ", ".join(SchemaFormat)
    raise InvalidFile([f"{label_of(file)}: cannot tell its format; give --schema-format: {choices}"])


def _is_avro(schema: Any) -> bool:
    """What both formats could read, such as `{"type": "string"}`, counts as JSON Schema."""
    if not isinstance(schema, dict):
        return isinstance(schema, str | list)
    if "$schema" in schema:
        return False
    kind, items = schema.get("type"), schema.get("items")
    if kind == "array":
        # JSON Schema has lists of items too, but never a bare name.
        members = items if isinstance(items, list) else [items]
        return any(map(_is_avro, members))
    return kind in _ONLY_AVRO or "logicalType" in schema


def _roots(file: str) -> list[Path]:
    """The file's folder, those above it up to the current one, and the current one."""
    here, folder = Path.cwd(), Path(file).resolve().parent
    if file == "-":
        return [here]
    return [folder, *(parent for parent in folder.parents if parent.is_relative_to(here)), here]


def _add_imports(schema: SchemaText, roots: Sequence[Path]) -> None:
    """What is not found is left to the compiler, which has the standard files and names any other."""
    waiting, size = [schema.text, *schema.references.values()], 0
    while waiting:
        for name in _imports(waiting.pop()):
            if name in schema.references:
                continue
            if found := next((root / name for root in roots if (root / name).is_file()), None):
                schema.references[name] = text = _read(str(found.absolute()))
                waiting.append(text)
                limits.require_within("imported files", len(schema.references), MOST_IMPORTS)
                _require_small(size := size + len(text), "what the schema imports")


def _imports(text: str) -> Iterator[str]:
    """Only plain relative names, so that a proposal cannot have any other file sent to the server."""
    for name in _IMPORT.findall(text):
        path = PurePosixPath(name)
        plain = len(name) < 256 and not path.is_absolute() and ".." not in path.parts
        if plain and name.endswith(".proto") and not name.startswith("google/protobuf/"):
            yield name
