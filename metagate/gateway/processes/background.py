"""The node's one process for slow work, at a lower priority than its workers."""

import asyncio
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor

from metagate.audit import retention
from metagate.catalog.classification.propagating import keep_propagating
from metagate.catalog.events.announcing import keep_announcing
from metagate.catalog.ingestion.draining import keep_ingesting
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.pruning import keep_pruning
from metagate.catalog.jobs.schedule import Schedule
from metagate.catalog.jobs.site import Site
from metagate.catalog.lineage.upkeep import keep_naming
from metagate.catalog.lineage.views import keep_reading_views
from metagate.catalog.ownership.job import keep_teams
from metagate.catalog.search.indexing import keep_indexing
from metagate.catalog.trust.job import keep_watching_health
from metagate.gateway.config import Config
from metagate.gateway.processes.children import STOP_SIGNALS, Beat
from metagate.gateway.processes.node import Node
from metagate.gateway.trino_names import mapped_catalogs
from metagate.store.store import Store

RETENTION_SECONDS = 1.0
# Enough that the writes of a few imports do not keep a lease from being renewed.
STORE_THREADS = 24

log = logging.getLogger(__name__)


def run(node: Node, beat: Beat) -> None:
    os.nice(10)
    asyncio.new_event_loop().run_until_complete(_work(node, beat))


async def _work(node: Node, beat: Beat) -> None:
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in STOP_SIGNALS:
        loop.add_signal_handler(number, stopping.set)
    loop.set_default_executor(ThreadPoolExecutor(STORE_THREADS, "jobs"))
    site = Site(Store(node.store_address), node.data_dir, node.metrics.job_ran)
    schedule, settings = Schedule(site.store, site.report, node.metrics.crawled), node.settings
    try:
        await _configure(site, schedule, node.plan.build(tolerate_mounts=True))
    except Exception:
        log.exception("the mounts' jobs could not be started")
    works = (
        _keep_beating(beat),
        _trim_decisions(node),
        _follow_config(node, site, schedule),
        keep_pruning(site.store, settings.audit.writes, site.attempts("prune")),
        keep_ingesting(
            site, settings.ingestion, node.metrics.inbox_measured, durable=not node.store_is_temporary
        ),
        keep_naming(site),
        keep_reading_views(site),
        keep_propagating(site),
        keep_indexing(site),
        keep_watching_health(site, settings.health),
        keep_teams(site, settings.teams),
        keep_announcing(site, settings.events, node.metrics.webhook_tried),
    )
    tasks = [asyncio.create_task(work) for work in works]
    await stopping.wait()
    for task in tasks:
        task.cancel()
    await asyncio.gather(schedule.stop(), *tasks, return_exceptions=True)


async def _keep_beating(beat: Beat) -> None:
    while True:
        beat()
        await asyncio.sleep(1)


async def _configure(site: Site, schedule: Schedule, config: Config) -> None:
    site.names.catalogs = mapped_catalogs(config)
    site.names.brokers = config.settings.registry.aliases
    site.configure(config.mounts)
    await schedule.configure(config.mounts, config.broken)


async def _follow_config(node: Node, site: Site, schedule: Schedule) -> None:
    async for config in node.edited_configs():
        try:
            await _configure(site, schedule, config)
        except Exception:
            log.exception("configuration could not be applied")


async def _trim_decisions(node: Node) -> None:
    # On its own thread, which a store that hangs cannot take.
    thread = ThreadPoolExecutor(1, "retention")
    attempts = Attempts("", "", lambda *_: None, "trimming the record of decisions")
    while True:
        try:
            await asyncio.wrap_future(
                thread.submit(
                    retention.enforce, node.audit_folder, node.settings.audit.decisions, time.time()
                )
            )
            attempts.succeeded()
        except OSError as error:
            attempts.failed(error, RETENTION_SECONDS)
        await asyncio.sleep(RETENTION_SECONDS)
