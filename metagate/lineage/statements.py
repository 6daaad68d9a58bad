"""What every reader makes of its input. Statements are stored, so every later release must read them."""

from typing import Literal

from msgspec import Struct

OWN = "metagate"
"""The namespace whose names are Metagate's own full names."""

How = Literal["copy", "transform", "count", "mask", "indirect"]
"""`transform` is any step through which a value may show, such as `upper` or `max`. `count` and `mask` are
those through which it does not. `indirect` only chooses or orders rows."""


class Ref(Struct, frozen=True, order=True, gc=False):
    """A dataset or a job, as OpenLineage names it."""

    namespace: str
    name: str


class Node(Struct, frozen=True, omit_defaults=True):
    """What is said of one dataset or job."""

    ref: Ref
    aliases: tuple[Ref, ...] = ()
    """Other names of the same dataset."""
    kind: str = ""
    """Empty when it is not stated."""
    description: str = ""
    owner: str = ""
    columns: tuple[tuple[str, str], ...] = ()
    """Each one's name, and its type as the producer spells it."""


class Flow(Struct, frozen=True, order=True, array_like=True, gc=False):
    source: str
    target: str
    """Empty when the source column bears on the target as a whole."""
    how: How


class Link(Struct, frozen=True, omit_defaults=True):
    """Data goes from one node into another."""

    source: Ref
    target: Ref
    flows: tuple[Flow, ...] | None = None
    """None when they are not known. Empty when no column is read, as by `count(*)`."""
    note: str = ""
    """Why they are not known."""


class Statement(Struct, frozen=True, omit_defaults=True):
    """What one reporter says. It replaces the reporter's older ones."""

    reporter: str
    time: float
    job: Node | None = None
    """With one, the data passes through it: from `inputs` to `outputs`, by column where `links` say how."""
    inputs: tuple[Node, ...] = ()
    outputs: tuple[Node, ...] = ()
    links: tuple[Link, ...] = ()
    """Without a job, each is an edge. With one, a link to the job itself names columns that it reads."""
    note: str = ""
    """Why a job's outputs have no links."""
