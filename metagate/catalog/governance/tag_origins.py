"""The tags that a name has by other means than `SetTags`, and which of those it can remove."""

from msgspec.structs import replace

from metagate.catalog.governance.authority import Authority
from metagate.catalog.state.entries import (
    SAMPLED_TAGS,
    SOURCE_TAGS,
    Annotation,
    keys_at,
    text_of,
)
from metagate.model.names import Path
from metagate.policy.facts import Facts
from metagate.policy.patterns import format_pattern
from metagate.policy.rules import (
    FROM_API,
    FROM_FILE,
    FROM_LINEAGE,
    FROM_REGISTRATION,
    FROM_SAMPLE,
    FROM_SOURCE,
    with_parents,
)
from metagate.store.transaction import Transaction

_ORIGINS = {
    FROM_FILE: "a policy file",
    FROM_API: "SetTags",
    FROM_SOURCE: "the source",
    FROM_REGISTRATION: "a registration",
    FROM_SAMPLE: "a sample",
}


def given_elsewhere(authority: Authority, path: Path, column: str) -> dict[str, str]:
    """The tags that apply there by other means than its own annotation, each with its origin."""
    index = authority.picture.index
    found = {tag: "a classifier" for _, tag in index.classifiers.infer(column, "")} if column else {}
    facts = Facts(index, path)
    for carrier, one in facts.placements([column]):
        here = len(one.resource) == len(path) and (carrier or "") == column
        spelled = not facts.sensitive or (one.resource, one.column or "") == (path, column)
        if one.origin == FROM_LINEAGE:
            found = dict.fromkeys(one.tags, "lineage; stop it here, or remove it where it began") | found
        elif not ((one.origin == FROM_SAMPLE and here) or (one.origin == FROM_API and here and spelled)):
            found.update(
                dict.fromkeys(one.tags, f"{_ORIGINS[one.origin]}, on {format_pattern(one.resource)}")
            )
    return found


def may_propagate(tag: str, propagating: frozenset[str]) -> bool:
    return tag in with_parents(propagating) or not propagating.isdisjoint(with_parents([tag]))


def dismiss_sampled(transaction: Transaction, place: Annotation, tags: set[str]) -> set[str]:
    """Remove tags that samples gave, for good, and give those."""
    dismissed: set[str] = set()
    for entry, old in (
        list(SAMPLED_TAGS.under(transaction, keys_at(place.name, place.column))) if tags else ()
    ):
        dismissed |= (some := tags.intersection(old.tags))
        new = replace(
            old, tags=tuple(sorted(set(old.tags) - some)), dismissed=tuple(sorted(some.union(old.dismissed)))
        )
        transaction.put(SAMPLED_TAGS.name, {entry.key: text_of(new)})
    return dismissed


def release_kept(transaction: Transaction, place: Annotation, tags: set[str]) -> set[str]:
    """Remove imported tags that only an earlier asset of this name had, and give those."""
    released: set[str] = set()
    for entry, old in list(SOURCE_TAGS.under(transaction, keys_at(place.name, place.column))) if tags else ():
        released |= tags.intersection(old.kept)
        new = replace(old, kept=tuple(tag for tag in old.kept if tag not in tags))
        transaction.put(SOURCE_TAGS.name, {entry.key: text_of(new) if new.tags or new.kept else None})
    return released
