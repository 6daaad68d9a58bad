"""The configuration file."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from metagate.adapters import Adapter
from metagate.audit.settings import AuditSettings
from metagate.catalog.engines.trino.settings import TrinoSettings
from metagate.catalog.events.settings import EventSettings
from metagate.catalog.ingestion.settings import IngestionSettings
from metagate.catalog.ownership.settings import TeamSettings
from metagate.catalog.registry.settings import RegistrySettings
from metagate.catalog.settings import MountSettings
from metagate.catalog.trust.settings import HealthSettings
from metagate.formats.documents import Document, Place
from metagate.formats.fields import LocalPath, Section, Size, normal_key
from metagate.gateway.auth.settings import AuthSettings
from metagate.gateway.mount_plans import MountPlan, plan_mount
from metagate.gateway.server_settings import ServerSettings, is_loopback
from metagate.gateway.telemetry.logs import LogSettings
from metagate.gateway.telemetry.tracing import TracingSettings
from metagate.gateway.thrift.settings import ThriftSettings
from metagate.model.errors import InvalidFile
from metagate.model.names import Case, fold
from metagate.store.settings import StoreSettings

_ENVIRONMENT = re.compile(r"\$(\$?)\{env:([^}]*)\}", re.IGNORECASE)
_ABSENT = BeforeValidator(lambda value: {} if value is None else value)


class CacheSettings(Section):
    max_size: Annotated[Size, Field(gt=0)] = 256 * 1024 * 1024
    """For all mounts together, in each worker. The least recently used answer goes first. A table takes its
    serialized size and about 700 bytes."""


class Settings(Section):
    server: Annotated[ServerSettings, _ABSENT] = ServerSettings()
    """The ports and the processes."""
    cache: Annotated[CacheSettings, _ABSENT] = CacheSettings()
    """The cache of the sources' answers."""
    store: StoreSettings = StoreSettings()
    """The database of rules, tags, history and lineage. A URL alone stands for its `url`."""
    data_dir: LocalPath | None = None
    """This node's audit of decisions, its search index, and its copy of a PostgreSQL store. By default,
    `metagate-data`."""
    # A blank section is checked as an empty one, and refused: it must not come to mean no authentication.
    auth: Annotated[AuthSettings | None, _ABSENT] = None
    """Who may call. With none, every caller is an administrator."""
    directory: LocalPath | None = None
    """A file of users' groups and attributes."""
    policy: LocalPath | None = None
    """A policy file or folder. With none, only rules written through the API allow anything."""
    audit: Annotated[AuditSettings, _ABSENT] = AuditSettings()
    """How long the records of decisions and writes are kept."""
    log: Annotated[LogSettings, _ABSENT] = LogSettings()
    """The server's log."""
    tracing: TracingSettings | None = None
    """Where OpenTelemetry traces go."""
    trino: Annotated[TrinoSettings, _ABSENT] = TrinoSettings()
    """How Trino's catalogs map to mounts, and who may do what names no asset."""
    thrift: ThriftSettings | None = None
    """The metastore door, which is off without it."""
    ingestion: Annotated[IngestionSettings, _ABSENT] = IngestionSettings()
    """The backlog of lineage events, and Kafka topics to read them from."""
    events: Annotated[EventSettings, _ABSENT] = EventSettings()
    """How long events are kept, and webhooks."""
    registry: Annotated[RegistrySettings, _ABSENT] = RegistrySettings()
    """The schema registry."""
    teams: Annotated[TeamSettings, _ABSENT] = TeamSettings()
    """The directory of teams that may own assets. A path alone stands for its `file`, and `off` removes the
    directory, for all replicas. By default, the store's."""
    health: Annotated[HealthSettings, _ABSENT] = HealthSettings()
    """The thresholds of trust and health."""
    mounts: Annotated[dict[str, dict[str, Any]], _ABSENT] = {}
    """Sources by name. A name takes letters, digits, `_` and `-`; two may not differ only in case."""


@dataclass(frozen=True)
class Plan:
    """The file as read. It holds no adapter, which may own threads, so it is safe to fork with."""

    document: Document
    settings: Settings
    mount_plans: dict[str, MountPlan | InvalidFile]
    problems: list[str]
    """Those between sections, as they were when it was read."""

    @property
    def store(self) -> str | Path:
        url = self.settings.store.url
        return url.get_secret_value() if url else self._beside("metagate.db")

    @property
    def data_dir(self) -> Path:
        return self.settings.data_dir or self._beside("metagate-data")

    @property
    def audit_folder(self) -> Path:
        return self.settings.audit.decisions.folder or self.data_dir / "audit"

    def build(self, *, tolerate_mounts: bool = False) -> "Config":
        """Raises `InvalidFile`. No source is contacted."""
        mounts, broken = {}, {}
        for name, plan in self.mount_plans.items():
            try:
                if isinstance(plan, InvalidFile):
                    raise plan
                mounts[name] = plan.build(name, self.document)
            except InvalidFile as error:
                broken[name] = error
        problems = list(self.problems)
        if not tolerate_mounts:
            problems += [problem for error in broken.values() for problem in error.problems]
        if problems:
            raise InvalidFile(problems)
        return Config(self.document, self.settings, self.mount_plans, [], mounts, broken)

    def _beside(self, name: str) -> Path:
        """Two configurations in one folder must not share a store, and with it a policy, by accident."""
        path = self.document.path.absolute()
        return path.with_name(name if path.stem.lower() == "metagate" else f"{path.stem}.{name}")


@dataclass(frozen=True)
class Config(Plan):
    mounts: dict[str, tuple[MountSettings, Adapter[Any]]]
    broken: dict[str, InvalidFile]
    """The mounts that could not be set up, when those were tolerated."""

    @property
    def cases(self) -> dict[str, Case]:
        return {name: mount.case or adapter.case for name, (mount, adapter) in self.mounts.items()}

    @property
    def importing(self) -> frozenset[str]:
        """The folded names of the mounts whose sources' tags are enforced."""
        return frozenset(fold(name) for name, (mount, _) in self.mounts.items() if mount.import_tags)


def read_config(path: Path, *, tolerate_mounts: bool = False) -> Config:
    return read_plan(path).build(tolerate_mounts=tolerate_mounts)


def read_plan(path: Path) -> Plan:
    """Raises `InvalidFile`, but leaves the faults of mounts, and those between sections, to `build`."""
    document = Document(path)
    settings = _read_settings(document, document.data)
    plans: dict[str, MountPlan | InvalidFile] = {}
    for name, options in settings.mounts.items():
        try:
            plans[name] = plan_mount(name, options, plans, document)
        except InvalidFile as error:
            plans[name] = error
    return Plan(document, settings, plans, [document.problem(*fault) for fault in _faults(settings, plans)])


def read_sections(path: Path, wanted: set[str]) -> Plan:
    """Reads no other section: an operator's shell seldom has the sources' secrets."""
    document = Document(path)
    data = document.data
    if isinstance(data, dict):
        # Unknown keys stay, so that a misspelt section is an error and not its default.
        others = Settings.model_fields.keys() - wanted
        data = {key: value for key, value in data.items() if normal_key(key) not in others}
    return Plan(document, _read_settings(document, data), {}, [])


def _read_settings(document: Document, data: Any) -> Settings:
    problems: list[str] = []
    data = _expand({} if data is None else data, (), document, problems)
    if problems:
        raise InvalidFile(problems)
    return document.validate(Settings, data)


def _faults(settings: Settings, plans: dict[str, MountPlan | InvalidFile]) -> Iterator[tuple[Place, str]]:
    server = settings.server
    if server.grpc == server.http and server.http.port:
        yield ("server", "http"), "gRPC and HTTP need a port each"
    for key, address in (("grpc", server.grpc), ("http", server.http)):
        if is_loopback(address.host):
            continue
        exposed = f'"{address}" is not a loopback address'
        if not settings.auth:
            advice = f"so use 127.0.0.1:{address.port}, or add an auth section"
            yield ("server", key), f"{exposed}; without auth every caller is an administrator, {advice}"
        elif server.tls is None:
            advice = 'set server.tls, or write "tls: off" if something else encrypts the traffic'
            yield ("server", key), f"{exposed}, and tokens would travel in clear; {advice}"
    listeners = settings.thrift.listeners if settings.thrift else ()
    mutual = (server.tls and server.tls.client_ca) or any(each.asks_certificates for each in listeners)
    if settings.auth and settings.auth.certificates and not mutual:
        yield (
            ("auth", "certificates"),
            "client certificates need server.tls.client_ca, or a Thrift listener's",
        )
    if settings.thrift and all(isinstance(plan, MountPlan) for plan in plans.values()):
        adapters = {
            name: plan.settings.adapter for name, plan in plans.items() if isinstance(plan, MountPlan)
        }
        yield from ((("thrift", *place), problem) for place, problem in settings.thrift.faults(adapters))
    if settings.auth and any(token.sha256 in settings.trino.secret_sha256 for token in settings.auth.tokens):
        yield (
            ("trino", "secret_sha256"),
            "Trino can show this secret to its users, so it must not be a token too",
        )
    for place, problem in settings.trino.faults(plans, thrift=settings.thrift is not None):
        yield ("trino", *place), problem
    mounts = {name: plan.settings for name, plan in plans.items() if isinstance(plan, MountPlan)}
    for place, problem in settings.teams.faults(mounts) if len(mounts) == len(plans) else ():
        yield ("teams", *place), problem
    if settings.policy and not settings.policy.exists():
        yield ("policy",), f"{settings.policy} does not exist"


def _expand(value: Any, place: Place, document: Document, problems: list[str]) -> Any:
    """Replace `${env:NAME}` after parsing, so that whatever a variable holds stays one value."""
    if isinstance(value, dict):
        return {key: _expand(item, (*place, key), document, problems) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand(item, (*place, index), document, problems) for index, item in enumerate(value)]

    def replace(match: re.Match[str]) -> str:
        if match[1]:
            return match[0][1:]
        if (name := match[2].strip()) not in os.environ:
            problems.append(document.problem(place, f"the environment variable {name} is not set"))
        return os.environ.get(name, "")

    # An unquoted attribute of a token must stay marked as such, to be read as a number.
    if not isinstance(value, str) or ("$" not in value and place[:1] and normal_key(place[0]) == "auth"):
        return value
    return _ENVIRONMENT.sub(replace, value)
