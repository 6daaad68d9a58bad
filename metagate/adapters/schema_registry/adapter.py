"""Lists a registry's subjects, and describes each by its latest schema."""

from metagate.adapters import Ability, Adapter, Alias, Asset, Call, Child, Listing, NotFound, Path
from metagate.adapters.schema_registry.api import RegistryApi
from metagate.adapters.schema_registry.config import SchemaRegistryConfig
from metagate.adapters.schema_registry.schemas import read_columns, read_texts
from metagate.adapters.schema_registry.subjects import DEFAULT_NAMESPACE, path_of, subject_at
from metagate.adapters.versioning import Versioning
from metagate.formats.expansion import UnreadableSchema
from metagate.model.kinds import NAMESPACE, TOPIC
from metagate.model.names import format_name
from metagate.v1.verdict_pb2 import SchemaText


class SchemaRegistryAdapter(Adapter[SchemaRegistryConfig], Versioning):
    config_class = SchemaRegistryConfig
    abilities = frozenset({Ability.ALIASES})

    def __init__(self, config: SchemaRegistryConfig) -> None:
        super().__init__(config)
        self._api = RegistryApi(config)

    def list_children(self, path: Path, call: Call) -> Listing:
        if len(path) > 1:
            self._api.latest(_subject(path), call)
            return Listing([])
        namespaces = self._namespaces(call)
        if not path:
            return Listing([Child(name, NAMESPACE) for name in namespaces])
        if path[0] not in namespaces:
            raise _not_found(path)
        return Listing([Child(name, TOPIC) for name in namespaces[path[0]]])

    def get_asset(self, path: Path, call: Call) -> Asset:
        if len(path) > 1:
            return self._topic(_subject(path), call)
        if path[0] not in self._namespaces(call):
            raise _not_found(path)
        return Asset(kind=NAMESPACE)

    def schema_texts(self, path: Path, call: Call, *, every: bool) -> list[SchemaText]:
        return read_texts(self._api, _subject(path), call, every=every)

    def aliases(self) -> list[Alias]:
        # A registry does not know its brokers.
        return [Alias("kafka://*", path=(DEFAULT_NAMESPACE,), separator="")]

    def close(self) -> None:
        self._api.close()

    def _namespaces(self, call: Call) -> dict[str, set[str]]:
        namespaces: dict[str, set[str]] = {DEFAULT_NAMESPACE: set()}
        for namespace, name in filter(None, map(path_of, self._api.subjects(call))):
            namespaces.setdefault(namespace, set()).add(name)
        return namespaces

    def _topic(self, subject: str, call: Call) -> Asset:
        latest = self._api.latest(subject, call)
        # One that was registered between the two requests is not the one that gives the columns.
        earlier = {number for number in self._api.versions(subject, call) if number < latest.version}
        asset = Asset(
            kind=TOPIC,
            format=latest.type.lower(),
            schema_versions=[*sorted(earlier), latest.version],
            properties={"subject": subject, "schema_id": str(latest.id)},
        )
        if compatibility := self._api.compatibility(subject, call):
            asset.properties["compatibility"] = compatibility
        try:
            asset.columns.extend(read_columns(self._api, latest, call))
        except UnreadableSchema as error:
            asset.warnings.append(f"version {latest.version} of the schema could not be read: {error}")
        return asset


def _subject(path: Path) -> str:
    subject = subject_at(path)
    if subject is None:
        raise _not_found(path)
    return subject


def _not_found(path: Path) -> NotFound:
    return NotFound(f"the schema registry has nothing named {format_name(path)}")
