"""Which events a watcher or a webhook has asked for."""

from collections.abc import Iterable, Sequence

from metagate.catalog.events.pages import Item
from metagate.catalog.events.records import POLICY_CHANGED, TAG_ADDED, TYPES
from metagate.catalog.lineage.names import Names
from metagate.formats.fields import named, suggest
from metagate.model.errors import InvalidArgument
from metagate.model.names import Case, Path, fold, parse_name
from metagate.policy.patterns import agrees


class Interest:
    def __init__(self, name: str, types: Iterable[str], names: Names) -> None:
        self._path = parse_name(name)
        self._folded = tuple(map(fold, self._path))
        self._types = frozenset(kind.strip().lower() for kind in types)
        if unknown := self._types.difference(TYPES):
            word = min(unknown)[:100]
            raise InvalidArgument(f"{named('unknown type of event', word)}; {suggest(word, TYPES)}")
        self._exact = any(
            case is Case.SENSITIVE and (fold(mount),) == self._folded[:1]
            for mount, case in names.cases.items()
        )

    def wants_item(self, item: Item) -> bool:
        return self.wants(item.event.type, item.paths, spanning=bool(item.record.scopes))

    def wants(self, kind: str, paths: Sequence[Path], *, spanning: bool = False) -> bool:
        """The paths of a `spanning` event stand for unnamed ones below them."""
        if self._types and kind not in self._types:
            return False
        # Tags and rules cover all below their names, and restrict whatever the case.
        if spanning or kind in (TAG_ADDED, POLICY_CHANGED):
            return any(agrees(tuple(map(fold, path)), self._folded) for path in paths)
        start = paths[0][: len(self._path)]
        return tuple(map(fold, start)) == self._folded and not (self._exact and start[1:] != self._path[1:])
