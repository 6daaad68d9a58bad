"""A mount's source as one job holds it."""

from typing import Any

import msgspec
from pydantic import SecretStr

from metagate.adapters import Adapter
from metagate.catalog.mount import canonical_path, watch_seconds
from metagate.catalog.selection import Selection
from metagate.catalog.settings import MountSettings
from metagate.model.names import Case, Path
from metagate.model.secrets import redact
from metagate.store.records import digest

COMPARING_FEEDS = frozenset({"consul", "delta", "iceberg"})
"""Their feeds compare two states, in which a rename is a drop and a creation, and so is a loss of sight."""

# Options that say how a source is reached or read, and not which source it is.
_INCIDENTAL = frozenset({"exact_schemas", "kerberos", "storage", "tls", "transport", "user", "username"})


class Origin:
    """It has an adapter of its own, since an adapter's feed takes one call at a time."""

    def __init__(self, name: str, settings: MountSettings, model: Adapter[Any]) -> None:
        self.name = name
        self.settings = settings
        self.adapter = type(model)(model.config)
        self.case = settings.case or self.adapter.case
        if self.case is Case.SENSITIVE:
            self.adapter.case = Case.SENSITIVE
        self.selection = Selection(settings.include, settings.exclude, self.case)
        self.watch = watch_seconds(settings, self.adapter)
        self.identity = _identity(settings, self.adapter)
        """Differs once the mount points at another source."""

    def canonical(self, below: Path) -> Path:
        """The full name of a path below the mount."""
        return canonical_path(self.name, self.case, (self.name, *below))

    def column(self, name: str) -> str:
        return name.lower() if self.case is Case.INSENSITIVE else name

    def close(self) -> None:
        self.adapter.close()


def _identity(settings: MountSettings, adapter: Adapter[Any]) -> str:
    # Without defaults, so that a release with a new option does not make it another source.
    options = adapter.config.model_dump(exclude_defaults=True, exclude=set(_INCIDENTAL), warnings=False)
    for key, value in adapter.config:
        if isinstance(value, SecretStr):
            options.pop(key, None)
            if key in ("url", "uri"):
                options[key] = redact(value.get_secret_value())
    return digest(msgspec.json.encode([settings.adapter, options], enc_hook=str, order="sorted").decode())
