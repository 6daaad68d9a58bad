"""Giving a renamed asset the tags that lineage and samples gave its old name."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import replace

from metagate.catalog.paths import is_nameable
from metagate.catalog.state.entries import (
    PROPAGATED_TAGS,
    SAMPLED_TAGS,
    Kind,
    PropagatedTags,
    SampledTags,
    key_of,
    keys_near,
    text_of,
)
from metagate.model.names import Path, format_name, parse_name
from metagate.store.transaction import Transaction

T = TypeVar("T", PropagatedTags, SampledTags)


def follow_rename(transaction: Transaction, old: Path, new: Path) -> None:
    """For canonical names. Or a mart that is built under a spare name and swapped in would lose its masks."""
    for moved, there in _moved(transaction, PROPAGATED_TAGS, old, new):
        arrivals, sources = (
            sorted({*moved.arrivals, *there.arrivals}),
            sorted({*moved.sources, *there.sources}),
        )
        both = replace(moved, arrivals=tuple(arrivals), sources=tuple(sources))
        transaction.put(PROPAGATED_TAGS.name, {key_of(both): text_of(both)})
    for sampled, own in _moved(transaction, SAMPLED_TAGS, old, new):
        own = replace(own, tags=tuple(sorted({*sampled.tags, *own.tags}.difference(own.dismissed))))
        transaction.put(SAMPLED_TAGS.name, {key_of(own): text_of(own)})


def _moved(transaction: Transaction, kind: Kind[T], old: Path, new: Path) -> Iterator[tuple[T, T]]:
    """Each entry under its new name, with the one that is there already or else itself."""
    for _, value in list(kind.under(transaction, keys_near(old))):
        path = parse_name(value.name)
        if path[: len(old)] == old and is_nameable(now := new + path[len(old) :]):
            moved = replace(value, name=format_name(now))
            entry = transaction.get(kind.name, key_of(moved))
            yield moved, kind.read(entry.value) if entry else moved
