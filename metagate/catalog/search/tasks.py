"""One search, as the serving loop hands it on."""

from typing import NamedTuple

from metagate.catalog.search.filters import Filters
from metagate.catalog.search.presence import Presence
from metagate.policy.question import Subject


class Task(NamedTuple):
    text: str
    named: int | None
    """The id that the text would have as a full name."""
    filters: Filters
    subject: Subject | None
    presence: Presence
    closed: list[str]
    """The folded names of the mounts whose tags are awaited."""
    start: int
    size: int
