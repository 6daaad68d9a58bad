"""What a kind is, and whether a registration fits its kind."""

import math
import re
from collections.abc import Collection, Iterator, Mapping

from google.protobuf.json_format import ParseDict
from google.protobuf.struct_pb2 import Value

from metagate.catalog.state.entries import ASSET_KINDS
from metagate.formats.fields import suggest
from metagate.model import kinds, limits
from metagate.model.errors import InvalidArgument
from metagate.store.view import View
from metagate.v1.registration_pb2 import Attribute, Dependency, Kind, Registration

BUILT_IN = {
    name: Kind(name=name, description=description, built_in=True)
    for name, description in {
        kinds.ALERT: "A rule that notifies someone when data or a metric goes wrong",
        kinds.DASHBOARD: "A report that people look at",
        kinds.JOB: "A task that reads and writes data",
        kinds.METRIC: "A named measure that is computed from data",
        kinds.SERVICE: "A running application",
        kinds.TABLE: "Rows and columns that are stored",
        kinds.TOPIC: "A stream of messages",
        kinds.VIEW: "Rows and columns that a query defines",
    }.items()
}
DIRECTIONS = ("reads", "writes")
MOST_PARTS = 200

_TYPES = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "list": "a list of strings",
}
_WORD = re.compile(r"[a-z][a-z0-9_]{0,63}")


def stored_kinds(view: View) -> dict[str, Kind]:
    """With the built-in ones."""
    added = {value.name: ParseDict(value.definition, Kind()) for _, value in ASSET_KINDS.under(view, "")}
    return BUILT_IN | added


def unknown(what: str, word: str, choices: Collection[str]) -> str:
    hint = suggest(word[:64], sorted(choices)) if choices else "its kind has none"
    return f'unknown {what} "{word[:64]}"; {hint}'


def require_addable(name: str) -> None:
    _require_words("a kind", [name])
    if name in BUILT_IN or name in kinds.CONTAINERS:
        raise InvalidArgument(f'the kind "{name}" is built in, and cannot be changed')


def checked_kind(given: Kind) -> Kind:
    """With its defaults spelled out."""
    kind = Kind()
    kind.CopyFrom(given)
    kind.DiscardUnknownFields()
    kind.built_in = False
    require_addable(kind.name)
    try:
        limits.require_within("characters in the description", len(kind.description), limits.FACT_LENGTH)
        limits.require_within("bytes", kind.ByteSize(), limits.RULE_BYTES)
        _require_words("an attribute", [one.name for one in kind.attributes])
        _require_words("a relationship", [one.name for one in kind.relationships])
        for attribute in kind.attributes:
            attribute.type = attribute.type.lower() or "string"
            if attribute.type not in _TYPES:
                raise InvalidArgument(
                    f"attributes.{attribute.name}: {unknown('type', attribute.type, _TYPES)}"
                )
            if attribute.values and attribute.type not in ("string", "list"):
                raise InvalidArgument(f"attributes.{attribute.name}: only a string or a list takes values")
        for one in kind.relationships:
            one.direction = one.direction.lower() or DIRECTIONS[0]
            if one.direction not in DIRECTIONS:
                raise InvalidArgument(
                    f"relationships.{one.name}: {unknown('direction', one.direction, DIRECTIONS)}"
                )
            _require_words("a kind", one.kinds)
    except InvalidArgument as error:
        raise InvalidArgument(f'kind "{kind.name}": {error}') from None
    return kind


def dependencies(registration: Registration) -> Iterator[tuple[str, int, Dependency]]:
    """Each with its direction, and its position there."""
    for direction, some in zip(DIRECTIONS, (registration.reads, registration.writes), strict=True):
        yield from ((direction, position, one) for position, one in enumerate(some))


def misfits(registration: Registration, kind: Kind, ends: Mapping[tuple[str, str], str]) -> Iterator[str]:
    """Each reads `field: what is wrong`. `ends` has the dependencies' known kinds, by namespace and name."""
    if kind.built_in:
        for direction, position, one in dependencies(registration):
            if one.relationship:
                yield f'{direction}[{position}].relationship: the kind "{kind.name}" declares none'
        return
    given, declared = registration.asset.attributes.fields, {one.name: one for one in kind.attributes}
    for name in sorted(given):
        if name not in declared:
            yield f"attributes.{name[:64]}: {unknown('attribute', name, declared)}"
        elif fault := _value_fault(given[name], declared[name]):
            yield f"attributes.{name}: {fault}"
    for name, attribute in declared.items():
        if attribute.required and name not in given:
            yield f'attributes: the kind "{kind.name}" requires "{name}"'
    if kind.relationships:
        yield from _misrelated(registration, kind, ends)


def _misrelated(registration: Registration, kind: Kind, ends: Mapping[tuple[str, str], str]) -> Iterator[str]:
    declared, used = {one.name: one for one in kind.relationships}, set()
    for direction, position, one in dependencies(registration):
        place = f"{direction}[{position}]"
        choices = [name for name, each in declared.items() if each.direction == direction]
        name = one.relationship or (choices[0] if len(choices) == 1 else "")
        used.add(name)
        if not choices:
            yield f'{place}: the kind "{kind.name}" has no relationship that {direction}'
        elif not name:
            yield f"{place}.relationship: is required; expected one of: {', '.join(choices)}"
        elif name not in choices:
            yield f"{place}.relationship: {unknown('relationship', name, choices)}"
        elif (allowed := declared[name].kinds) and ends.get((one.namespace, one.name)) not in (
            None,
            *allowed,
        ):
            found = ends[one.namespace, one.name]
            yield f'{place}: "{name}" takes {" or ".join(allowed)}, but {one.name} has the kind {found}'
    for name, relationship in declared.items():
        if relationship.required and name not in used:
            yield f'{relationship.direction}: the kind "{kind.name}" requires the relationship "{name}"'


def _value_fault(value: Value, attribute: Attribute) -> str:
    held = value.WhichOneof("kind")
    items = list(value.list_value.values) if held == "list_value" else [value]
    is_number = held == "number_value" and math.isfinite(value.number_value)
    fits = {
        "string": held == "string_value",
        "integer": is_number and value.number_value.is_integer(),
        "number": is_number,
        "boolean": held == "bool_value",
        "list": held == "list_value" and all(item.HasField("string_value") for item in items),
    }
    if not fits[attribute.type]:
        return f"expected {_TYPES[attribute.type]}"
    allowed = set(attribute.values)
    odd = [item.string_value for item in items if allowed and item.string_value not in allowed]
    return unknown("value", odd[0], allowed) if odd else ""


def _require_words(what: str, names: Collection[str]) -> None:
    limits.require_within(f"names of {what}", len(names), MOST_PARTS)
    seen = set()
    for name in names:
        if not _WORD.fullmatch(name):
            raise InvalidArgument(
                f'"{name[:80]}" cannot name {what}; '
                "write up to 64 lower-case letters, digits and underscores, starting with a letter"
            )
        if name in seen:
            raise InvalidArgument(f'"{name}" is given twice as the name of {what}')
        seen.add(name)
