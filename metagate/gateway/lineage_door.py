"""OpenLineage's protocol and Trino's event listener, on the HTTP port."""

from metagate.catalog.ingestion.intake import Intake
from metagate.gateway.dispatch import Dispatcher


class LineageDoor:
    def __init__(self, dispatcher: Dispatcher, intake: Intake) -> None:
        self._dispatcher = dispatcher
        self._intake = intake
