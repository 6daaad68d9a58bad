"""Which assets must be indexed again after edits to the log."""

from collections.abc import Iterable, Iterator
from typing import Any

from metagate.catalog.paths import fixed_part, folded_path
from metagate.catalog.state import entries
from metagate.catalog.state.entries import KINDS, Annotation
from metagate.model.names import Path, fold, format_name
from metagate.policy.patterns import agrees, has_wildcards, parse_pattern
from metagate.store.inventory import listed_near
from metagate.store.search_feed import every_edit_after
from metagate.store.view import View

_UNSEARCHED: list[entries.Kind[Any]] = [
    entries.RULES,
    entries.FILE_RULES,
    entries.FILE_PROPAGATIONS,
    entries.IMPORTS,
    entries.LINKS,
    entries.CATALOGS,
    entries.ASSET_KINDS,
    entries.DECLARED,
    entries.COMPATIBILITIES,
    entries.OVERRIDES,
]
_KINDS = KINDS.keys() - {kind.name for kind in _UNSEARCHED}
# Past this many look-ups in the inventory, one walk through their mount is quicker.
_MOST_LOOKUPS = 2_000

Scope = tuple[Path, bool]
"""A folded pattern, and whether all below it is meant too."""


def scopes_after(view: View, revision: int) -> set[Scope]:
    found: set[Scope] = set()
    for kind, *texts in every_edit_after(view, revision, _KINDS):
        values = [KINDS[kind].read(text) for text in texts if text is not None]
        if isinstance(values[0], Annotation):
            inherited = [(value.tags, value.owner, value.domain) for value in values] + [((), "", "")]
            found.add((folded_path(values[0].name), inherited[0] != inherited[1]))
        else:
            found.update((_pattern_of(value), True) for value in values)
    return found


def _pattern_of(value: object) -> Path:
    """What names nothing, as a classifier, bears on everything."""
    if name := getattr(value, "name", ""):
        return folded_path(name)
    return tuple(map(fold, parse_pattern(getattr(value, "resource", ""))))


def ids_within(view: View, scopes: set[Scope]) -> Iterator[int]:
    if ((), True) in scopes:
        scopes = {((), True)}
    wild = [pattern for pattern, _ in scopes if has_wildcards("".join(pattern))]
    for start in _starts(pattern for pattern, _ in scopes):
        for row in listed_near(view, format_name(start)):
            path = folded_path(row.name)
            if (
                (path, False) in scopes
                or any((path[:depth], True) in scopes for depth in range(len(path) + 1))
                or any(len(pattern) <= len(path) and agrees(pattern, path) for pattern in wild)
            ):
                yield row.id


def _starts(patterns: Iterable[Path]) -> list[Path]:
    """The fewest names that all the patterns lie below."""
    starts = set(map(fixed_part, patterns))
    if len(starts) > _MOST_LOOKUPS:
        starts = {start[:1] for start in starts}
    return [start for start in starts if not any(start[:depth] in starts for depth in range(len(start)))]
