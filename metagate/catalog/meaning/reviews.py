"""When the meaning of assets was last reviewed. Everything here blocks."""

from collections.abc import Iterable
from typing import NamedTuple

from metagate.store import definitions
from metagate.store.definitions import PENDING
from metagate.store.view import View


class Review(NamedTuple):
    """Of an asset as a whole, so it tells nothing of hidden columns."""

    time: float = 0.0
    """Of the last approval or confirmation, and zero if there was none."""
    reviewer: str = ""
    pending: bool = False
    """Whether a new definition waits for review."""
    definition: str = ""
    """The one in force."""
    version: int = 0


def last_reviews(view: View, ids: Iterable[int]) -> dict[int, Review]:
    """Without the assets that have neither a definition nor a review."""
    ids, found = list(ids), dict[int, Review]()
    for row in definitions.current_of_assets(view, ids):
        known = found.get(row.asset, Review())
        found[row.asset] = (
            known._replace(pending=True)
            if row.state == PENDING
            else Review(row.review_time, row.reviewer, known.pending, row.text, row.version)
        )
    # An approval deletes the confirmation before it.
    for (asset, column), one in definitions.confirmations_of(view, ids).items():
        if not column:
            found[asset] = found.get(asset, Review())._replace(time=one.time, reviewer=one.reviewer)
    return found
