"""The background job that looks for breaches, on one replica at a time."""

import asyncio
import time
from functools import partial

from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.leasing import LONGEST_PAUSE_SECONDS, run_leased
from metagate.catalog.jobs.site import Site
from metagate.catalog.selection import Selection
from metagate.catalog.state.entries import PROPAGATED_TAGS, REGISTERED_TAGS, SAMPLED_TAGS, SOURCE_TAGS
from metagate.catalog.state.labels import Labels
from metagate.catalog.trust.breaches import INTENT, Sweep, check_scores
from metagate.catalog.trust.settings import HealthSettings
from metagate.catalog.trust.terrain import Terrain, Watch
from metagate.store.store import Store

_LOOKED = "health looked at"
# On a large catalog the looks are spaced out, so that they take about a twentieth of a core.
_RESTS_PER_LOOK = 20
_TAGS = [kind.name for kind in (PROPAGATED_TAGS, REGISTERED_TAGS, SAMPLED_TAGS, SOURCE_TAGS)]


async def keep_watching_health(site: Site, settings: HealthSettings) -> None:
    attempts, labels, pause = site.attempts(INTENT.action), Labels(without=_TAGS), settings.interval
    while settings.interval:
        await asyncio.sleep(pause)
        try:
            if not (pause := await asyncio.to_thread(_wait_left, site, settings)):
                await run_leased(site.store, attempts, partial(_look, site, settings, labels, attempts))
        except Exception as error:
            pause = attempts.failed(error, LONGEST_PAUSE_SECONDS)


def _wait_left(site: Site, settings: HealthSettings) -> float:
    with site.store.view() as view:
        # Without the mounts or the policy, every asset would seem to be gone, or unowned.
        if not (site.names.fingerprint and view.position.revision):
            return settings.interval
        ended, took = map(float, (view.mark(_LOOKED) or "0 0").split())
    pause = max(settings.interval, _RESTS_PER_LOOK * took)
    # A time that is yet to come is that of a wrong clock.
    return max(0.0, ended + pause - now) if ended <= (now := time.time()) + pause else 0.0


async def _look(
    site: Site, settings: HealthSettings, labels: Labels, attempts: Attempts, store: Store
) -> None:
    # Another replica may have looked while this one waited for the lease.
    if await asyncio.to_thread(_wait_left, site, settings):
        return
    cases, spent = site.names.cases, 0.0
    terrain = Terrain(
        settings,
        {
            name: Watch.of(Selection(mount.include, mount.exclude, cases[name]), mount)
            for name, (mount, _) in site.mounts.items()
        },
    )
    sweep = Sweep(store, terrain)

    def step() -> bool:
        nonlocal spent
        began = time.thread_time()
        if not (more := sweep.step()):
            with store.view() as view:
                labels.advance(view, cases, frozenset())
            check_scores(store, terrain, labels.picture)
        spent += time.thread_time() - began
        if not more:
            with store.write(INTENT) as transaction:
                transaction.set_mark(_LOOKED, f"{time.time()} {spent}")
        return more

    while await asyncio.to_thread(step):
        pass
    attempts.succeeded()
