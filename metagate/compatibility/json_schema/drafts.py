"""Which keywords each draft has, and whether their values are valid by its metaschema."""

import json
import math
from functools import lru_cache
from typing import Any

from jsonschema import (  # type: ignore[import-untyped, unused-ignore]
    Draft4Validator,
    Draft6Validator,
    Draft7Validator,
    Draft201909Validator,
    Draft202012Validator,
)

from metagate.compatibility.comparison import shown
from metagate.formats.expansion import UnreadableSchema

Draft = Any
"""The library's validator class, or None when no draft is named: then the keywords of all count."""

_DRAFTS = {
    "draft-04": Draft4Validator,
    "draft-06": Draft6Validator,
    "draft-07": Draft7Validator,
    "2019-09": Draft201909Validator,
    "2020-12": Draft202012Validator,
}
_REF_STANDS_ALONE = (Draft4Validator, Draft6Validator, Draft7Validator)
# The library checks these as part of another keyword, or takes them as annotations.
_GOES_WITH = {
    "then": "if",
    "else": "if",
    "minContains": "unevaluatedItems",
    "maxContains": "unevaluatedItems",
    "exclusiveMinimum": "minimum",
    "exclusiveMaximum": "maximum",
    **dict.fromkeys(("contentEncoding", "contentMediaType", "definitions", "$defs"), "type"),
}
_TYPE_NAMES = 7


def draft_of(node: dict[str, Any], enclosing: Draft) -> Draft:
    named = node.get("$schema")
    if not isinstance(named, str):
        return enclosing
    if "draft-03" in named:
        raise UnreadableSchema("it is written in draft 3; use draft 4 or later")
    return next((draft for name, draft in _DRAFTS.items() if name in named), None)


def in_force(node: dict[str, Any], draft: Draft) -> dict[str, Any]:
    """Without the keywords that a validator of the draft would ignore."""
    if draft is None:
        return node
    if "$ref" in node and draft in _REF_STANDS_ALONE:
        return {"$ref": node["$ref"]}
    return {word: value for word, value in node.items() if _GOES_WITH.get(word, word) in draft.VALIDATORS}


def require_valid(keyword: str, value: Any, draft: Draft, place: str) -> None:
    """For a keyword that holds a plain value.

    The library takes milliseconds for each subschema, so it is asked once about each sort of value.
    """
    if isinstance(value, float) and not math.isfinite(value):
        problem = "it is not a finite number"
    elif keyword.startswith("exclusive") and draft in (None, Draft4Validator):
        allowed = bool if draft else bool | int | float
        problem = "" if isinstance(value, allowed) else "this draft takes another sort of value"
    else:
        problem = _problem(draft or Draft202012Validator, keyword, json.dumps(_sample(keyword, value)))
    if problem:
        raise UnreadableSchema(f'"{keyword}" at {shown(place)} cannot be {shown(value)}: {problem}')


def _sample(keyword: str, value: Any) -> Any:
    match value:
        case list() if keyword == "type":
            return [_sample(keyword, item) for item in value[: _TYPE_NAMES + 1]]
        case list():
            return (
                [0]
                if keyword == "enum"
                else [item for item in value if not isinstance(item, str)][:1] or [""]
            )
        case str():
            return value[:20] if keyword == "type" else ""
        case int() | float() if not isinstance(value, bool):
            return (
                type(value)((value > 0) - (value < 0)) if value == int(value) else math.copysign(0.5, value)
            )
    return {} if isinstance(value, dict) else value


@lru_cache(1_024)
def _problem(draft: Any, keyword: str, sample: str) -> str:
    error = next(draft(draft.META_SCHEMA).iter_errors({keyword: json.loads(sample)}), None)
    if error is None:
        return ""
    if keyword == "type":
        return "use array, boolean, integer, null, number, object or string, each at most once"
    return f"its metaschema says {shown({error.validator: error.validator_value})}"
