"""The API's page, from the protos' comments and the roles of the method table."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    MethodDescriptorProto,
)

from metagate.gateway.methods import METHODS
from reference_pages.markdown import described, document, link, table

_INTRODUCTION = """\
The calls of the package `metagate.v1`. [API](../api.md) explains the transports, names, errors and limits.
A call's [role](../authentication.md#roles) is the least that may make it; the policy may ask for more.
`T[]` is a repeated field, and `T?` one where unset differs from empty."""
_COLUMNS = ("Field", "Type", "Meaning")


class _Message(NamedTuple):
    meaning: str
    rows: list[tuple[str, str, str]]


def compile_protos(folder: Path) -> Sequence[FileDescriptorProto]:
    """The generated modules will not do, since they have lost the comments."""
    with TemporaryDirectory() as scratch:
        output = Path(scratch, "protos.binpb")
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "--include_source_info", f"-I{folder}"]
        subprocess.run([*protoc, f"-o{output}", *sorted(folder.rglob("*.proto"))], check=True)
        return sorted(FileDescriptorSet.FromString(output.read_bytes()).file, key=lambda file: file.name)


def page(protos: Sequence[FileDescriptorProto]) -> str:
    messages = {name: message for file in protos for name, message in _messages(file)}
    roles = {(method.service, method.name): method.role.name.lower() for method in METHODS}
    homes: dict[str, str] = {}
    index, blocks = [], []
    for file in protos:
        for number, service in enumerate(file.service):
            place = (file.SERVICE_FIELD_NUMBER, number)
            index.append((link(service.name), ", ".join(link(call.name) for call in service.method)))
            blocks += [f"## {service.name}", _comment(file, service.name, *place)]
            for position, call in enumerate(service.method):
                meaning = _comment(file, call.name, *place, service.METHOD_FIELD_NUMBER, position)
                role = roles[f"{file.package}.{service.name}", call.name]
                transport = " gRPC only." if call.server_streaming else ""
                blocks += [f"### {call.name}", f"{meaning} Role: `{role}`.{transport}"]
                blocks.append(table(_COLUMNS, _exchange(call, messages, homes)))
    blocks.append("## Messages")
    for name in sorted(messages.keys() - homes.keys()):
        homes[name] = name
        blocks += [f"### {name}", messages[name].meaning, table(_COLUMNS, messages[name].rows)]
    blocks = [_INTRODUCTION, table(("Service", "Calls"), index), *(_linked(text, homes) for text in blocks)]
    return document("API reference", "the protos and the method table", blocks)


def _exchange(
    call: MethodDescriptorProto, messages: dict[str, _Message], homes: dict[str, str]
) -> Iterator[Sequence[str]]:
    """A message is spelt out at the first call that has it, which `homes` then names."""
    for side, full_name, streams in (
        ("Request", call.input_type, call.client_streaming),
        ("Reply", call.output_type, call.server_streaming),
    ):
        name = full_name.rpartition(".")[2]
        label = f"**{side} stream**" if streams else f"**{side}**"
        if name in homes:
            yield label, f"`{name}`", messages[name].meaning
        else:
            homes[name] = call.name
            yield label, name, messages[name].meaning
            yield from messages[name].rows


def _linked(text: str, homes: dict[str, str]) -> str:
    return re.sub(
        r"`(\w+)(\[\]|\?)?`",
        lambda match: f"[{match[0]}](#{homes[match[1]].lower()})" if match[1] in homes else match[0],
        text,
    )


def _messages(file: FileDescriptorProto) -> Iterator[tuple[str, _Message]]:
    for number, message in enumerate(file.message_type):
        if file.enum_type or message.enum_type or not all(n.options.map_entry for n in message.nested_type):
            raise ValueError(f"{file.name}: {__name__} cannot show enums or nested messages; add that")
        place = (file.MESSAGE_TYPE_FIELD_NUMBER, number)
        rows = []
        for position, field in enumerate(message.field):
            what = f"{message.name}.{field.name}"
            meaning = _comment(file, what, *place, message.FIELD_FIELD_NUMBER, position)
            if field.HasField("oneof_index") and not field.proto3_optional:
                meaning = f"One of `{message.oneof_decl[field.oneof_index].name}`. {meaning}"
            rows.append((f"`{field.name}`", f"`{_type(field, message)}`", meaning))
        yield message.name, _Message(_comment(file, message.name, *place), rows)


def _type(field: FieldDescriptorProto, message: DescriptorProto) -> str:
    name = field.type_name.rpartition(".")[2] or field.Type.Name(field.type).removeprefix("TYPE_").lower()
    for entry in message.nested_type:
        if entry.name == name:
            return f"map<{', '.join(_type(part, entry) for part in entry.field)}>"
    if field.label == field.LABEL_REPEATED:
        return f"{name}[]"
    return f"{name}?" if field.proto3_optional else name


def _comment(file: FileDescriptorProto, what: str, *path: int) -> str:
    found = (each.leading_comments for each in file.source_code_info.location if tuple(each.path) == path)
    text = re.sub(r"buf:lint:.*", "", next(found, ""))
    return described(text, f"{file.name}: {what}", "write a comment above it")
