"""What the mounts' configuration adds to the policy."""

from collections.abc import Mapping
from typing import NamedTuple

from metagate.catalog.state.pictures import Picture
from metagate.model.errors import Unavailable
from metagate.model.links import MountedCatalog
from metagate.model.names import Case, Path, fold, format_name
from metagate.policy.links import targets_of


class Layout(NamedTuple):
    cases: Mapping[str, Case] = {}
    importing: frozenset[str] = frozenset()
    """The folded names of the mounts whose sources' tags are enforced."""
    catalogs: Mapping[str, MountedCatalog] = {}

    def require_tags(self, picture: Picture, path: Path) -> None:
        """Refuse a name whose source's tags should be enforced and are not known, or a link to one."""
        if not self.importing:
            return
        self._require_own_tags(picture, path)
        for target in targets_of(picture.index, path) if fold(path[0]) in self.catalogs else ():
            try:
                self._require_own_tags(picture, target)
            except Unavailable:
                raise Unavailable(
                    f"{format_name(path)} is a link to something whose tags have not been imported yet"
                ) from None

    def lacks_tags(self, picture: Picture, path: Path) -> bool:
        """Whether `require_tags` would refuse: a tag that is still to be imported could hide the name."""
        try:
            self.require_tags(picture, path)
        except Unavailable:
            return True
        return False

    def _require_own_tags(self, picture: Picture, path: Path) -> None:
        if (mount := fold(path[0])) not in self.importing:
            return
        if (unread := picture.unread.get(mount)) is None:
            raise Unavailable(f'mount "{path[0]}" has not finished its first import of tags')
        folded = tuple(map(fold, path)) if unread else ()
        if any(folded[:depth] in unread for depth in range(1, len(folded) + 1)):
            raise Unavailable(f"the tags of {format_name(path)} could not be imported yet; the log says why")
