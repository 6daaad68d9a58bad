"""PLACEHOLDER"""

from metagate.catalog.jobs.site import Site
from metagate.catalog.trust.settings import HealthSettings


async def keep_watching_health(site: Site, settings: HealthSettings) -> None:
    pass
