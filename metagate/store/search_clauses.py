"""Conditions on the search index, as trees. No text is ever parsed as a query."""

from typing import Literal

from msgspec import Struct

Field = Literal["name", "label", "text", "key"]
"""The first three hold words. `key` holds whole values, which may have spaces."""


class Identified(Struct, frozen=True):
    id: int


class Term(Struct, frozen=True):
    field: Field
    text: str


class Prefix(Struct, frozen=True):
    field: Field
    text: str
    broad: bool = False
    """Whether it may well begin thousands of terms, which are then not worth listing."""


class Near(Struct, frozen=True):
    """Within `edits` insertions, deletions, replacements and swaps of neighbours."""

    field: Field
    text: str
    edits: int


class Among(Struct, frozen=True):
    field: Field
    texts: tuple[str, ...]


class Pattern(Struct, frozen=True):
    field: Field
    regex: str
    otherwise: "Clause"
    """What stands in if the expression is too large to compile."""


class AllOf(Struct, frozen=True):
    parts: tuple["Clause", ...]
    without: tuple["Clause", ...] = ()


class AnyOf(Struct, frozen=True):
    parts: tuple["Clause", ...]


Clause = Identified | Term | Prefix | Near | Among | Pattern | AllOf | AnyOf

EVERYTHING, NOTHING = AllOf(()), AnyOf(())


def all_of(*parts: Clause) -> Clause:
    kept = tuple(dict.fromkeys(part for part in parts if part != EVERYTHING))
    return NOTHING if NOTHING in kept else kept[0] if len(kept) == 1 else AllOf(kept)


def any_of(*parts: Clause) -> Clause:
    flat = (inner for part in parts for inner in (part.parts if isinstance(part, AnyOf) else (part,)))
    kept = tuple(dict.fromkeys(flat))
    return EVERYTHING if EVERYTHING in kept else kept[0] if len(kept) == 1 else AnyOf(kept)


def without(whole: Clause, part: Clause) -> Clause:
    if NOTHING in (whole, part):
        return whole
    return NOTHING if part == EVERYTHING else AllOf((whole,), (part,))
