"""OpenLineage's protocol and Trino's event listener, on the HTTP port."""

from collections.abc import Awaitable, Callable

import msgspec

from metagate.catalog.caller import Caller
from metagate.catalog.ingestion.intake import Intake, Receipt
from metagate.catalog.pacing import by_size
from metagate.gateway.dispatch import Dispatcher, Envelope, message_of
from metagate.gateway.methods import OPENLINEAGE, TRINO_EVENT
from metagate.model.errors import InvalidArgument, ResourceExhausted

SINGLE, BATCH, TRINO_EVENTS = PATHS = ("/api/v1/lineage", "/api/v1/lineage/batch", "/api/v1/trino/events")

# A quarter of the store's lane, so that a flood of events keeps no governance write out.
MOST_REQUESTS = 250


class LineageDoor:
    def __init__(self, dispatcher: Dispatcher, intake: Intake) -> None:
        self._dispatcher = dispatcher
        self._intake = intake
        self._requests = 0

    async def answer(self, path: str, envelope: Envelope, read: Callable[[], Awaitable[bytes]]) -> bytes:
        """`read` gives the body, and runs only for a caller who is let in."""

        async def work(caller: Caller) -> bytes:
            if self._requests >= MOST_REQUESTS:
                raise ResourceExhausted(
                    f"{MOST_REQUESTS} requests with events are under way; try again later"
                )
            self._requests += 1
            try:
                return await self._take(path, await read(), caller)
            finally:
                self._requests -= 1

        return await self._dispatcher.run(
            TRINO_EVENT if path == TRINO_EVENTS else OPENLINEAGE, envelope, None, work
        )

    async def _take(self, path: str, body: bytes, caller: Caller) -> bytes:
        if path == TRINO_EVENTS:
            await self._intake.take_trino(body, caller)
            return b"{}"
        receipt = await self._intake.take_openlineage(body, caller)
        if receipt.is_batch or path == BATCH:
            return await by_size(100 * len(receipt.refused), _summary, receipt)
        if refusal := receipt.refused.get(0):
            raise (
                InvalidArgument(f"the event is not valid: {refusal}")
                if isinstance(refusal, InvalidArgument)
                else refusal
            )
        return b"{}"


def _summary(receipt: Receipt) -> bytes:
    """No failure in it is retriable: overload refuses a batch as a whole."""
    failed = len(receipt.refused)
    counts = {"received": receipt.received, "successful": receipt.received - failed, "failed": failed}
    failures = [
        {"index": at, "reason": message_of(error), "retriable": False}
        for at, error in sorted(receipt.refused.items())
    ]
    return msgspec.json.encode(
        {
            "status": "partial_success" if failed else "success",
            "summary": counts | {"retriable": 0, "non_retriable": failed},
            "failed_events": failures,
        }
    )
