"""Where a node keeps its search index, and how its workers learn what that holds.

Servers may share a `data_dir`, so each locks a numbered slot in it. A slot has a state file and a folder
for each generation of the index: one, or two during a rebuild.
"""

import fcntl
import os
import shutil
import socket
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from metagate.store.records import NOWHERE, Position

LAYOUT = 2
"""Raise it when the same asset would be indexed differently. Every node then rebuilds."""

_STATE, _LOCK, _DAMAGED = "state.json", "lock", "damaged"


class State(msgspec.Struct, frozen=True):
    server: str
    store: str
    layout: int
    writing: str
    """The generation that follows the store. Its folder is made with the first asset."""
    serving: str = ""
    """The generation to read, or empty while there is no asset."""
    commits: int = 0
    complete: bool = False
    """Whether `writing` has caught up once."""
    epoch: str = ""
    position: Position = NOWHERE
    """`writing` has the log up to here and, if it is complete, the inventory as it then stood."""
    sequence: int = 0
    mounts: dict[str, str] = {}
    """By folded name: a digest of the options that the index depends on."""

    def has(self, revision: int) -> bool:
        return self.complete and self.position.revision >= revision


def this_server() -> str:
    """The same for the processes of one supervisor."""
    return f"{socket.gethostname()} {os.getppid()}"


def _read(slot: Path) -> State | None:
    try:
        state = msgspec.json.decode((slot / _STATE).read_bytes(), type=State)
    except (OSError, msgspec.DecodeError):
        return None
    return state if state.layout == LAYOUT else None


def _slots(data_dir: Path) -> list[Path]:
    return sorted((data_dir / "search").glob("[0-9]*"))


class Slot:
    """The indexer's side. It holds the lock until it is closed."""

    def __init__(self, data_dir: Path, store: str) -> None:
        def fit(slot: Path) -> tuple[bool, bool]:
            state = _read(slot)
            return (state.store != store, state.server != this_server()) if state else (True, True)

        new = (data_dir / "search" / str(number) for number in count())
        known = iter(sorted(_slots(data_dir), key=fit))
        while True:
            self.path = next(known, None) or next(new)
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            self._lock = (self.path / _LOCK).open("ab")
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                self._lock.close()
        state = _read(self.path)
        self.found = state if state and state.store == store else None

    def publish(self, state: State) -> None:
        """A crash of the machine may lose it, which costs a replay or a rebuild."""
        (draft := self.path / f"{_STATE}.new").write_bytes(msgspec.json.encode(state))
        draft.replace(self.path / _STATE)

    def sweep(self, state: State) -> None:
        """Delete the generations that it does not name. A worker that has one open can read on."""
        for folder in self.path.iterdir():
            if folder.is_dir() and folder.name not in (state.writing, state.serving):
                shutil.rmtree(folder, ignore_errors=True)

    def is_intact(self, state: State) -> bool:
        """Cheap enough to ask at every poll."""
        folder = self.path / state.serving
        return (self.path / _STATE).exists() and (
            not state.serving or ((folder / "meta.json").exists() and not self.is_reported(state.serving))
        )

    def is_reported(self, generation: str) -> bool:
        return (self.path / generation / _DAMAGED).exists()

    def close(self) -> None:
        self._lock.close()


class Published:
    """A worker's side. Any thread may use it."""

    def __init__(self, data_dir: Path, store: str) -> None:
        self._data_dir = data_dir
        self._mine = this_server(), store
        self._slot = data_dir / "search" / "0"

    def read(self) -> tuple[Path, State] | None:
        """The folder to search and its state, once this server's indexer has published any."""
        if found := self._read(self._slot):
            return found
        return next(filter(None, map(self._read, _slots(self._data_dir))), None)

    def report_damage(self, folder: Path) -> None:
        with suppress(OSError):
            (folder / _DAMAGED).touch()

    def _read(self, slot: Path) -> tuple[Path, State] | None:
        if (state := _read(slot)) is None or (state.server, state.store) != self._mine:
            return None
        self._slot = slot
        return slot / state.serving, state
