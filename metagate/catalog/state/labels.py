"""A picture without the rules, for background jobs that need only tags, owners and notes."""

from collections.abc import Collection, Mapping

from metagate.catalog.state.entries import DECLARED, FILE_RULES, KINDS, RULES
from metagate.catalog.state.pictures import blank_picture, redraw
from metagate.model.names import Case
from metagate.store.records import Edit
from metagate.store.view import View

_KINDS = [kind for kind in KINDS if kind not in (RULES.name, FILE_RULES.name, DECLARED.name)]
_MOST_CHANGES = 10_000


class Labels:
    """Blocks. Used by one thread at a time."""

    def __init__(self, without: Collection[str] = ()) -> None:
        """`without` are further kinds of entry to leave out."""
        self._kinds = [kind for kind in _KINDS if kind not in without]
        self.picture = blank_picture()

    def advance(self, view: View, cases: Mapping[str, Case], importing: frozenset[str]) -> list[Edit] | None:
        """Bring `picture` to the view. Gives the edits that lead there, or None if it was drawn anew."""
        old, edits = self.picture, None
        if importing == old.importing and view.position == old.position:
            edits = []
        elif importing == old.importing and view.changes_after(old.position, _MOST_CHANGES) is not None:
            edits = view.edits_after(old.position.revision, self._kinds)
            self.picture = redraw(old, edits, view.position)
        else:
            whole = (Edit(kind, key, None, value) for kind in self._kinds for key, value in view.values(kind))
            self.picture = redraw(blank_picture(importing), whole, view.position)
        self.picture.index.set_cases(cases)
        return edits
