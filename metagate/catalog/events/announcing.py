"""Turning changes into events."""

from metagate.catalog.events.settings import EventSettings
from metagate.catalog.jobs.site import Site


async def keep_announcing(site: Site, settings: EventSettings) -> None:
    pass
