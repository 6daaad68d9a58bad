"""Taking accepted events into the graph."""

from metagate.catalog.ingestion.settings import IngestionSettings
from metagate.catalog.jobs.site import Site


async def keep_ingesting(site: Site, settings: IngestionSettings) -> None:
    pass
