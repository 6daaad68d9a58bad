"""Avro's schema resolution. The library's own checker gives the same verdicts, but names no fields."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from metagate.compatibility.comparison import Check, Finding, listed, shown

LOGICAL_TYPE = "metagate.logicalType"
"""Where a parsed type keeps its `logicalType`: the library warns about those that it does not know."""

Path = tuple[str, ...]

_NAMED = ("record", "enum", "fixed")
_READ_AS = {
    "int": ("long", "float", "double"),
    "long": ("float", "double"),
    "float": ("double",),
    "string": ("bytes",),
    "bytes": ("string",),
}
_TIME_UNITS = ("date", "millis", "micros", "nanos")
_EMPTY = {"boolean": False, "string": "", "bytes": "", "array": [], "map": {}, "null": None}
_WRITTEN_AS = {
    "null": type(None),
    "boolean": bool,
    "array": list,
    **dict.fromkeys(("int", "long"), int),
    **dict.fromkeys(("string", "bytes", "fixed"), str),
    **dict.fromkeys(("map", "record"), dict),
}
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
_NEW_TOPIC = "publish to a new topic"


def unreadable(reader: Any, writer: Any, check: Check) -> Iterator[Finding]:
    """A named type that is used in several places is reported at the nearest."""
    return _Resolution(check).run(reader, writer)


class _Resolution:
    def __init__(self, check: Check) -> None:
        self._check = check
        self._waiting: deque[tuple[Any, Any, Path]] = deque()

    def run(self, reader: Any, writer: Any) -> Iterator[Finding]:
        self._waiting.append((reader, writer, ()))
        seen = set()
        while self._waiting:
            reader, writer, path = self._waiting.popleft()
            self._check.budget.spend(1 + len(path) // 20)
            lost = []
            for written in _branches(writer):
                self._check.budget.spend(len(_branches(reader)))
                if (read := _match(reader, written)) is None:
                    lost.append(written)
                elif (id(read), id(written)) not in seen:
                    seen.add((id(read), id(written)))
                    yield from self._inside(read, written, path)
            if lost:
                yield self._mismatch(reader, writer, lost, path)

    def _inside(self, reader: Any, writer: Any, path: Path) -> Iterator[Finding]:
        old, new = self._check.old_and_new(reader, writer)
        match _kind(reader):
            case "record":
                yield from self._fields(reader, writer, path)
            case "array":
                self._waiting.append((reader.items, writer.items, path))
            case "map":
                self._waiting.append((reader.values, writer.values, path))
            case "enum":
                yield from self._symbols(reader, writer, path)
            case "fixed" if reader.size != writer.size:
                cause = f"Its size changes from {old.size} to {new.size} bytes, so {self._check.harm}."
                yield Finding(path, cause, f'Keep "size": {old.size}, and {_beside(path)}.')
        if _misread(reader, writer):
            cause = f"Its type changes from {_spelled(old)} to {_spelled(new)}, so values would be misread."
            yield Finding(path, cause, f"Keep {_spelled(old)}, and {_beside(path)}.")

    def _fields(self, reader: Any, writer: Any, path: Path) -> Iterator[Finding]:
        self._check.budget.spend(len(reader.fields) + len(writer.fields))
        written, read = writer.fields_dict, reader.fields_dict
        only_written = [field for name, field in written.items() if name not in read]
        for field in reader.fields:
            names = [field.name, *(field.props.get("aliases") or ())]
            self._check.budget.spend(len(names) // 10)
            if source := next((written[name] for name in names if name in written), None):
                self._waiting.append((field.type, source.type, (*path, field.name)))
            elif not field.has_default or not _allows(field.type, field.default):
                alike = (each.name for each in only_written[:50] if each.type.type == field.type.type)
                yield self._no_default(field, next(alike, None), (*path, field.name))

    def _no_default(self, field: Any, other_name: str | None, path: Path) -> Finding:
        name, harm = shown(field.name), self._check.harm
        lack = "no default"
        if field.has_default:
            lack = f"a default of {shown(field.default)}, which its type does not allow"
        if self._check.backward:
            fix = f"Give {name} a default: {_default_for(field.type)}."
            if other_name:
                fix += f' If it is {shown(other_name)} renamed, add "aliases": [{shown(other_name)}] instead.'
            return Finding(path, f"The field {name} is added with {lack}, so {harm}.", fix)
        if self._check.transitive:
            fix = f"Keep {name}: a transitive mode needs it for as long as that version is registered."
        else:
            fix = f"Keep {name} and give it a default in this version; the next version can then remove it."
        return Finding(path, f"The field {name} is removed and had {lack}, so {harm}.", fix)

    def _symbols(self, reader: Any, writer: Any, path: Path) -> Iterator[Finding]:
        self._check.budget.spend((len(reader.symbols) + len(writer.symbols)) // 10)
        known = set(reader.symbols)
        unknown = listed(symbol for symbol in writer.symbols if symbol not in known)
        if not unknown or reader.props.get("default") in known:
            return
        if self._check.backward:
            change, fix = "loses", f'Keep {unknown}, or give the enum a "default" symbol to read instead.'
        elif self._check.transitive:
            change, fix = "gains", f"Leave out {unknown}, and {_beside(path)}."
        else:
            change, fix = (
                "gains",
                f'Give the enum a "default" symbol first; add {unknown} in the next version.',
            )
        cause = f"The enum {shown(reader.name)} {change} {unknown} with no default to fall back on"
        yield Finding(path, f"{cause}, so {self._check.harm}.", fix)

    def _mismatch(self, reader: Any, writer: Any, lost: list[Any], path: Path) -> Finding:
        old, new = self._check.old_and_new(reader, writer)
        cause = f"Its type changes from {_spelled(old)} to {_spelled(new)}, so {self._check.harm}."
        unused = [each for each in _branches(reader)[:50] if _match(writer, each) is None]
        renamed = next((each for each in unused if _kind(each) == _kind(lost[0]) in _NAMED), None)
        if renamed is not None:
            was = shown(self._check.old_and_new(renamed, lost[0])[0].fullname)
            fix = f"Keep the name {was}"
            fix += f', or add "aliases": [{was}].' if self._check.backward else ": old schemas know no other."
        elif self._check.backward and len(lost) < len(_branches(writer)):
            fix = f"Keep {' and '.join(map(_spelled, lost[:5]))} among its types."
        else:
            fix = f"Keep the type {_spelled(old)}, and {_beside(path)}."
        return Finding(path, cause, fix)


def _kind(schema: Any) -> str:
    return "record" if schema.type == "error" else str(schema.type)


def _branches(schema: Any) -> list[Any]:
    return schema.schemas if schema.type == "union" else [schema]


def _allows(schema: Any, default: Any) -> bool:
    """By its outermost value, and for any branch of a union."""
    for branch in _branches(schema):
        if branch.type == "enum":
            fits = default in branch.symbols
        elif branch.type in ("float", "double"):
            fits = type(default) in (int, float) or default in _NOT_FINITE
        else:
            fits = type(default) is _WRITTEN_AS[_kind(branch)]
        if fits:
            return True
    return False


def _match(reader: Any, written: Any) -> Any:
    """The branch that reads a written type: the same type, or else one that it is promoted to."""
    kind, branches = _kind(written), _branches(reader)
    alike = [branch for branch in branches if _kind(branch) == kind]
    if kind in _NAMED:
        exact = [branch for branch in alike if branch.fullname == written.fullname]
        alike = exact or [branch for branch in alike if _answers_to(branch, written)]
    return next(iter(alike or [each for each in branches if each.type in _READ_AS.get(kind, ())]), None)


def _answers_to(reader: Any, written: Any) -> bool:
    aliases = reader.props.get("aliases") or ()
    return reader.name == written.name or written.fullname in aliases or written.name in aliases


def _misread(reader: Any, writer: Any) -> bool:
    """Whether the same bytes stand for another number or time."""
    read, written = str(reader.props.get(LOGICAL_TYPE)), str(writer.props.get(LOGICAL_TYPE))
    if read == written == "decimal":
        room, needed = reader.props.get("precision"), writer.props.get("precision")
        narrower = isinstance(room, int) and isinstance(needed, int) and room < needed
        return narrower or bool(reader.props.get("scale", 0) != writer.props.get("scale", 0))
    timed = read.endswith(_TIME_UNITS) and written.endswith(_TIME_UNITS)
    return timed and read.removeprefix("local-") != written.removeprefix("local-")


def _spelled(schema: Any) -> str:
    if schema.type == "union":
        more = ", ..." if len(schema.schemas) > 5 else ""
        return f"[{', '.join(map(_spelled, schema.schemas[:5]))}{more}]"
    logical = schema.props.get(LOGICAL_TYPE)
    if logical == "decimal":
        return f"decimal({shown(schema.props.get('precision'))}, {shown(schema.props.get('scale', 0))})"
    if _kind(schema) in _NAMED:
        return f"{schema.type} {shown(schema.name)}"
    return f"{schema.type} ({shown(logical)})" if logical else str(schema.type)


def _default_for(schema: Any) -> str:
    first = next(iter(_branches(schema)), schema)
    if first.type in _EMPTY or first.type in ("int", "long", "float", "double"):
        plain = f'"default": {shown(_EMPTY.get(first.type, 0))}'
    elif first.type == "enum" and first.symbols:
        plain = f'"default": {shown(first.symbols[0])}'
    else:
        plain = '"default" with a value of its type'
    if first.type == "null":
        return f"add {plain}"
    return f'add {plain}, or make its type a union that starts with "null" and add "default": null'


def _beside(path: Path) -> str:
    return "add a field with a default for the new values" if path else _NEW_TOPIC
