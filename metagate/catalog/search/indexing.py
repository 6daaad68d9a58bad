"""Keeping this node's index up with the store."""

from metagate.catalog.jobs.site import Site


async def keep_indexing(site: Site) -> None:
    pass
