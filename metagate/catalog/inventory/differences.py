"""How two schemas differ."""

from metagate.compatibility.differences import schema_changes

__all__ = ["schema_changes"]
