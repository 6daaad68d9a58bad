"""What an adapter adds if its source keeps the texts of schemas. It is not part of the public contract."""

from abc import ABC, abstractmethod

from metagate.adapters.call import Call
from metagate.model.names import Path
from metagate.v1.verdict_pb2 import SchemaText


class Versioning(ABC):
    @abstractmethod
    def schema_texts(self, path: Path, call: Call, *, every: bool) -> list[SchemaText]:
        """Oldest first, or the latest alone. Raises `SourceRefused` if one cannot be had whole."""
