"""The part of a source that its mount shows."""

from collections.abc import Sequence

from metagate.model.kinds import CONTAINERS
from metagate.model.names import Case, Path, fold
from metagate.policy.patterns import agrees


class Selection:
    """Patterns and paths lie below the mount. As in policy, what hides ignores case."""

    def __init__(self, include: Sequence[Path], exclude: Sequence[Path], case: Case) -> None:
        self._folds = case is Case.INSENSITIVE
        self._include = [_folded(pattern) if self._folds else pattern for pattern in include] or [()]
        self._exclude = list(map(_folded, exclude))
        self.is_whole = not (include or exclude)

    def shows(self, path: Path, kind: str | None = None) -> bool:
        """With no `kind`, whether it would as a container, which may lead to something included."""
        if self.is_whole:
            return True
        folded = _folded(path)
        if any(len(pattern) <= len(path) and agrees(pattern, folded) for pattern in self._exclude):
            return False
        may_lead_on = kind is None or kind in CONTAINERS
        return any(
            (may_lead_on or len(pattern) <= len(path)) and agrees(pattern, folded if self._folds else path)
            for pattern in self._include
        )


def _folded(path: Path) -> Path:
    return tuple(map(fold, path))
