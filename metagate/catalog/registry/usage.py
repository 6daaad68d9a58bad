"""Noting who produces and who consumes, with one write for each client and topic."""

import asyncio
import logging

from metagate.catalog.caller import LOCAL_ADMINISTRATOR
from metagate.catalog.registry.clients import client_row, is_news, put_client
from metagate.catalog.registry.membership import belongs, holder_of, teams_of
from metagate.catalog.registry.schemas import live
from metagate.catalog.registry.topics import ADMINISTRATORS
from metagate.catalog.registry.visit import Visit
from metagate.model.errors import MetagateError
from metagate.model.names import format_name
from metagate.store import registry
from metagate.store.transaction import Transaction
from metagate.store.view import View

_WAIT_SECONDS = 2.0
_NAME_LENGTH = 500

log = logging.getLogger(__name__)


def client_name(visit: Visit, client: str) -> str:
    printable = "".join(each if each.isprintable() else "\ufffd" for each in client[:_NAME_LENGTH])
    return format_name((visit.names.clients, printable))


def is_new_client(view: View, visit: Visit, subject: str, *, produces: bool) -> bool:
    """Blocks. Whoever fetches without giving a name is nobody that a rejection could name."""
    if not (produces or (visit.client and live(registry.versions_of(view, subject)))):
        return False
    return is_news(view, visit.asset(subject), _own_name(visit), produces=produces)


def note_client(transaction: Transaction, visit: Visit, subject: str, *, produces: bool) -> None:
    """Blocks."""
    if not is_new_client(transaction, visit, subject, produces=produces):
        return
    if live(registry.versions_of(transaction, subject)):
        teams, holder = teams_of(transaction, visit), holder_of(transaction, subject)
        owner = holder if produces or holder in teams else next(iter(teams), "")
        owner = "" if owner == ADMINISTRATORS else owner
        row = client_row(visit.asset(subject), _own_name(visit), owner, produces=produces)
        put_client(transaction, visit.names, row)


def is_new_producer(view: View, visit: Visit, subject: str) -> bool:
    """Blocks. For a look-up, by which a serializer of the subject's team gets its id."""
    if visit.identity is LOCAL_ADMINISTRATOR and not visit.client:
        return False
    return is_new_client(view, visit, subject, produces=True) and belongs(
        view, visit, holder_of(view, subject)
    )


class Usage:
    """For the serving loop. A fetch never fails, or waits long, because it could not be noted."""

    def __init__(self) -> None:
        self._writes: dict[tuple[str, str, bool], asyncio.Task[None]] = {}

    async def note(self, visit: Visit, subject: str, *, produces: bool) -> None:
        key = visit.client, subject, produces
        if not (task := self._writes.get(key)):
            task = self._writes[key] = asyncio.create_task(self._write(visit, subject, produces))
            task.add_done_callback(lambda _: self._writes.pop(key))
        await asyncio.wait([task], timeout=_WAIT_SECONDS)

    async def _write(self, visit: Visit, subject: str, produces: bool) -> None:
        try:
            await visit.write(
                "use schema",
                subject,
                lambda transaction: note_client(transaction, visit, subject, produces=produces),
            )
        except MetagateError as error:
            log.warning("a client of %s is not in lineage until it asks again: %s", subject, error)


def _own_name(visit: Visit) -> str:
    return client_name(visit, visit.client or visit.identity.name)
