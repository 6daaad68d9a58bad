"""The usage that the index ranks by, kept up with the store's counts."""

from metagate.catalog.search.documents import usage_steps
from metagate.store.usage import last_time, scores_since
from metagate.store.view import View

FADE_SECONDS = 3_600.0


class Popularity:
    """Blocks. Used by one thread."""

    def __init__(self, indexed: dict[int, int]) -> None:
        self.steps = indexed
        """By id, where not zero."""
        self._since = self._faded = 0.0

    def is_due(self, now: float) -> bool:
        return bool(self.steps) and now - self._faded >= FADE_SECONDS

    def advance(self, view: View, now: float) -> list[int]:
        """Gives the ids whose steps have changed."""
        if whole := now - self._faded >= FADE_SECONDS:
            self._since, self._faded = 0.0, now
        new = dict.fromkeys(self.steps, 0) if whole else {}
        new.update({key: usage_steps(score) for key, score in scores_since(view, self._since, now).items()})
        self._since = last_time(view)
        changed = [key for key, steps in new.items() if steps != self.steps.get(key, 0)]
        for key in changed:
            self.steps[key] = new[key]
            if not new[key]:
                del self.steps[key]
        return changed
