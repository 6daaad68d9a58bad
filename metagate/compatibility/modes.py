"""What must stay readable when a schema changes."""

from enum import StrEnum

from metagate.formats.fields import suggest
from metagate.model.errors import InvalidArgument


class Mode(StrEnum):
    NONE = "none"
    BACKWARD = "backward"
    FORWARD = "forward"
    FULL = "full"
    BACKWARD_TRANSITIVE = "backward_transitive"
    FORWARD_TRANSITIVE = "forward_transitive"
    FULL_TRANSITIVE = "full_transitive"

    @property
    def backward(self) -> bool:
        """Whether the new schema must read what was written with the old."""
        return self.startswith(("backward", "full"))

    @property
    def forward(self) -> bool:
        """Whether the old schema must read what is written with the new."""
        return self.startswith(("forward", "full"))

    @property
    def transitive(self) -> bool:
        """Whether every earlier version counts, and not only the last."""
        return self.endswith("_transitive")


DEFAULT_MODE = Mode.FULL


def read_mode(text: str) -> Mode:
    word = text.strip().lower().replace("-", "_")
    try:
        return Mode(word)
    except ValueError:
        raise InvalidArgument(
            f'"{text[:40]}" is no compatibility mode; {suggest(word[:40], list(Mode))}'
        ) from None
