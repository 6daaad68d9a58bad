"""What a stretch of the store's log means for propagation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from metagate.catalog.classification.origins import Origins
from metagate.catalog.paths import fixed_part
from metagate.catalog.state import entries
from metagate.catalog.state.entries import KINDS, Annotation, StoredLink
from metagate.model.names import Path, fold, parse_name
from metagate.policy.index import PolicyIndex
from metagate.policy.links import targets_of
from metagate.policy.rules import Placement
from metagate.policy.stored import StoredClassifier, StoredTags
from metagate.store.records import Edit
from metagate.store.view import View

_PLACING = (entries.ANNOTATIONS, entries.SOURCE_TAGS, entries.REGISTERED_TAGS, entries.SAMPLED_TAGS)
_EVERYWHERE = (entries.FILE_CLASSIFIERS, entries.FILE_PROPAGATIONS, entries.CATALOGS)
WATCHED = [kind.name for kind in (*_PLACING, *_EVERYWHERE, entries.FILE_TAGS, entries.LINKS)]


@dataclass
class Shifts:
    """Folded names, each standing for all at and below it. The empty one stands for everything."""

    gained: set[Path] = field(default_factory=set)
    """A tag may now leave them."""
    resumed: set[Path] = field(default_factory=set)
    """A tag may now enter them."""
    lost: set[Path] = field(default_factory=set)
    """A tag may no longer leave or enter them."""


def shifts_of(view: View, edits: Iterable[Edit], origins: Origins, index: PolicyIndex) -> Shifts:
    shifts = Shifts()
    for kind, _, *texts in edits:
        old, new = (set(_effects(kind, text, origins)) if text else set() for text in texts)
        for path, tag, stop in old ^ new:
            (shifts.gained if ((path, tag, stop) in new) != stop else shifts.lost).add(path)
            if stop and (path, tag, stop) in old:
                shifts.resumed.add(path)
    if any(path and path[0] in index.catalogs for path in (*shifts.gained, *shifts.lost)):
        links = [parse_name(link.name) for _, link in entries.LINKS.under(view, "")]
        for paths in (shifts.gained, shifts.lost):
            paths.update(list(_linked(links, paths, index)))
    return shifts


def _effects(kind: str, text: str, origins: Origins) -> Iterator[tuple[Path, str, bool]]:
    """Each with where it is, what it is, and whether it is a stop."""
    value = KINDS[kind].read(text)
    if isinstance(value, StoredLink):
        yield parse_name(value.name), text, False
    elif any(kind == one.name for one in _EVERYWHERE):
        if not isinstance(value, StoredClassifier) or origins.propagates(value.tag):
            yield (), text, False
    else:
        for part in [value.compile()] if isinstance(value, StoredTags) else value.parts():
            if isinstance(part, Placement):
                path = tuple(map(fold, fixed_part(part.resource)))
                yield from ((path, tag, False) for tag in part.tags if origins.propagates(tag))
        if isinstance(value, Annotation):
            yield from ((parse_name(fold(value.name)), tag, True) for tag in value.stopped)


def _linked(links: list[Path], paths: set[Path], index: PolicyIndex) -> Iterator[Path]:
    """The links to these names, whose tags are theirs too."""
    above = {path[:depth] for path in paths for depth in range(len(path))}
    for link in links:
        for target in (tuple(map(fold, one)) for one in targets_of(index, link)):
            if target in above or any(target[:depth] in paths for depth in range(len(target) + 1)):
                yield link
