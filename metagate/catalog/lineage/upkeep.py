"""Naming nodes anew as the mounts and their assets change."""

from metagate.catalog.jobs.site import Site


async def keep_naming(site: Site) -> None:
    pass
