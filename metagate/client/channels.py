"""One gRPC channel per replica, so that each is verified by its own name and can be asked on its own."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import grpc

from metagate.client.addresses import Address
from metagate.client.connection import Connection
from metagate.v1.audit_pb2_grpc import AuditServiceStub
from metagate.v1.catalog_pb2_grpc import CatalogServiceStub
from metagate.v1.crawl_pb2_grpc import CrawlServiceStub
from metagate.v1.definitions_pb2_grpc import DefinitionServiceStub
from metagate.v1.events_pb2_grpc import EventServiceStub
from metagate.v1.gate_pb2_grpc import GateServiceStub
from metagate.v1.governance_pb2_grpc import GovernanceServiceStub
from metagate.v1.history_pb2_grpc import HistoryServiceStub
from metagate.v1.ingestion_pb2_grpc import IngestionServiceStub
from metagate.v1.lineage_pb2_grpc import LineageServiceStub
from metagate.v1.ownership_pb2_grpc import OwnershipServiceStub
from metagate.v1.policy_pb2_grpc import PolicyServiceStub
from metagate.v1.registration_pb2_grpc import RegistrationServiceStub
from metagate.v1.registry_pb2_grpc import RegistryServiceStub
from metagate.v1.snapshot_pb2_grpc import SnapshotServiceStub
from metagate.v1.trust_pb2_grpc import TrustServiceStub

Channel = TypeVar("Channel", grpc.Channel, grpc.aio.Channel)

_STUBS = (
    CatalogServiceStub,
    PolicyServiceStub,
    GovernanceServiceStub,
    AuditServiceStub,
    DefinitionServiceStub,
    TrustServiceStub,
    OwnershipServiceStub,
    RegistryServiceStub,
    SnapshotServiceStub,
    GateServiceStub,
    CrawlServiceStub,
    EventServiceStub,
    HistoryServiceStub,
    IngestionServiceStub,
    LineageServiceStub,
    RegistrationServiceStub,
)


class Channels(Generic[Channel]):
    """Opens each on first use: an asyncio channel binds to the loop that is running when it is made."""

    def __init__(self, connection: Connection, open_channel: Callable[[Address], Channel]) -> None:
        self._connection = connection
        self._open_channel: Callable[[Address], Channel] = open_channel
        self._open: dict[Address, tuple[Channel, dict[str, Any]]] = {}
        self._calls: Counter[Address] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def method(self, replica: Address, rpc: str) -> Iterator[Any]:
        with self._lock:
            self._connection.require_open()
            if replica not in self._open:
                channel = self._open_channel(replica)
                methods = {name: method for stub in _STUBS for name, method in vars(stub(channel)).items()}
                self._open[replica] = channel, methods
            method = self._open[replica][1][rpc]
            self._calls[replica] += 1
        try:
            yield method
        except (ValueError, grpc.aio.UsageError):
            self._connection.require_open()  # Another thread may have closed it since.
            raise
        finally:
            with self._lock:
                self._calls[replica] -= 1

    def take_retired(self) -> list[Channel]:
        """The idle channels of replicas that have left DNS, for the caller to close."""
        current = self._connection.replicas.current
        with self._lock:
            gone = [replica for replica in self._open if replica not in current and not self._calls[replica]]
            for replica in gone:
                del self._calls[replica]
            return [self._open.pop(replica)[0] for replica in gone]

    def take_all(self) -> list[Channel]:
        with self._lock:
            self._connection.closed = True
            return [self._open.pop(replica)[0] for replica in list(self._open)]
