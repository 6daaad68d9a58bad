"""What an adapter adds if it can read values. It is not part of the public contract."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from metagate.adapters.call import Call
from metagate.model.names import Path


class Sampling(ABC):
    @abstractmethod
    def sample(
        self, path: Path, columns: Sequence[str], rows: int, length: int, call: Call
    ) -> list[list[str]]:
        """For each column, its texts in a table's first `rows`, cut to `length`. No error quotes a value."""

    @abstractmethod
    def newest(self, path: Path, column: str, call: Call) -> float | None:
        """A column's latest time but for future ones, in seconds since 1970. No error quotes a value."""
