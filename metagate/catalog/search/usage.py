"""Counting what is used."""

from metagate.catalog.serving import Serving


async def keep_saving_usage(serving: Serving) -> None:
    pass
