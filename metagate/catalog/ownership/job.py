"""Following the directory's sources, and revalidating owners when it changes."""

import asyncio
import logging

from metagate.catalog.jobs.site import Site
from metagate.catalog.jobs.waiting import until_one_ends, wait_for_event
from metagate.catalog.ownership.publishing import publish, read_file
from metagate.catalog.ownership.registries import Registries
from metagate.catalog.ownership.revalidating import revalidate
from metagate.catalog.ownership.settings import TeamSettings
from metagate.formats.file_changes import POLL_SECONDS, FileChanges
from metagate.model.errors import InvalidFile
from metagate.store.inventory import EPOCH

ROUND_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 5.0

log = logging.getLogger(__name__)


async def keep_teams(site: Site, settings: TeamSettings) -> None:
    """On every node, without a lease: each write checks again under the store's lock."""
    keeper = _Keeper(site, settings)
    await until_one_ends(keeper.follow_file(), keeper.follow_store())


class _Keeper:
    def __init__(self, site: Site, settings: TeamSettings) -> None:
        self._site, self._settings = site, settings
        self._changes = FileChanges(lambda: [settings.file] if settings.file else [])
        self._registries = Registries()
        self._woken = asyncio.Event()
        self._edits = self._loaded_edits = 0
        self._epoch: str | None = None

    async def follow_file(self) -> None:
        if not self._settings.file:
            await asyncio.Event().wait()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if await asyncio.to_thread(self._changes.poll):
                self._edits += 1
                self._woken.set()

    async def follow_store(self) -> None:
        attempts = self._site.attempts("teams")
        while True:
            self._woken.clear()
            try:
                await asyncio.to_thread(self._round)
                attempts.succeeded()
                pause = ROUND_SECONDS
            except Exception as error:
                pause = attempts.failed(error, LONGEST_PAUSE_SECONDS)
            await wait_for_event(self._woken, pause)

    def _round(self) -> None:
        store, edits = self._site.store, self._edits
        with store.view() as view:
            epoch = view.mark(EPOCH)
        # A restored store may hold what an older file said.
        if (edited := edits != self._loaded_edits) or epoch != self._epoch:
            self._load(edited=edited)
            self._loaded_edits, self._epoch = edits, epoch
        self._registries.refresh(store)
        revalidate(store)

    def _load(self, *, edited: bool) -> None:
        try:
            teams = read_file(self._settings)
        except InvalidFile as error:
            log.error("teams refused; the earlier ones stay in force:\n%s", error)
            return
        if self._changes.settle():
            publish(self._site.store, self._settings, self._site.data_dir, teams, edited=edited)
            if edited:
                log.info("the file of teams is in force, with %s of them", f"{len(teams or ()):,}")
