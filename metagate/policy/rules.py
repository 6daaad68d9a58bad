"""A checked policy as plain values, small enough to hold a million of."""

import sys
from collections.abc import Iterable

from msgspec import Struct

from metagate.model.links import MountedCatalog, Target
from metagate.model.names import Path, fold
from metagate.policy.sql import Predicate

ACTIONS = ("describe", "select", "insert", "update", "delete", "create", "alter", "drop", "govern")
EFFECTS = ("allow", "deny", "mask", "filter")
ALLOW, DENY, MASK, FILTER = range(len(EFFECTS))
EVERYONE = "*"
OWNER = "owner"
# Stands among tags for being the owner. No tag holds a space.
OWNER_LEVER = "the owner"

# Where a tag or an owner was set, as `Explain` words it.
FROM_FILE, FROM_API, FROM_SOURCE = "policy", "api", "source"
FROM_SAMPLE, FROM_LINEAGE, FROM_REGISTRATION = "sample", "lineage", "registration"
GRANTING = frozenset([FROM_FILE, FROM_API])
"""Those whose tags an allow may match."""

ACTION_BITS = {action: 1 << position for position, action in enumerate(ACTIONS)}
EVERY_ACTION = sum(ACTION_BITS.values())

# The highest rank among the rules that cover something decides it. Masks and filters have none.
NO_RANK, ALLOWED, DENIED, ALLOWED_BY_OVERRIDE, DENIED_BY_OVERRIDE = range(5)
ALLOWING = frozenset([ALLOWED, ALLOWED_BY_OVERRIDE])


def with_parents(tags: Iterable[str]) -> tuple[str, ...]:
    """`pii` and `pii.email` for `pii.email`: the tags that a rule may name to cover these."""
    reach = {tag.rsplit(".", cuts)[0] for tag in tags for cuts in range(tag.count(".") + 1)}
    return tuple(map(sys.intern, sorted(reach)))


def is_cased(resource: Path) -> bool:
    """Whether ignoring case changes a resource. Where it changes neither side, no second check is needed."""
    return fold(text := "".join(resource)) != text


class Rule(Struct, frozen=True, gc=False):
    id: str
    effect: int
    rank: int
    actions: int
    """The `ACTION_BITS` it bears on, implied ones included."""
    resource: Path
    cased: bool
    principals: tuple[str, ...]
    excepted: frozenset[str] | None
    columns: frozenset[str] | None
    """As written."""
    folded_columns: frozenset[str] | None
    tag: str | None
    expires: float | None
    strength: int
    """For a mask, its place in `MASKS`."""
    where: Predicate | None
    outright: int = 0
    """What `outright_actions` gives, once it is in an index. Most rules need no other look."""


def outright_actions(rule: Rule) -> int:
    """Its `actions` for a plain allow, of every row and column and with no condition. Otherwise none."""
    narrowed = rule.tag or rule.columns or rule.where
    conditional = rule.excepted or rule.expires is not None or rule.cased
    return rule.actions if rule.rank == ALLOWED and not narrowed and not conditional else 0


Arrival = tuple[str, str, str]
"""A tag, and the name and the column where it began."""


class Placement(Struct, frozen=True, gc=False):
    """Tags put on a resource, or on one column of it."""

    resource: Path
    cased: bool
    column: str | None
    tags: tuple[str, ...]
    reach: tuple[str, ...]
    """The tags and their parents."""
    origin: str
    arrivals: tuple[Arrival, ...] = ()
    """For tags from lineage, where each began."""


def place(
    resource: Path, column: str, tags: tuple[str, ...], origin: str, arrivals: tuple[Arrival, ...] = ()
) -> Placement:
    return Placement(resource, is_cased(resource), column or None, tags, with_parents(tags), origin, arrivals)


class Classifier(Struct, frozen=True, gc=False):
    tag: str
    columns: tuple[str, ...]
    builtin: str = ""
    """The name of one that ships with Metagate. `columns` is then only an example."""


class Ownership(Struct, frozen=True, gc=False):
    resource: Path
    cased: bool
    owner: str
    origin: str


class Link(Struct, frozen=True, gc=False):
    resource: Path
    target: Target


Part = Rule | Placement | Classifier | Ownership | Link | MountedCatalog
