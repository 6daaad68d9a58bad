"""What the schema formats have in common: a read schema, the direction of a check, and its bounds."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from metagate.v1.model_pb2 import Column

NESTING = 100
FINDINGS = 200

_SHOWN_LENGTH = 120
_SHOWN_ITEMS = 5


class Finding(NamedTuple):
    """A violation, before it is given a rule and a version."""

    path: tuple[str, ...]
    cause: str
    fix: str
    unjudged: bool = False
    mode_helps: bool = False
    """Whether no edit keeps the point of the change, so that a one-way mode is worth naming."""


class TooIntricate(Exception):
    """The message names the limit that a comparison passed."""


class Budget:
    """Counts steps and not seconds, so that a verdict is the same on every machine."""

    def __init__(self, steps: int) -> None:
        self._limit = self._left = steps

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooIntricate(f"{self._limit:,} steps")


@dataclass(frozen=True)
class Check:
    """One direction. Going backward the new schema is the reader; going forward it is the writer."""

    backward: bool
    transitive: bool
    budget: Budget

    def old_and_new(self, reader: Any, writer: Any) -> tuple[Any, Any]:
        return (writer, reader) if self.backward else (reader, writer)

    @property
    def harm(self) -> str:
        if self.backward:
            return "the new schema cannot read old data"
        return "consumers on the old schema cannot read new data"


@dataclass(frozen=True)
class Reading:
    """What a format makes of a schema. It is shared between threads, and never changed."""

    canonical: str
    columns: list[Column]
    model: Any
    compare: Callable[[Any, Any, Check], Iterable[Finding]]
    """Takes the reader's model and the writer's."""
    text: str
    serialized: str


def shown(value: Any) -> str:
    """A name or value from a schema, as JSON on one short line."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}..."


def listed(values: Iterable[Any]) -> str:
    values = list(values)
    more = f" and {len(values) - _SHOWN_ITEMS:,} more" if len(values) > _SHOWN_ITEMS else ""
    return ", ".join(map(shown, values[:_SHOWN_ITEMS])) + more
