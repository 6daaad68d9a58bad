"""Carrying tags along column lineage."""

from metagate.catalog.jobs.site import Site


async def keep_propagating(site: Site) -> None:
    pass
