"""The work of short-lived children: parsing policy files would starve a worker, and bloat the supervisor."""

import gc
import logging
import os
import time

from metagate.catalog.ownership.publishing import load_teams
from metagate.catalog.state.entries import ANNOTATIONS, RULES
from metagate.catalog.state.publishing import publish
from metagate.gateway.processes.node import Node
from metagate.model.errors import FailedPrecondition, MetagateError, NotReady, ResourceExhausted
from metagate.policy.files import read_policy
from metagate.policy.stored import StoredPolicy
from metagate.store import formats
from metagate.store.store import Store

RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


def prepare(node: Node) -> None:
    """Before the first worker. Raises `NotReady` if the server should start without its store."""
    policy = _read(node)
    if node.passed_over:
        _refuse_if_written(Store(node.passed_over))
    store = Store(node.store_address)
    try:
        store.set_up()
        publish(store, policy, node.name, edited=False)
        load_teams(store, node.settings.teams, node.data_dir)
    except ResourceExhausted as error:
        try:
            store.check()
        except FailedPrecondition:
            raise error from None
        raise NotReady(str(error)) from None


def load(node: Node, *, edited: bool) -> None:
    """Beside the workers. Files that are valid wait for the store as long as it takes."""
    os.nice(10)
    policy = _read(node)
    if node.policy_changes.is_moving():
        return None
    store, logged = Store(node.store_address), ""
    while True:
        try:
            store.set_up()
            return publish(store, policy, node.name, edited=edited)
        except MetagateError as error:
            if str(error) != logged:
                log.error("the policy files wait to be loaded: %s", logged := str(error))
            gc.enable()
            time.sleep(RETRY_SECONDS)


def _refuse_if_written(store: Store) -> None:
    """Serving without its tags and rules would unmask what they protect."""
    if store.database.file and store.database.file.exists() and formats.stored_format(store.database):
        with store.view() as view:
            if {RULES.name, ANNOTATIONS.name}.intersection(view.kinds()):
                raise FailedPrecondition(
                    f'another server is running on {store}; set "store", to share it or to use another'
                )


def _read(node: Node) -> StoredPolicy:
    # Loading makes much that the collector would walk, and this process soon ends.
    gc.disable()
    path = node.settings.policy
    policy = read_policy(path, node.plan.mount_plans) if path else StoredPolicy()
    for warning in policy.warnings:
        log.warning("%s", warning)
    return policy
