"""What goes into the store and comes out of it. The store does not look inside a value."""

import hashlib
from typing import NamedTuple

SERVER = "metagate"
"""The caller of what the server does by itself."""

LAST_CHARACTER = "\U0010ffff"
"""After a prefix, it ends the range of the keys that start so."""

_KEY_PART_LENGTH = 200


class Position(NamedTuple):
    """A place in the log."""

    revision: int
    stamp: int
    """Random, to tell this revision from one of the same number in a store that was put in its place."""


NOWHERE = Position(0, 0)


class Entry(NamedTuple):
    kind: str
    key: str
    value: str
    version: int
    """The revision that last wrote it."""
    author: str
    time: float


class Edit(NamedTuple):
    kind: str
    key: str
    before: str | None
    after: str | None


class Intent(NamedTuple):
    """Why a write is made, and by whom."""

    action: str
    resource: str = ""
    caller: str = SERVER
    principal: str = ""
    request_id: str = ""
    once: str = ""
    """If not empty, what a repeat of this write can be recognised by."""


class Change(NamedTuple):
    """One revision."""

    position: Position
    time: float
    intent: Intent
    edit_count: int


def key_part(text: str) -> str:
    """A stand-in that both databases can index, has no tab, and is the text itself in all ordinary cases."""
    if len(text) <= _KEY_PART_LENGTH and text.isprintable():
        return text
    return f"{key_prefix(text)}#{digest(text)}"


def key_prefix(text: str) -> str:
    """How the `key_part` of every text that starts with this one starts."""
    return "".join(each if each.isprintable() else "?" for each in text[:_KEY_PART_LENGTH])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def storable(text: str) -> str:
    """PostgreSQL's text cannot hold a NUL."""
    return text.replace("\x00", "\ufffd")
