"""Checking what callers send, and turning it into plain values."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.struct_pb2 import Value

from metagate.formats.fields import suggest
from metagate.formats.type_strings import exceeds_nesting
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, parse_name
from metagate.policy.question import Question, Subject, check_attributes, types_by_column
from metagate.policy.rules import ACTION_BITS
from metagate.policy.sql import DIALECTS
from metagate.v1.model_pb2 import Principal
from metagate.v1.policy_pb2 import DecideRequest, ExplainRequest


def subject_of(principal: Principal) -> Subject:
    user, groups = principal.user, principal.groups
    if not user and not groups:
        raise InvalidArgument("a principal with a user or at least one group is required")
    if "\x00" in user:
        raise InvalidArgument("the user's name holds a NUL character")
    limits.require_within("groups", len(groups), limits.GROUPS)
    # A slice is the quickest way out of protobuf's lists.
    if not principal.HasField("attributes"):
        return Subject(user, groups[:])
    return Subject(user, groups[:], _attributes_of(principal.attributes.fields))


def path_of(name: str, field: str) -> Path:
    if not name:
        raise InvalidArgument(f"{field} is required")
    return parse_name(name)


def require_text(field: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise InvalidArgument(f"{field}: has {len(text):,} characters; the limit is {limit:,}")
    if "\x00" in text:
        raise InvalidArgument(f"{field}: holds a NUL character")


def dialect_of(text: str) -> str:
    dialect = text.lower() or DIALECTS[0]
    if dialect not in DIALECTS:
        raise InvalidArgument(f'unknown dialect "{text[:50]}"; {suggest(text[:50], DIALECTS)}')
    return dialect


def question_of(request: DecideRequest | ExplainRequest, subject: Subject) -> Question:
    action = request.action.lower()
    if action not in ACTION_BITS:
        problem = f'unknown action "{action[:50]}"' if action else "action is required"
        raise InvalidArgument(f"{problem}; {suggest(action[:50], ACTION_BITS)}")
    given, types = request.columns, request.column_types
    limits.require_within("columns", len(given), limits.COLUMNS)
    columns = given[:]
    if len(set(columns)) < len(columns):
        columns = list(dict.fromkeys(columns))
    return Question(
        subject,
        action,
        path_of(request.resource, "resource"),
        columns,
        types_by_column(columns, _types_of(types)) if types else {},
        dialect_of(request.dialect),
    )


def _attributes_of(fields: Mapping[str, Value]) -> dict[str, Any]:
    limits.require_within("attribute values", len(fields), limits.ATTRIBUTE_VALUES)
    attributes, only_text = {}, True
    for name in fields:
        text = attributes[name] = fields[name].string_value
        if not text or "\x00" in text:
            attributes[name], only_text = _plain(fields[name]), False
    if not only_text:
        check_attributes(attributes)
    return attributes


def _types_of(given: Mapping[str, str]) -> dict[str, str]:
    limits.require_within("column types", len(given), limits.COLUMNS)
    types = {}
    for column in given:
        text = types[column] = given[column]
        if len(text) > limits.TYPE_NESTING:
            limits.require_within("characters in a type", len(text), limits.TYPE_LENGTH)
            if exceeds_nesting(text):
                raise InvalidArgument(
                    f'the type of column "{column}" is nested past the limit of {limits.TYPE_NESTING} levels'
                )
    return types


def _plain(value: Value) -> Any:
    kind = value.WhichOneof("kind")
    if kind == "list_value":
        limits.require_within("attribute values", len(value.list_value.values), limits.ATTRIBUTE_VALUES)
        return [_plain(item) for item in value.list_value.values]
    if kind == "struct_value":
        return {}
    return None if kind in (None, "null_value") else getattr(value, kind)
