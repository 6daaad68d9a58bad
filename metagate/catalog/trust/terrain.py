"""What the configuration adds to the evidence, in a form that the query process can be sent."""

from collections.abc import Mapping
from typing import NamedTuple

from metagate.catalog.selection import Selection
from metagate.catalog.settings import MountSettings
from metagate.catalog.trust.settings import HealthSettings


class Watch(NamedTuple):
    """How closely one mount is looked at."""

    selection: Selection
    is_crawled: bool
    probe_seconds: float
    """Between reads of its timestamp columns: 0 for none."""

    @classmethod
    def of(cls, selection: Selection, settings: MountSettings) -> "Watch":
        return cls(
            selection, bool(settings.crawl), settings.timestamp_interval * bool(settings.timestamp_columns)
        )


class Terrain(NamedTuple):
    settings: HealthSettings
    mounts: Mapping[str, Watch]

    @property
    def selections(self) -> dict[str, Selection]:
        return {name: watch.selection for name, watch in self.mounts.items()}
