"""Reads the text of partition values, and tests a partition against a `Condition`."""

import operator
import re
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from metagate.formats.hive_names import STORED_NULL
from metagate.model.partitions import AllOf, AnyOf, Condition, Operator, Value

_TESTS: dict[Operator, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# Three digits of exponent hold any float, and keep a number short when an adapter writes it out.
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?")


class PaddedText(str):
    """A value of a `char(n)` key, without trailing spaces. Some engines store them and some do not."""

    __slots__ = ()


def matches(condition: Condition, values: Mapping[str, str]) -> bool:
    """Whether a partition, given as its stored text by key, meets the condition.

    A value that is NULL, absent or not of its key's type meets no comparison, as in SQL.
    """
    if isinstance(condition, AllOf):
        return all(matches(part, values) for part in condition.conditions)
    if isinstance(condition, AnyOf):
        return any(matches(part, values) for part in condition.conditions)
    stored = values.get(condition.key, STORED_NULL)
    if stored == STORED_NULL:
        return False
    try:
        return _TESTS[condition.operator](READERS[type(condition.value)](stored), condition.value)
    except ValueError:
        return False


def _number(text: str) -> Decimal:
    if not _NUMBER.fullmatch(text):
        raise ValueError(text)
    return Decimal(text)


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(text)
    return text.lower() == "true"


def read_timestamp(text: str) -> datetime:
    """Always without a zone, so that any two compare. A time that states one becomes UTC."""
    moment = datetime.fromisoformat(text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-"))
    try:
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except OverflowError:
        raise ValueError(text) from None


READERS: dict[type, Callable[[str], Value]] = {
    str: str,
    PaddedText: lambda text: PaddedText(text.rstrip(" ")),
    Decimal: _number,
    bool: _boolean,
    date: date.fromisoformat,
    datetime: read_timestamp,
}
