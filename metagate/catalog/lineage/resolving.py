"""Which node a dataset is, given the mounts, the crawled locations and the symlinks. Everything here blocks.

The answer depends on what is stored now, and not on the order in which it came.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import msgspec

from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.spellings import folders, is_storage, split_namespace, tidy, whole
from metagate.lineage.statements import OWN, Node, Ref
from metagate.model.names import parse_name
from metagate.store import graph_names
from metagate.store.graph_names import Fact
from metagate.store.inventory import id_of
from metagate.store.view import View

MOST_NAMES = 16
"""Of one dataset."""
_HOPS = 3
_read_ref = msgspec.msgpack.Decoder(Ref).decode

Known = tuple[Ref, ...]
"""A dataset's name in a statement, and then the others that the statement gives it."""


class Resolved(NamedTuple):
    name: str
    keys: frozenset[int] = frozenset()
    """Those that the answer depends on."""


class _Keys(NamedTuple):
    whole: int
    """That of its symlinks."""
    own: tuple[int, ...] = ()
    """For a path: the locations that are the dataset itself."""
    above: tuple[int, ...] = ()
    """And those that it may be a file in, nearest first."""


def key_of(spelled: Ref) -> int:
    return id_of(f"\0{spelled.namespace}\0{spelled.name}")


def known_as(node: Node) -> Known:
    return (node.ref, *sorted(set(node.aliases))[: MOST_NAMES - 1]) if node.aliases else (node.ref,)


def symlinks(known: Known) -> Iterator[Fact]:
    for alias in known[1:]:
        for one, other in ((known[0], alias), (alias, known[0])):
            if one.namespace != OWN:
                yield Fact(_keys(one).whole, msgspec.msgpack.encode(other))


def resolve(view: View, names: Names, datasets: Iterable[Known]) -> dict[Known, Resolved]:
    resolved, groups = {}, {}
    for known in datasets:
        if name := next(filter(None, map(names.mounted, known)), None):
            resolved[known] = Resolved(name)
        else:
            groups[known] = list(known)
    if groups:
        _follow_symlinks(view, names, groups.values())
        located = _located(view, names, {ref for group in groups.values() for ref in group})
        resolved.update({known: _choose(names, known, group, located) for known, group in groups.items()})
    return resolved


@lru_cache(20_000)
def _keys(ref: Ref) -> _Keys:
    dataset = whole(spelled := tidy(ref))
    if not is_storage(spelled.namespace):
        return _Keys(key_of(dataset))
    paths = list(folders(spelled))
    keys, own = tuple(map(key_of, paths)), paths.index(dataset) + 1
    return _Keys(key_of(dataset), keys[:own], keys[own:])


def _follow_symlinks(view: View, names: Names, groups: Iterable[list[Ref]]) -> None:
    """Adds to each group, nearest first. Nothing is followed past a mounted name."""
    linked: dict[int, list[Ref]] = {}
    growing = [(group, group[:]) for group in groups]
    for _ in range(_HOPS):
        asked = {_keys(ref).whole for _, edge in growing for ref in edge} - linked.keys()
        found = graph_names.facts_of(view, asked)
        linked.update({key: sorted(map(_read_ref, found.get(key, ())))[:MOST_NAMES] for key in asked})
        last, growing = growing, []
        for group, edge in last:
            new = sorted({other for ref in edge for other in linked[_keys(ref).whole]}.difference(group))
            group += (new := new[: MOST_NAMES - len(group)])
            if new and not any(map(names.mounted, new)):
                growing.append((group, new))


def _located(view: View, names: Names, refs: Iterable[Ref]) -> dict[int, str]:
    """Of several assets at one location: one that still exists, and then the first by name."""
    keys = {key for ref in refs for key in (*_keys(ref).own, *_keys(ref).above)}
    found = sorted(graph_names.locations_at(view, keys), key=lambda one: (one.gone, one.name), reverse=True)
    mounts = names.cases
    return {one.key: one.name for one in found if parse_name(one.name)[0] in mounts}


def _choose(names: Names, known: Known, group: list[Ref], located: Mapping[int, str]) -> Resolved:
    keys = list(map(_keys, group))

    def candidates() -> Iterator[str | None]:
        # What a crawl saw counts for more than what another reporter says.
        yield from (located.get(key) for one in keys[: len(known)] for key in one.own)
        yield from map(names.mounted, group)
        yield from (located.get(key) for one in keys for key in one.own)
        # What has a name as a table is no mere file in another table's folder.
        if all(one.own for one in keys):
            yield from (located.get(key) for one in keys for key in one.above)
        yield names.of_dataset(min(group, key=_preference) if len(group) > 1 else group[0])

    used = frozenset(key for one in keys for key in (one.whole, *one.own, *one.above))
    return Resolved(next(filter(None, candidates())), used)


def _preference(ref: Ref) -> tuple[bool, bool, Ref]:
    """A table's name, then a path, and last a table's name within its warehouse's folder."""
    system, folder = split_namespace(ref.namespace)
    return is_storage(system), bool(folder), whole(tidy(ref))
