"""The JSON in which Avro and JSON Schema are written."""

import json
from typing import Any

import msgspec

from metagate.compatibility.comparison import NESTING
from metagate.formats.expansion import UnreadableSchema

_VALUES = 300_000
# A level of a schema takes up to four of JSON: a record, its fields, a field and a union.
_DEPTH = 4 * NESTING


def read_json(text: str, reference: str | None = None) -> Any:
    what = "it" if reference is None else f'its reference "{reference[:200]}"'
    try:
        document = json.loads(text)
        # Half a surrogate pair passes the parser, but can be neither stored nor sent.
        msgspec.json.encode(document)
    except json.JSONDecodeError as error:
        raise UnreadableSchema(
            f"{what} is not JSON: line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except RecursionError:
        raise UnreadableSchema(f"{what} nests more than {_DEPTH} levels of JSON") from None
    except ValueError:
        raise UnreadableSchema(f"{what} holds a broken Unicode escape or an enormous number") from None
    level, count = [document], 0
    for _ in range(_DEPTH):
        level = [
            inner
            for value in level
            if isinstance(value, dict | list)
            for inner in (value.values() if isinstance(value, dict) else value)
        ]
        if (count := count + len(level)) > _VALUES:
            raise UnreadableSchema(f"{what} holds more than {_VALUES:,} JSON values")
        if not level:
            return document
    raise UnreadableSchema(f"{what} nests more than {_DEPTH} levels of JSON")


def canonical_json(document: Any) -> str:
    return json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
