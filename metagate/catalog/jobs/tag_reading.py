"""Reading a source's tags. What cannot be read is noted, and stops nothing else."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from metagate.adapters.tags import nameable_tag
from metagate.catalog.jobs.asking import Asker
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.walking import Children, Found, Walk
from metagate.catalog.source import Source
from metagate.model.errors import MetagateError, NotFound, Unavailable
from metagate.model.names import Path
from metagate.v1.model_pb2 import Asset

Tags = dict[str, frozenset[str]]
"""By column, with the asset's own under the empty name. An untagged column is there too."""
_NONE: frozenset[str] = frozenset()


@dataclass
class Reading:
    """By canonical name. A name in `scopes` that is not in `tags`, nor at or below a fault, is absent."""

    scopes: Collection[Path]
    tags: dict[Path, Tags] = field(default_factory=dict)
    faults: dict[Path, str] = field(default_factory=dict)
    """Why the tags of a name, or the names below it, may be incomplete."""


class _Tagged(NamedTuple):
    tags: Tags
    fault: str


async def read_tags(origin: Origin, source: Source, threads: int, scopes: Collection[Path]) -> Reading:
    """All at and below these canonical names."""
    asker, reading = Asker(origin, source), Reading(scopes)
    walk = _TagWalk(asker, threads, reading)
    for scope in scopes:
        if scope[1:] and not origin.selection.shows(scope[1:]):
            continue
        try:
            path = await asker.spelled(scope[1:])
        except MetagateError as error:
            walk.note(scope[1:], error)
        else:
            await walk.visit(path)
    return reading


class _TagWalk(Walk[_Tagged]):
    def __init__(self, asker: Asker, threads: int, reading: Reading) -> None:
        super().__init__(asker, threads)
        self._reading = reading

    def digest(self, path: Path, asset: Asset) -> _Tagged:
        tags = {"": _nameable(asset.tags)}
        for column in asset.columns:
            if name := sys.intern(self._origin.column(column.name)):
                tags[name] = _joined(tags.get(name), _nameable(column.tags))
        why = "; ".join(asset.warnings) or "the source did not give its tags; check the mount's permissions"
        return _Tagged(tags, why if asset.tags_unread else "")

    async def choose(self, path: Path, children: Children) -> Collection[Path]:
        if not path:
            self._reading.tags[self._origin.canonical(())] = {}
        if children.gaps:
            self.note(path, Unavailable(f"its listing is partial: {children.gaps[0]}"))
        return children.kinds

    async def take(self, found: Sequence[Found[_Tagged]]) -> None:
        for one in found:
            # Names that differ only in case may be one name here.
            tags = self._reading.tags.setdefault(self._origin.canonical(one.path), {})
            tags.update({column: _joined(tags.get(column), some) for column, some in one.value.tags.items()})
            if one.value.fault:
                self.note(one.path, Unavailable(one.value.fault))

    def note(self, path: Path, error: MetagateError) -> None:
        if not (path and isinstance(error, NotFound)):
            self._reading.faults.setdefault(self._origin.canonical(path), self._asker.explain(error))


def _nameable(texts: Collection[str]) -> frozenset[str]:
    return frozenset(filter(None, map(nameable_tag, texts))) if texts else _NONE


def _joined(some: frozenset[str] | None, more: frozenset[str]) -> frozenset[str]:
    return some | more if some else more
