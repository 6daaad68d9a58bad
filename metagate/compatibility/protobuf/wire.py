"""The changes to a Protobuf file that keep one version from reading what another wrote."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from metagate.compatibility.comparison import Check, Finding, listed, shown
from metagate.formats.protobuf.messages import declared_type, is_map
from metagate.formats.protobuf.printing import KEYWORDS

Path = tuple[str, ...]

_ALIKE = (
    "int32 int64 uint32 uint64 bool enum",
    "sint32 sint64",
    "string bytes",
    "fixed32 sfixed32",
    "fixed64 sfixed64",
)
_ENCODING = {keyword: group for group in _ALIKE for keyword in group.split()}
# A reader of one takes the last of many, and a reader of many takes one.
_DELIMITED = ("string", "bytes", "message", "group")


def unreadable(reader: Any, writer: Any, check: Check) -> Iterator[Finding]:
    """Each side is a FileDescriptorProto and its pool. A message is reported at its nearest use."""
    return _Comparison(reader, writer, check).run()


class _Comparison:
    """Descriptors are `Any`, as each runtime has its own classes."""

    def __init__(self, reader: Any, writer: Any, check: Check) -> None:
        self._check = check
        self._packages = (reader[0].package, writer[0].package)
        self._read, self._written = _messages(*reader), _messages(*writer)
        self._seen: set[tuple[str, str]] = set()

    def run(self) -> Iterator[Finding]:
        check = self._check
        check.budget.spend(len(self._read) + len(self._written))
        if self._packages[0] != self._packages[1]:
            old, new = map(shown, check.old_and_new(*self._packages))
            cause = f"The package changes from {old} to {new}, which renames every message, so {check.harm}."
            yield Finding((), cause, f"Keep the package {old}, or publish to a new topic.")
        # A new message that only fields hold is never a record, and old readers skip those fields.
        held = set() if check.backward else _held(self._written, self._read, check)
        for position, (name, written) in enumerate(self._written.items()):
            # The first message's fields are the columns, so their paths do not start with its name.
            path = (name,) if position else ()
            if name in self._read:
                yield from self._walk(self._read[name], written, path)
            elif check.backward:
                cause = f"The message {shown(name)} is removed or renamed, so {check.harm}."
                yield Finding((name,), cause, f'Keep {shown(name)}, marked "option deprecated = true;".')
            elif not position or written.full_name not in held:
                cause = f"The message {shown(name)} is new, and old consumers cannot read a record of it."
                fix = f"Put {shown(name)} in a new field of an existing message, or in a schema of its own."
                yield Finding((name,), cause, fix)

    def _walk(self, reader: Any, writer: Any, path: Path) -> Iterator[Finding]:
        waiting = deque([(reader, writer, path)])
        while waiting:
            reader, writer, path = waiting.popleft()
            if (reader.full_name, writer.full_name) in self._seen:
                continue
            self._seen.add((reader.full_name, writer.full_name))
            self._check.budget.spend((1 + len(reader.fields) + len(writer.fields)) * (1 + len(path) // 100))
            read, written = dict(reader.fields_by_number), dict(writer.fields_by_number)
            for number in sorted(read.keys() | written.keys()):
                if number not in read or number not in written:
                    yield from self._one_sided(read.get(number) or written[number], number in read, path)
                    continue
                pair = read[number], written[number]
                inside = path if reader.GetOptions().map_entry else (*path, self._old(*pair).name)
                if finding := self._retyped(*pair, inside) or self._relabelled(*pair, inside):
                    yield finding
                elif pair[0].message_type:
                    waiting.append((pair[0].message_type, pair[1].message_type, inside))
            yield from self._oneofs(read, written, path)

    def _old(self, reader: Any, writer: Any) -> Any:
        return self._check.old_and_new(reader, writer)[0]

    def _one_sided(self, field: Any, in_reader: bool, path: Path) -> Iterator[Finding]:
        if field.is_required:
            name = shown(field.name)
            if in_reader == self._check.backward:
                change, fix = "added", f'Declare {name} "optional".'
            else:
                change, fix = "removed", f"Keep {name} as number {field.number}, and go on writing a value."
            harm = self._check.harm if in_reader else "the two versions disagree on what a valid record is"
            yield Finding((*path, field.name), f"The required field {name} is {change}, so {harm}.", fix)

    def _retyped(self, reader: Any, writer: Any, path: Path) -> Finding | None:
        if _encoding(reader, self._packages[0]) == _encoding(writer, self._packages[1]):
            return None
        old, new = self._check.old_and_new(reader, writer)
        was, now = declared_type(old), declared_type(new)
        if was == now:
            was, now = f"{was} as a {KEYWORDS[old.type]}", f"a {KEYWORDS[new.type]}"
        if old.containing_type.GetOptions().map_entry:
            cause = f"The type of the map's {old.name}s changes from {was} to {now}, so {self._check.harm}."
            return Finding(path, cause, f"Keep its {old.name}s as {was}; give the new map an unused number.")
        cause = f"The type of field number {old.number} changes from {was} to {now}, so {self._check.harm}."
        return Finding(
            path, cause, f"Keep number {old.number} as {was}; give the {now} field an unused number."
        )

    def _relabelled(self, reader: Any, writer: Any, path: Path) -> Finding | None:
        old, new = self._check.old_and_new(reader, writer)
        was, now = _label(old), _label(new)
        if was == now or (KEYWORDS[reader.type] in _DELIMITED and not reader.is_required):
            return None
        harm = self._check.harm
        if (_label(reader), _label(writer)) == ("optional", "required"):
            harm = "the two versions disagree on what a valid record is"
        cause = f"Field number {old.number} changes from {was} to {now}, so {harm}."
        return Finding(
            path, cause, f"Keep number {old.number} {was}; add an optional or repeated field instead."
        )

    def _oneofs(self, read: dict[int, Any], written: dict[int, Any], path: Path) -> Iterator[Finding]:
        backward, harm = self._check.backward, self._check.harm
        theirs = _oneofs(written)
        for name, members in _oneofs(read).items():
            shared = [written[number] for number in members if number in written]
            sources = filter(None, map(_oneof, shared))
            # A oneof that was only renamed is known by its members.
            same = name if name in theirs else next(sources, None)
            moved = [field for field in shared if _oneof(field) != same or same is None]
            if moved and (same is not None or len(moved) > 1):
                names = listed(field.name for field in moved)
                way, fix = ("into", "outside") if backward else ("out of", "inside")
                cause = (
                    f"Moving {names} {way} the oneof {shown(name)} means that {harm} that sets two of them."
                )
                yield Finding(
                    (*path, moved[0].name), cause, f"Keep {names} {fix} it; add new fields instead."
                )
            for number, field in theirs[same].items() if same else ():
                if number in members:
                    continue
                member = shown(field.name)
                if backward:
                    change, fix = "loses", f'Keep {member} in it, marked "[deprecated = true]".'
                else:
                    change, fix = "gains", f"Declare {member} outside it."
                cause = f"The oneof {shown(name)} {change} {member}, so {harm} that sets it."
                yield Finding((*path, field.name), cause, fix, mode_helps=True)


def _messages(file: Any, pool: Any) -> dict[str, Any]:
    """By their names within the package, outer ones first."""
    found = {}
    waiting = deque((message.name, message) for message in file.message_type)
    while waiting:
        name, message = waiting.popleft()
        if not message.options.map_entry:
            found[name] = pool.FindMessageTypeByName(f"{file.package}.{name}".removeprefix("."))
            waiting.extend((f"{name}.{inner.name}", inner) for inner in message.nested_type)
    return found


def _held(messages: dict[str, Any], known: dict[str, Any], check: Check) -> set[str]:
    """The full names of all that the known messages hold, directly or not."""
    held = set()
    waiting = [message for name, message in messages.items() if name in known]
    while waiting:
        fields = waiting.pop().fields
        check.budget.spend(len(fields))
        for field in fields:
            if field.message_type and field.message_type.full_name not in held:
                held.add(field.message_type.full_name)
                waiting.append(field.message_type)
    return held


def _encoding(field: Any, package: str) -> str:
    keyword = KEYWORDS[field.type]
    if is_map(field):
        return "map"
    if field.message_type:
        return f"{keyword} {field.message_type.full_name.removeprefix(f'{package}.')}"
    return _ENCODING.get(keyword, keyword)


def _label(field: Any) -> str:
    return "repeated" if field.is_repeated else "required" if field.is_required else "optional"


def _oneof(field: Any) -> str | None:
    """None also for the oneof that protoc puts around a proto3 `optional` field."""
    oneof = field.containing_oneof
    if oneof is None:
        return None
    implied = oneof.name.lstrip("X") == f"_{field.name.removeprefix('_')}" and len(oneof.fields) == 1
    return None if implied else str(oneof.name)


def _oneofs(fields: dict[int, Any]) -> dict[str, dict[int, Any]]:
    found: dict[str, dict[int, Any]] = {}
    for number, field in sorted(fields.items()):
        if name := _oneof(field):
            found.setdefault(name, {})[number] = field
    return found
