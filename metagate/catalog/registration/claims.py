"""Checking a registration by itself, and putting it in the form that is stored."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple, get_args

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from metagate.catalog.lineage.names import Names
from metagate.catalog.registration.definitions import dependencies, unknown
from metagate.catalog.requests import path_of, require_text
from metagate.catalog.trust.freshness import LONGEST_FREQUENCY
from metagate.formats.type_strings import canonical_type
from metagate.lineage.statements import OWN, How
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, fold, format_name
from metagate.model.secrets import redact
from metagate.policy.schema import read_tag
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.registration_pb2 import Dependency, Registration

MOST_ASSETS = 1_000
MOST_DEPENDENCIES = 10_000
MOST_ATTRIBUTE_BYTES = 64 * 1024
UNKNOWN_END = "the dependency {} is not known yet; it is kept all the same"

_ASSET_FIELDS = (
    "name",
    "kind",
    "comment",
    "declared_owner",
    "attributes",
    "tags",
    "location",
    "columns",
    "checks",
)
_COLUMN_FIELDS = ("name", "type", "native_type", "nullable", "comment", "tags")
_OUTCOMES = ("passed", "warned", "failed")
_HOWS = get_args(How)


class Claim(NamedTuple):
    """What a deploy says of one asset."""

    path: Path
    name: str
    """Canonical, as `path` is."""
    mounted: bool
    registration: Registration


def label(name: str) -> str:
    """How an error about one asset starts."""
    return f"asset {name[:300]}: "


def is_mounted(path: Path, names: Names) -> bool:
    for mount in names.cases:
        if fold(mount) == fold(path[0]) and names.canonical(path)[0] != mount:
            raise InvalidArgument(f'the mount is spelled "{mount}", and its names are case-sensitive')
    return names.canonical(path)[0] in names.cases


def claim_of(given: Registration, position: int, names: Names) -> Claim:
    if not given.asset.name:
        raise InvalidArgument(f"assets[{position}]: name: is required")
    registration = Registration()
    registration.CopyFrom(given)
    registration.DiscardUnknownFields()
    with _at(label(given.asset.name)):
        with _at("name: "):
            path = path_of(given.asset.name, "name")
            mounted, path = is_mounted(path, names), names.canonical(path)
            if mounted and len(path) == 1:
                raise InvalidArgument("this is a mount; name an asset in it")
        registration.asset.name = format_name(path)
        _tidy_asset(registration.asset)
        _tidy_promises(registration)
        for direction, at, dependency in dependencies(registration):
            with _at(f"{direction}[{at}]."):
                _tidy_dependency(dependency, names)
    return Claim(path, registration.asset.name, mounted, registration)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InvalidArgument as error:
        raise InvalidArgument(f"{place}{error}") from None


def _tidy_asset(asset: Asset) -> None:
    _require_only(asset, _ASSET_FIELDS)
    if not asset.kind:
        raise InvalidArgument("kind: is required")
    require_text("comment", asset.comment, limits.DESCRIPTION_LENGTH)
    require_text("declared_owner", asset.declared_owner, limits.FACT_LENGTH)
    require_text("location", asset.location, limits.NAME_LENGTH)
    asset.location = redact(asset.location)
    _tidy_tags(asset)
    if asset.attributes.fields:
        with _at("attributes: "):
            limits.require_within("bytes", asset.attributes.ByteSize(), MOST_ATTRIBUTE_BYTES)
            try:
                MessageToDict(asset.attributes)
            except ValueError:
                raise InvalidArgument("a number must be finite") from None
    else:
        asset.ClearField("attributes")
    limits.require_within("columns", len(asset.columns), limits.COLUMNS)
    limits.require_within("checks", len(asset.checks), limits.COLUMNS)
    seen: set[str] = set()
    for position, column in enumerate(asset.columns):
        with _at(f"columns[{position}]."):
            _require_new_name(column.name, seen)
            _tidy_column(column)
    seen.clear()
    for position, check in enumerate(asset.checks):
        with _at(f"checks[{position}]."):
            _require_new_name(check.name, seen)
            require_text("column", check.column, limits.NAME_LENGTH)
            if check.outcome and check.outcome not in _OUTCOMES:
                raise InvalidArgument(f"outcome: {unknown('outcome', check.outcome, _OUTCOMES)}")
            try:
                check.time.ToJsonString()
            except ValueError:
                raise InvalidArgument("time: is out of range") from None


def _tidy_promises(registration: Registration) -> None:
    require_text("definition", registration.definition, limits.DEFINITION_LENGTH)
    registration.definition = registration.definition.strip()
    if not (registration.frequency.seconds or registration.frequency.nanos):
        registration.ClearField("frequency")
    elif not 1 <= registration.frequency.seconds <= LONGEST_FREQUENCY:
        raise InvalidArgument("frequency: must lie between a second and ten years")
    try:
        registration.write_time.ToJsonString()
    except ValueError:
        raise InvalidArgument("write_time: is out of range") from None
    if registration.written_rows < 0:
        raise InvalidArgument("written_rows: cannot be negative")


def _tidy_column(column: Column) -> None:
    _require_only(column, _COLUMN_FIELDS)
    require_text("comment", column.comment, limits.DESCRIPTION_LENGTH)
    require_text("type", column.type, limits.TYPE_LENGTH)
    require_text("native_type", column.native_type, limits.TYPE_LENGTH)
    stated = "" if column.type == "unknown" else column.type
    column.native_type = column.native_type or stated
    column.type = canonical_type(stated or column.native_type)
    _tidy_tags(column)


def _tidy_tags(tagged: Asset | Column) -> None:
    if not tagged.tags:
        return
    for tag in tagged.tags:
        require_text("tags", tag, limits.TAG_LENGTH)
    with _at("tags: "):
        limits.require_within("tags on one name", len(tagged.tags), limits.TAGS)
        try:
            tagged.tags[:] = sorted(set(map(read_tag, tagged.tags)))
        except ValueError as error:
            raise InvalidArgument(str(error)) from None


def _tidy_dependency(dependency: Dependency, names: Names) -> None:
    if not dependency.name:
        raise InvalidArgument("name: is required")
    for field in ("name", "namespace", "note"):
        require_text(field, getattr(dependency, field), limits.FACT_LENGTH)
    if dependency.namespace in ("", OWN):
        with _at("name: "):
            path = path_of(dependency.name, "name")
            is_mounted(path, names)
        dependency.namespace, dependency.name = "", format_name(names.canonical(path))
    for column in dependency.columns:
        require_text("columns", column, limits.NAME_LENGTH)
        if not column:
            raise InvalidArgument("columns: a name is empty")
    for position, flow in enumerate(dependency.flows):
        flow.how = flow.how or ("transform" if flow.target else "indirect")
        if not flow.source:
            raise InvalidArgument(f"flows[{position}].source: is required")
        if flow.how not in _HOWS:
            raise InvalidArgument(f"flows[{position}].how: {unknown('step', flow.how, _HOWS)}")
        require_text(f"flows[{position}]", max(flow.source, flow.target, key=len), limits.NAME_LENGTH)


def _require_new_name(name: str, seen: set[str]) -> None:
    require_text("name", name, limits.NAME_LENGTH)
    if not name or name in seen:
        raise InvalidArgument(f'name: "{name[:80]}" is given twice' if name else "name: is required")
    seen.add(name)


def _require_only(message: Message, fields: Collection[str]) -> None:
    """A field that is accepted and then ignored would be a registration that lies."""
    for field, _ in message.ListFields():
        if field.name not in fields:
            instead = {"owner": "declared_owner", "description": "comment"}.get(field.name)
            hint = f'give "{instead}"' if instead else f"expected only: {', '.join(fields)}"
            raise InvalidArgument(f"{field.name}: cannot be registered; {hint}")
