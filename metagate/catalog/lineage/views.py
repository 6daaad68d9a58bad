"""The lineage of crawled views."""

from metagate.catalog.jobs.site import Site


async def keep_reading_views(site: Site) -> None:
    pass
