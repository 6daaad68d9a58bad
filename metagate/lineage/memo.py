"""Remembering answers within a number of bytes, at the cost of one look-up in a dict."""

from typing import Generic, TypeVar

T = TypeVar("T")

_ENTRY_BYTES = 250


class Memo(Generic[T]):
    """Keeps what was used since it was last half full. Threads that race lose an answer at worst."""

    def __init__(self, most_bytes: int) -> None:
        self._half = self._room = most_bytes // 2
        self._young: dict[bytes, tuple[T, int]] = {}
        self._old: dict[bytes, tuple[T, int]] = {}

    def get(self, key: bytes) -> T | None:
        if found := self._young.get(key):
            return found[0]
        return self.put(key, *found) if (found := self._old.pop(key, None)) else None

    def put(self, key: bytes, value: T, size: int) -> T:
        if (cost := size + _ENTRY_BYTES) <= self._half:
            if cost > self._room:
                self._old, self._young, self._room = self._young, {}, self._half
            self._young[key] = value, size
            self._room -= cost
        return value
