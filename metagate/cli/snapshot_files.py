"""The snapshot's file: JSON lines, with a heading first, then one asset a line, and a checksum last.

Every later release reads this format, so a field never changes its meaning.
"""

import codecs
import hashlib
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError

from metagate.model.errors import Unavailable
from metagate.model.names import fold
from metagate.v1.model_pb2 import Principal
from metagate.v1.snapshot_pb2 import SnapshotAsset

FORMAT = 1

_MARK = "metagateSnapshot"
_LINE_BYTES = 256 * 1024**2


class Unusable(Unavailable):
    """Why a snapshot cannot stand in for the server."""


class Heading(NamedTuple):
    servers: list[str]
    principal: Principal | None
    """The one that the options named, if any."""


def state_folder() -> Path:
    if folder := os.environ.get("METAGATE_STATE_DIR"):
        return Path(folder)
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "metagate")


def default_snapshot() -> Path:
    return state_folder() / "snapshot.jsonl"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Readers, and whoever comes after a crash, find the old file or all of the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def write_snapshot(path: Path, heading: Heading, assets: Iterable[SnapshotAsset]) -> int:
    """Gives how many assets it has."""
    checksum, count = hashlib.sha256(), 0
    with replacing(path.resolve()) as file:

        def write(document: dict[str, Any]) -> None:
            checksum.update(line := json.dumps(document, separators=(",", ":")).encode())
            file.write(line + b"\n")

        principal = None if heading.principal is None else MessageToDict(heading.principal)
        write({_MARK: FORMAT, "servers": heading.servers, "principal": principal})
        for asset in assets:
            write(MessageToDict(asset))
            count += 1
        write({"sha256": checksum.hexdigest()})
    return count


def is_snapshot(path: Path) -> bool:
    """However damaged the rest of it is."""
    with path.open("rb") as file:
        return _MARK.encode() in file.read(64)


def find_asset(path: Path, name: str) -> tuple[Heading, SnapshotAsset]:
    """`name` is formatted. The whole file is verified, whichever line has it."""
    found: dict[str, Any] | None = None
    with _reading(path):
        documents = _documents(path)
        heading = _heading(next(documents))
        for document in documents:
            own = document["baseline"]["name"]
            is_own = own == name or (document.get("ignoresCase") and fold(own) == fold(name))
            if is_own or (found is None and name in document.get("aliases", ())):
                found = document
        if found is None:
            raise Unusable(f"the snapshot {path} does not have {name}")
        return heading, ParseDict(found, SnapshotAsset(), ignore_unknown_fields=True)


def assets_below(path: Path, heading: Heading, names: Iterable[str]) -> list[SnapshotAsset]:
    """Those at and below the names, if the file was saved under this heading."""
    starts = tuple(f"{name}." if name else "" for name in names)
    with _reading(path):
        documents = _documents(path)
        if _heading(next(documents)) != heading:
            return []
        wanted = (one for one in documents if f"{one['baseline']['name']}.".startswith(starts))
        return [ParseDict(one, SnapshotAsset(), ignore_unknown_fields=True) for one in wanted]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Unusable(f"there is no snapshot at {path}") from None
    except OSError as error:
        raise Unusable(f"the snapshot {path} cannot be read: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ParseError):
        raise Unusable(f"the snapshot {path} is damaged, or was edited") from None


def _documents(path: Path) -> Iterator[dict[str, Any]]:
    """The heading and the assets. It raises at the end if they are not what was written."""
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        # A checkout or an editor may have changed the ends of the lines, or added a byte order mark.
        lines = (
            line.removeprefix(codecs.BOM_UTF8).strip()
            for line in iter(lambda: file.readline(_LINE_BYTES), b"")
        )
        for number, line in enumerate(filter(None, lines)):
            document = json.loads(line)
            if number == 0 and document[_MARK] > FORMAT:
                raise Unusable(f"the snapshot {path} was saved by a later release of Metagate")
            if "sha256" in document:
                if document["sha256"] == checksum.hexdigest() and not any(lines):
                    return
                break
            checksum.update(line)
            yield document
    raise ValueError("it does not end in its checksum")


def _heading(document: dict[str, Any]) -> Heading:
    named = document["principal"]
    principal = None if named is None else ParseDict(named, Principal(), ignore_unknown_fields=True)
    return Heading(list(document["servers"]), principal)
