"""The JSON of events, as producers really write it."""

import json
import re
from datetime import UTC, datetime
from typing import Annotated, TypeVar

import msgspec

from metagate.model import limits
from metagate.model.errors import InvalidArgument

T = TypeVar("T")

NAME_BYTES = 1_000
# The forgiving parser holds the interpreter for about 10 ms at this size.
_FORGIVEN_BYTES = 1 << 20
_NUL = re.compile(rb"(?<!\\)((?:\\\\)*)\\u0000")
_WHOLE = msgspec.json.Decoder(msgspec.Raw)

Word = Annotated[str, msgspec.Meta(max_length=limits.FACT_LENGTH)]


def well_formed(data: bytes) -> bytes:
    """As strict UTF-8 JSON. Python's producers write NaN, and halves of surrogate pairs."""
    try:
        if (encoding := json.detect_encoding(data)) != "utf-8":
            data = data.decode(encoding, errors="replace").encode()
        _WHOLE.decode(data)
        return data
    except RecursionError:
        raise InvalidArgument("the JSON is nested too deeply") from None
    except ValueError as error:
        fault = InvalidArgument(f"it is not JSON: {str(error).removeprefix('JSON is malformed: ')}")
    if len(data) > _FORGIVEN_BYTES:
        raise fault
    try:
        value = json.loads(data.decode(errors="replace"), parse_constant=lambda _: None, strict=False)
        return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="replace")
    except (ValueError, RecursionError):
        raise fault from None


def decode(decoder: msgspec.json.Decoder[T], data: bytes) -> T:
    """No text of the result holds a NUL, which neither names nor PostgreSQL can."""
    # One byte is found many times sooner than six.
    has_nul = b"\\" in data and rb"\u0000" in data
    try:
        return decoder.decode(_NUL.sub(rb"\1\\ufffd", data) if has_nul else data)
    except msgspec.ValidationError as error:
        raise InvalidArgument(str(error)) from None
    except (ValueError, RecursionError):
        if (mended := well_formed(data)) is data:
            raise InvalidArgument("it is not valid UTF-8, or is nested too deeply") from None
        return decode(decoder, mended)


def require_name(what: str, text: str) -> str:
    if not text:
        raise InvalidArgument(f"{what} is empty")
    # A quote is doubled in a full name, which must fit an index of PostgreSQL's.
    if len(text) * 4 > NAME_BYTES and len(text.encode()) + text.count('"') > NAME_BYTES:
        raise InvalidArgument(f"{what} is longer than the limit of {NAME_BYTES:,} bytes")
    return text


def read_time(what: str, text: str) -> float:
    """UTC, unless it says otherwise. Java may add the zone's name in brackets."""
    try:
        moment = datetime.fromisoformat(text.partition("[")[0].strip().upper())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except ValueError:
        raise InvalidArgument(f"{what} is {text[:60]!r}; write it like 2026-01-31T09:30:00Z") from None
