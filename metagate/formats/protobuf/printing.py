"""Writes a file's descriptor as .proto text, which protoc compiles to the same descriptor."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from google.protobuf import text_encoding, text_format
from google.protobuf.descriptor_pb2 import Edition, FileDescriptorProto
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field

KEYWORDS = {number: name.removeprefix("TYPE_").lower() for name, number in Field.Type.items()}

_LABELS = {number: name.removeprefix("LABEL_").lower() for name, number in Field.Label.items()}
_VISIBILITY = {1: "local ", 2: "export "}
_LAST_FIELD_NUMBER = 2**29 - 1


def print_file(file: FileDescriptorProto, with_extensions: Callable[[Any], Any] = lambda each: each) -> str:
    """`with_extensions` parses an options message again, so that its custom options are known."""
    return "\n".join(_Printer(file, with_extensions).lines()) + "\n"


def json_name(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


class _Printer:
    """Parts of descriptors are `Any`, as files, messages and enums share members but no type."""

    def __init__(self, file: FileDescriptorProto, with_extensions: Callable[[Any], Any]) -> None:
        self._file = file
        self._syntax = file.syntax or "proto2"
        self._with_extensions = with_extensions

    def lines(self) -> Iterator[str]:
        file = self._file
        if self._syntax == "editions":
            yield f"edition = {_quoted(Edition.Name(file.edition).removeprefix('EDITION_'))};"
        else:
            yield f"syntax = {_quoted(self._syntax)};"
        if file.package:
            yield f"package {file.package};"
        public = set(file.public_dependency)
        for name, position in sorted((name, position) for position, name in enumerate(file.dependency)):
            yield f"import {'public ' * (position in public)}{_quoted(name)};"
        yield from (f"import option {_quoted(name)};" for name in sorted(file.option_dependency))
        yield from self._statements(file)
        yield ""
        yield from self._members(file, [], file.message_type)
        for service in file.service:
            methods = (line for method in service.method for line in self._method(method))
            yield from _block(f"service {service.name}", self._statements(service), methods)

    def _members(self, parent: Any, fields: Any, nested: Any) -> Iterator[str]:
        """Nested messages keep their order among those of maps and groups: records name them by position."""
        positions = {message.name: position for position, message in enumerate(nested)}
        groups = {_short(each) for each in (*fields, *parent.extension) if each.type == Field.TYPE_GROUP}
        implied = {each.name: each for each in nested if each.options.map_entry or each.name in groups}
        runs: dict[tuple[str, int], list[Any]] = {}
        for field in fields:
            in_oneof = field.HasField("oneof_index") and not field.proto3_optional
            runs.setdefault(("oneof", field.oneof_index) if in_oneof else ("", field.number), []).append(
                field
            )
        printed = 0
        for (kind, index), run in runs.items():
            until = next((positions[_short(each)] for each in run if _implied(each, implied)), printed)
            yield from self._messages(nested[printed:until], implied)
            printed = max(printed, until)
            lines = (line for field in run for line in self._field(field, implied, labelled=not kind))
            if kind:
                oneof = parent.oneof_decl[index]
                lines = (line for line in _block(f"oneof {oneof.name}", self._statements(oneof), lines))
            yield from lines
        yield from self._messages(nested[printed:], implied)
        for enum in parent.enum_type:
            values = (f"{each.name} = {each.number}{_bracketed(self._options(each))};" for each in enum.value)
            head = f"{_VISIBILITY.get(enum.visibility, '')}enum {enum.name}"
            yield from _block(head, self._statements(enum), values, self._reserved(enum, past_end=0))
        for extended, added in groupby(parent.extension, lambda field: field.extendee):
            lines = (line for field in added for line in self._field(field, implied, labelled=True))
            yield from _block(f"extend {extended}", lines)

    def _messages(self, messages: Iterable[Any], implied: dict[str, Any]) -> Iterator[str]:
        for message in messages:
            if message.name not in implied:
                head = f"{_VISIBILITY.get(message.visibility, '')}message {message.name}"
                yield from _block(head, self._body(message))

    def _body(self, message: Any) -> Iterator[str]:
        yield from self._statements(message)
        yield from self._members(message, message.field, message.nested_type)
        yield from self._reserved(message, past_end=1)
        for numbers in message.extension_range:
            last = min(numbers.end - 1, _LAST_FIELD_NUMBER)
            yield f"extensions {numbers.start} to {last}{_bracketed(self._options(numbers))};"

    def _field(self, field: Any, implied: dict[str, Any], *, labelled: bool) -> Iterator[str]:
        options = self._options(field)
        if field.json_name not in ("", json_name(field.name)):
            options.insert(0, f"json_name = {_quoted(field.json_name)}")
        if field.HasField("default_value"):
            spelled = {
                Field.TYPE_STRING: _quoted(field.default_value),
                Field.TYPE_BYTES: f'"{field.default_value}"',
            }
            options.insert(0, f"default = {spelled.get(field.type, field.default_value)}")
        stated = self._syntax == "proto2" or field.proto3_optional or field.label == Field.LABEL_REPEATED
        label = f"{_LABELS[field.label]} " if labelled and stated else ""
        tail = f"= {field.number}{_bracketed(options)}"
        inner = _implied(field, implied)
        if inner is None:
            yield f"{label}{_type(field)} {field.name} {tail};"
        elif field.type == Field.TYPE_GROUP:
            yield from _block(f"{label}group {inner.name} {tail}", self._body(inner))
        else:
            yield f"map<{', '.join(map(_type, inner.field))}> {field.name} {tail};"

    def _method(self, method: Any) -> Iterator[str]:
        takes = "stream " * method.client_streaming + method.input_type
        gives = "stream " * method.server_streaming + method.output_type
        return _block(f"rpc {method.name}({takes}) returns ({gives})", self._statements(method))

    def _reserved(self, parent: Any, past_end: int) -> Iterator[str]:
        for first, last in sorted((each.start, each.end - past_end) for each in parent.reserved_range):
            yield f"reserved {first};" if first == last else f"reserved {first} to {last};"
        for name in sorted(parent.reserved_name):
            yield f"reserved {name if self._syntax == 'editions' else _quoted(name)};"

    def _statements(self, parent: Any) -> list[str]:
        return [f"option {option};" for option in self._options(parent)]

    def _options(self, parent: Any) -> list[str]:
        if not parent.HasField("options"):
            return []
        return [
            f"{f'({option.full_name})' if option.is_extension else option.name} = {_value(option, value)}"
            for option, held in self._with_extensions(parent.options).ListFields()
            if option.name != "uninterpreted_option"
            for value in (held if option.is_repeated else [held])
        ]


def _block(head: str, *parts: Iterable[str]) -> Iterator[str]:
    yield f"{head} {{"
    yield from (f"  {line}" for part in parts for line in part)
    yield "}"


def _short(field: Any) -> str:
    return str(field.type_name).rpartition(".")[2]


def _implied(field: Any, implied: dict[str, Any]) -> Any:
    """The message that the field's own declaration defines: a map's entry, or a group."""
    found = implied.get(_short(field))
    if found is None or field.type == Field.TYPE_GROUP:
        return found
    entry = json_name(f"_{field.name}") + "Entry"
    return found if field.label == Field.LABEL_REPEATED and found.name == entry else None


def _type(field: Any) -> str:
    return str(field.type_name or KEYWORDS[field.type])


def _bracketed(options: list[str]) -> str:
    return f" [{', '.join(options)}]" if options else ""


def _quoted(text: Any) -> str:
    """Takes text or bytes."""
    return f'"{text_encoding.CEscape(text, as_utf8=isinstance(text, str))}"'


def _value(option: Any, value: Any) -> str:
    if option.message_type:
        return f"{{ {text_format.MessageToString(value, as_one_line=True)} }}"
    if option.enum_type and value in option.enum_type.values_by_number:
        return str(option.enum_type.values_by_number[value].name)
    return _quoted(value) if isinstance(value, str | bytes) else str(value).lower()
