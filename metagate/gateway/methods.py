"""The method table. Every transport is built from it, so what holds for a call holds on all of them."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, NamedTuple

from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from metagate.catalog.access import Access
from metagate.catalog.caller import Caller, Role
from metagate.catalog.crawls.requests import Crawls
from metagate.catalog.decision_history import DecisionHistory
from metagate.catalog.events.watching import Watching
from metagate.catalog.federation import Federation
from metagate.catalog.gate.checking import Gate
from metagate.catalog.gate.mode_calls import ModeCalls
from metagate.catalog.governance.annotations import Annotations
from metagate.catalog.governance.invalidations import Invalidations
from metagate.catalog.governance.rollbacks import Rollbacks
from metagate.catalog.governance.rules import Rules
from metagate.catalog.governance.write_history import WriteHistory
from metagate.catalog.ingestion.dead_letters import DeadLetters
from metagate.catalog.ingestion.intake import Intake
from metagate.catalog.inventory.history import History
from metagate.catalog.lineage.impact import Impact
from metagate.catalog.meaning.calls import Definitions
from metagate.catalog.offline.reconciling import Reconciliation
from metagate.catalog.offline.snapshots import Snapshots
from metagate.catalog.ownership.calls import Ownership
from metagate.catalog.registration.assets import Registrations
from metagate.catalog.registration.kinds import Kinds
from metagate.catalog.registry.importing import Imports
from metagate.catalog.search.searching import Search
from metagate.catalog.trust.calls import Trust
from metagate.gateway.admission import Lane
from metagate.model.errors import InvalidArgument
from metagate.v1 import (
    audit_pb2,
    catalog_pb2,
    crawl_pb2,
    definitions_pb2,
    events_pb2,
    gate_pb2,
    governance_pb2,
    history_pb2,
    ingestion_pb2,
    lineage_pb2,
    ownership_pb2,
    policy_pb2,
    registration_pb2,
    registry_pb2,
    snapshot_pb2,
    trust_pb2,
)

Handler = Callable[[Any, Caller], Awaitable[Message]]
Speaker = Callable[[Any, Caller], AsyncGenerator[Message, None]]
"""Replies every few seconds at least, since the credentials are checked again before each reply."""


class UseCases(NamedTuple):
    federation: Federation
    access: Access
    invalidations: Invalidations
    annotations: Annotations
    rules: Rules
    rollbacks: Rollbacks
    writes: WriteHistory
    decisions: DecisionHistory
    impact: Impact
    intake: Intake
    dead_letters: DeadLetters
    crawls: Crawls
    history: History
    registrations: Registrations
    kinds: Kinds
    search: Search
    watching: Watching
    gate: Gate
    modes: ModeCalls
    snapshots: Snapshots
    offline: Reconciliation
    registry_imports: Imports
    ownership: Ownership
    trust: Trust
    definitions: Definitions


class Endpoint:
    """Anything that can be called, by the name that the metrics and the audit know it under."""

    def __init__(self, service: str, name: str, role: Role, lane: Lane) -> None:
        """`role` is the least that may call it."""
        self.service = service
        self.name = name
        self.role = role
        self.lane = lane


class Method(Endpoint):
    def __init__(
        self,
        service: ServiceDescriptor,
        name: str,
        role: Role,
        lane: Lane,
        handler: Callable[[UseCases], Handler | Speaker],
    ) -> None:
        """A `Handler` answers one request at a time. A request with many replies has a `Speaker`."""
        super().__init__(service.full_name, name, role, lane)
        descriptor = service.methods_by_name[name]
        self.streaming: bool = descriptor.server_streaming
        self.speaks: bool = descriptor.server_streaming and not descriptor.client_streaming
        self.request_class: type[Message] = GetMessageClass(descriptor.input_type)
        self.handler = handler

    def parse(self, data: bytes) -> Message:
        try:
            return self.request_class.FromString(data)
        except DecodeError:
            raise InvalidArgument(
                f"the request is not a valid {self.request_class.DESCRIPTOR.name}"
            ) from None


_CATALOG = catalog_pb2.DESCRIPTOR.services_by_name["CatalogService"]
_POLICY = policy_pb2.DESCRIPTOR.services_by_name["PolicyService"]
_GOVERNANCE = governance_pb2.DESCRIPTOR.services_by_name["GovernanceService"]
_AUDIT = audit_pb2.DESCRIPTOR.services_by_name["AuditService"]
_LINEAGE = lineage_pb2.DESCRIPTOR.services_by_name["LineageService"]
_INGESTION = ingestion_pb2.DESCRIPTOR.services_by_name["IngestionService"]
_CRAWL = crawl_pb2.DESCRIPTOR.services_by_name["CrawlService"]
_HISTORY = history_pb2.DESCRIPTOR.services_by_name["HistoryService"]
_REGISTRATION = registration_pb2.DESCRIPTOR.services_by_name["RegistrationService"]
_EVENT = events_pb2.DESCRIPTOR.services_by_name["EventService"]
_GATE = gate_pb2.DESCRIPTOR.services_by_name["GateService"]
_SNAPSHOT = snapshot_pb2.DESCRIPTOR.services_by_name["SnapshotService"]
_REGISTRY = registry_pb2.DESCRIPTOR.services_by_name["RegistryService"]
_OWNERSHIP = ownership_pb2.DESCRIPTOR.services_by_name["OwnershipService"]
_TRUST = trust_pb2.DESCRIPTOR.services_by_name["TrustService"]
_DEFINITIONS = definitions_pb2.DESCRIPTOR.services_by_name["DefinitionService"]

# Beyond the role, the use cases ask the policy: for `govern` in `Explain` and the governance calls.
METHODS = (
    Method(_CATALOG, "ListChildren", Role.READER, Lane.SOURCES, lambda use: use.federation.list_children),
    Method(_CATALOG, "GetAsset", Role.READER, Lane.SOURCES, lambda use: use.federation.get_asset),
    Method(_CATALOG, "ListPartitions", Role.READER, Lane.SOURCES, lambda use: use.federation.list_partitions),
    Method(_CATALOG, "Resolve", Role.READER, Lane.SOURCES, lambda use: use.federation.resolve),
    Method(_CATALOG, "ListMounts", Role.READER, Lane.SOURCES, lambda use: use.federation.list_mounts),
    Method(_CATALOG, "Invalidate", Role.ENGINE, Lane.STORE, lambda use: use.invalidations.invalidate),
    Method(_POLICY, "Decide", Role.READER, Lane.DECISIONS, lambda use: use.access.decide),
    Method(_POLICY, "DecideBatch", Role.READER, Lane.DECISIONS, lambda use: use.access.decide_batch),
    Method(_POLICY, "DecideStream", Role.READER, Lane.DECISIONS, lambda use: use.access.decide_item),
    Method(_POLICY, "Explain", Role.READER, Lane.DECISIONS, lambda use: use.access.explain),
    Method(_GOVERNANCE, "SetTags", Role.READER, Lane.STORE, lambda use: use.annotations.set_tags),
    Method(_GOVERNANCE, "Annotate", Role.READER, Lane.STORE, lambda use: use.annotations.annotate),
    Method(_GOVERNANCE, "GetAnnotations", Role.READER, Lane.STORE, lambda use: use.annotations.get),
    Method(_GOVERNANCE, "PutRules", Role.READER, Lane.STORE, lambda use: use.rules.put),
    Method(_GOVERNANCE, "DeleteRule", Role.READER, Lane.STORE, lambda use: use.rules.delete),
    Method(_GOVERNANCE, "ListRules", Role.READER, Lane.STORE, lambda use: use.rules.list_rules),
    Method(
        _GOVERNANCE, "RollBackPolicy", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.rollbacks.roll_back
    ),
    Method(_AUDIT, "ListWrites", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.writes.list_writes),
    Method(_AUDIT, "ListDecisions", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.decisions.list_decisions),
    Method(_LINEAGE, "GetImpact", Role.READER, Lane.STORE, lambda use: use.impact.get_impact),
    Method(_INGESTION, "GetBacklog", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.intake.get_backlog),
    Method(
        _INGESTION,
        "ListDeadLetters",
        Role.ADMINISTRATOR,
        Lane.STORE,
        lambda use: use.dead_letters.list_dead_letters,
    ),
    Method(
        _INGESTION, "ReplayDeadLetters", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.dead_letters.replay
    ),
    Method(
        _INGESTION, "DeleteDeadLetters", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.dead_letters.delete
    ),
    Method(_CRAWL, "StartCrawl", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.crawls.start),
    Method(_CRAWL, "ListCrawls", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.crawls.list_crawls),
    Method(_HISTORY, "ListVersions", Role.READER, Lane.STORE, lambda use: use.history.list_versions),
    Method(_HISTORY, "DiffVersions", Role.READER, Lane.STORE, lambda use: use.history.diff),
    Method(_REGISTRATION, "RegisterAssets", Role.READER, Lane.STORE, lambda use: use.registrations.register),
    Method(_REGISTRATION, "PutKind", Role.READER, Lane.STORE, lambda use: use.kinds.put),
    Method(_REGISTRATION, "DeleteKind", Role.READER, Lane.STORE, lambda use: use.kinds.delete),
    Method(_REGISTRATION, "ListKinds", Role.READER, Lane.STORE, lambda use: use.kinds.list_kinds),
    Method(_CATALOG, "Search", Role.READER, Lane.STORE, lambda use: use.search.search),
    Method(_EVENT, "ListEvents", Role.READER, Lane.WATCHES, lambda use: use.watching.list_events),
    Method(_EVENT, "Watch", Role.READER, Lane.WATCHES, lambda use: use.watching.watch),
    Method(_GATE, "CheckChange", Role.READER, Lane.STORE, lambda use: use.gate.check_change),
    Method(_GATE, "SetCompatibility", Role.READER, Lane.STORE, lambda use: use.modes.set_compatibility),
    Method(_GATE, "ListCompatibility", Role.READER, Lane.STORE, lambda use: use.modes.list_compatibility),
    Method(_SNAPSHOT, "GetSnapshot", Role.READER, Lane.STORE, lambda use: use.snapshots.get_snapshot),
    Method(_SNAPSHOT, "ReconcileChecks", Role.READER, Lane.STORE, lambda use: use.offline.reconcile_checks),
    Method(
        _SNAPSHOT, "ListOfflineChecks", Role.READER, Lane.STORE, lambda use: use.offline.list_offline_checks
    ),
    Method(
        _REGISTRY,
        "ImportSchemas",
        Role.ADMINISTRATOR,
        Lane.STORE,
        lambda use: use.registry_imports.import_schemas,
    ),
    Method(_OWNERSHIP, "ListTeams", Role.READER, Lane.STORE, lambda use: use.ownership.list_teams),
    Method(_OWNERSHIP, "Reorganize", Role.ADMINISTRATOR, Lane.STORE, lambda use: use.ownership.reorganize),
    Method(_TRUST, "GetTrust", Role.READER, Lane.STORE, lambda use: use.trust.get_trust),
    Method(_TRUST, "SetFrequency", Role.READER, Lane.STORE, lambda use: use.trust.set_frequency),
    Method(_TRUST, "GetHealth", Role.READER, Lane.STORE, lambda use: use.trust.get_health),
    Method(
        _DEFINITIONS,
        "ProposeDefinition",
        Role.READER,
        Lane.STORE,
        lambda use: use.definitions.propose_definition,
    ),
    Method(
        _DEFINITIONS,
        "ReviewDefinition",
        Role.READER,
        Lane.STORE,
        lambda use: use.definitions.review_definition,
    ),
    Method(
        _DEFINITIONS, "ListDefinitions", Role.READER, Lane.STORE, lambda use: use.definitions.list_definitions
    ),
)

# By the last segment of their routes.
TRINO = {
    route: Endpoint("trino", f"Trino{route[0].upper()}{route[1:]}", Role.ENGINE, Lane.DECISIONS)
    for route in ("allow", "batch", "rowFilters", "columnMask", "batchColumnMasks")
}
THRIFT = Endpoint("metastore", "Thrift", Role.ENGINE, Lane.SOURCES)

OPENLINEAGE = Endpoint("openlineage", "OpenLineage", Role.READER, Lane.STORE)
TRINO_EVENT = Endpoint("trino", "TrinoEvent", Role.ENGINE, Lane.STORE)

REGISTRY = Endpoint("registry", "SchemaRegistry", Role.READER, Lane.STORE)

ENDPOINTS = (*METHODS, *TRINO.values(), THRIFT, OPENLINEAGE, TRINO_EVENT, REGISTRY)
