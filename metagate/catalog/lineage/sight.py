"""Which nodes and columns of the graph one principal may see. Used by one thread at a time."""

import time
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import partial

from metagate.catalog.lens import Lens
from metagate.catalog.ownership.inheritance import HEIRS, inherited
from metagate.catalog.selection import Selection
from metagate.catalog.side_work import Pace
from metagate.catalog.state.layout import Layout
from metagate.catalog.state.pictures import Picture
from metagate.model.names import Path, fold, parse_name
from metagate.model.types import column_types
from metagate.policy.question import Subject
from metagate.policy.sight import UNSURE, Siblings
from metagate.policy.visibility import permitted_columns
from metagate.store.graph import nodes_among
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

_HEIRS_AT_ONCE = 100


class Sight:
    def __init__(
        self, picture: Picture, layout: Layout, mounts: Mapping[str, Selection], subject: Subject | None
    ) -> None:
        self.lens = Lens(picture, subject)
        self.shown: dict[int, tuple[str, str, str]] = {}
        """The name, the kind and the owner of each node that `look` has let through."""
        self.inherited: dict[int, str] = {}
        """For those of them whose owner is inherited: the name that it comes from."""
        self.narrowed: set[int] = set()
        """Those of them that may have hidden columns."""
        self._subject = subject
        self._families: dict[str, tuple[Siblings, dict[Hashable, tuple[bool, str]]]] = {}
        self._lacks_tags = partial(layout.lacks_tags, picture)
        self._held_back = [name for name in mounts if subject and self._lacks_tags((name,))]
        self._selective = {name: selection for name, selection in mounts.items() if not selection.is_whole}

    def look(self, view: View, nodes: Iterable[int], pace: Pace | None = None) -> Mapping[int, str]:
        """The names of those that exist and may be described."""
        names, heirs = {}, []
        for node, name, kind, declared in (pace or Pace())(nodes_among(view, nodes), 50):
            if self._selective or self._held_back:
                path = parse_name(name)
                if not self.is_mounted_in(path, kind) or (self._held_back and self._lacks_tags(path)):
                    continue
            sure, owner = self._glance(name)
            if not sure:
                if not self.lens.shows(parse_name(name), kind):
                    continue
                self.narrowed.add(node)
            names[node] = name
            self.shown[node] = name, kind, owner or declared
            if kind in HEIRS and not (owner or declared):
                heirs.append(node)
        for first in range(0, len(heirs), _HEIRS_AT_ONCE):
            self._inherit(view, heirs[first : first + _HEIRS_AT_ONCE], pace or Pace())
        return names

    def forget(self) -> None:
        """For one who goes through more nodes than it should hold."""
        self.shown, self.inherited, self.narrowed = {}, {}, set()

    def is_mounted_in(self, path: Path, kind: str) -> bool:
        """False for what a mount's `include` and `exclude` leave out."""
        selection = self._selective.get(path[0])
        return selection is None or selection.shows(path[1:], kind)

    def waits_for_tags(self) -> bool:
        """Whether a whole mount is held back, whatever the walk has met."""
        return any(self.lens.lists((name,)) for name in self._held_back)

    def columns(self, path: Path, asset: Asset | None, reached: Collection[str]) -> list[str]:
        """Those that may be described, each once, as the asset spells them."""
        own = [column.name for column in asset.columns] if asset else []
        names = list({fold(name): name for name in sorted(spelled(own, reached))}.values())
        if self._subject is None or self.lens.focus(path).sight != UNSURE:
            return names
        types = column_types(asset) if asset else {}
        # Without a schema, a dotted name may be a field inside a hidden column.
        wholes = {name: name if name in types else name.partition(".")[0] for name in names}
        asked = {name: types.get(name, "") for name in (*names, *wholes.values())}
        kept = set(permitted_columns(self.lens.index, self._subject, "describe", path, asked, time.time()))
        return [name for name in names if name in kept and wholes[name] in kept]

    def _inherit(self, view: View, heirs: Collection[int], pace: Pace) -> None:
        """The owner of a hidden asset is hidden with it."""
        for node, (owner, source) in pace(inherited(view, self.lens.index, heirs).items()):
            path = parse_name(source)
            if self._subject is None or (self.lens.describes(path) and not self._lacks_tags(path)):
                self.shown[node] = *self.shown[node][:2], owner
                self.inherited[node] = source

    def _glance(self, name: str) -> tuple[bool, str]:
        """Whether all of it surely shows, and its owner. Most tables of a schema get the same answer."""
        parent, _, own = name.rpartition(".")
        # A name in lower case is matched alike under both case rules.
        if not parent or '"' in own or fold(name) != name:
            return self._focus(name)
        if (family := self._families.get(parent)) is None:
            siblings = Siblings(self.lens.index, self._subject or Subject(), parse_name(parent))
            family = self._families[parent] = siblings, {}
        siblings, answers = family
        if (likeness := siblings.likeness(own)) is None:
            return self._focus(name)
        return answers.get(likeness) or answers.setdefault(likeness, self._focus(name))

    def _focus(self, name: str) -> tuple[bool, str]:
        focus = self.lens.focus(parse_name(name))
        return focus.sight != UNSURE, focus.facts.owner


def spelled(own: Collection[str], reached: Collection[str]) -> list[str]:
    """Engines change a column's case, and name fields inside it. What the schema lacks stays as it is."""
    if all(name in own for name in reached):
        return list(reached)
    by_fold = {fold(name): name for name in own}
    return [
        name if name in own else by_fold.get(fold(name)) or by_fold.get(fold(name).partition(".")[0], name)
        for name in reached
    ]
