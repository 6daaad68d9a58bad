"""PLACEHOLDER"""

from metagate.catalog.jobs.site import Site
from metagate.catalog.ownership.settings import TeamSettings


async def keep_teams(site: Site, settings: TeamSettings) -> None:
    pass
