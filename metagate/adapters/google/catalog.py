"""What both catalogs share: the names of things, and telling absent from forbidden."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple, TypeVar

from metagate.adapters.call import Call
from metagate.adapters.contract import Ability, Adapter, Alias, Child, Listing
from metagate.adapters.google.config import GoogleConfig
from metagate.adapters.google.credentials import Credentials
from metagate.adapters.google.policy_tags import PolicyTags
from metagate.adapters.google.rpc import Api, Connection, Unreachable
from metagate.model import kinds
from metagate.model.errors import NotFound, SourceRefused, Unavailable
from metagate.model.names import Path
from metagate.v1.model_pb2 import Asset

T = TypeVar("T")

_DATASET = re.compile(r"\w{1,1024}", re.ASCII)
# A dataset's name cannot hold an @. Google's own groups, such as @bigquery, start with one.
_GROUP = re.compile(r"(?P<id>\w[\w-]*)@(?P<location>[a-z0-9-]+)", re.ASCII)
_GROUP_RESOURCE = re.compile(r"projects/[^/]+/locations/(?P<location>[^/]+)/entryGroups/(?P<id>[^/]+)")
_BIGQUERY_RESOURCE = re.compile(
    r"(?://)?bigquery\.googleapis\.com/projects/([^/]+)/datasets/([^/]+)(?:/tables/([^/]+))?"
)


class Group(NamedTuple):
    """A custom entry group."""

    location: str
    resource: str


class GoogleCatalog(Adapter[GoogleConfig]):
    """Mounts BigQuery as `mount.dataset.table`, and custom entries as `mount.group@location.entry`."""

    config_class = GoogleConfig
    abilities = frozenset({Ability.ALIASES})
    api: ClassVar[Api]

    def __init__(self, config: GoogleConfig) -> None:
        super().__init__(config)
        credentials = Credentials(config)
        self._connection = Connection(self.api, config, credentials)
        self._policy_tags = PolicyTags(config, credentials) if config.policy_tags else None

    def list_children(self, path: Path, call: Call) -> Listing:
        if not path:
            return _gather([partial(self._datasets, call), partial(self._groups, call)])
        if len(path) > 1:
            self._asset(path, call)
            return Listing([])
        if group := self._group_named(path[0]):
            return self._unless_absent(path, lambda: self._entries(group, call), call)
        return self._unless_absent(path, lambda: self._tables(path[0], call), call)

    def get_asset(self, path: Path, call: Call) -> Asset:
        asset = self._asset(path, call)
        if self._policy_tags and len(path) == 2 and not self._group_named(path[0]):
            self._policy_tags.add_to(asset, path[0], path[1], call)
        return asset

    def aliases(self) -> list[Alias]:
        return [Alias("bigquery", f"{self.config.project}.")]

    def close(self) -> None:
        self._connection.close()

    @abstractmethod
    def _datasets(self, call: Call) -> Listing: ...

    @abstractmethod
    def _tables(self, dataset: str, call: Call) -> Listing: ...

    @abstractmethod
    def _bigquery_asset(self, path: Path, call: Call) -> Asset:
        """A dataset or a table."""

    @abstractmethod
    def _groups_in(self, location: str, call: Call) -> Listing: ...

    @abstractmethod
    def _group(self, group: Group, call: Call) -> Asset: ...

    @abstractmethod
    def _entries(self, group: Group, call: Call) -> Listing: ...

    @abstractmethod
    def _entry(self, group: Group, entry_id: str, call: Call) -> Asset: ...

    def _asset(self, path: Path, call: Call) -> Asset:
        group = self._group_named(path[0])
        if len(path) > 2 or (not group and "/" in path[-1]):
            raise self._absent()
        if not group:
            return self._unless_absent(path, lambda: self._bigquery_asset(path, call), call)
        if len(path) == 1:
            return self._unless_absent(path, lambda: self._group(group, call), call)
        return self._unless_absent(path, lambda: self._entry(group, path[1], call), call)

    def _unless_absent(self, path: Path, read: Callable[[], T], call: Call) -> T:
        """Google denies permission for a name that does not exist, so its parent's listing decides."""
        try:
            return read()
        except SourceRefused as refusal:
            try:
                if len(path) > 1:
                    siblings = self.list_children(path[:1], call)
                elif group := self._group_named(path[0]):
                    siblings = self._listed(partial(self._groups_in, group.location, call))
                else:
                    siblings = self._datasets(call)
            except SourceRefused:
                raise refusal from None
            if siblings.gaps or any(child.name == path[-1] for child in siblings.children):
                raise
            raise self._absent() from None

    def _groups(self, call: Call) -> Listing:
        return self._in_every_location(lambda location: self._groups_in(location, call))

    def _in_every_location(self, read: Callable[[str], Listing]) -> Listing:
        locations = self.config.locations
        parts = [partial(self._listed, partial(read, location)) for location in locations]
        return _gather(parts, [f"location {location}: " for location in locations])

    def _listed(self, read: Callable[[], Listing]) -> Listing:
        """A missing project is a fault of the mount, and no proof that its names are gone."""
        try:
            return read()
        except NotFound:
            problem = f"{self.api.title} has no such project or location; check project and locations"
            raise Unavailable(problem + self.api.notice) from None

    def _group_named(self, segment: str) -> Group | None:
        """None for a dataset's name. Raises for what can be neither."""
        if _DATASET.fullmatch(segment):
            return None
        match = _GROUP.fullmatch(segment)
        if not match or match["location"] not in self.config.locations:
            raise self._absent()
        return Group(match["location"], f"{self._parent(match['location'])}/entryGroups/{match['id']}")

    def _parent(self, location: str) -> str:
        return f"projects/{self.config.project}/locations/{location}"

    def _bigquery_resource(self, path: Path) -> str:
        return f"bigquery.googleapis.com/projects/{self.config.project}/datasets/{'/tables/'.join(path)}"

    def _bigquery_path(self, resource: str) -> Path:
        """Empty for anything but a dataset or table of this project, such as a model."""
        match = _BIGQUERY_RESOURCE.fullmatch(resource)
        if not match or match[1] != self.config.project:
            return ()
        return (match[2], match[3]) if match[3] else (match[2],)

    def _split(self, name: str) -> tuple[str, str]:
        """The location and the id in an entry's resource name."""
        group, _, entry_id = name.partition("/entries/")
        if not (match := _GROUP_RESOURCE.fullmatch(group)):
            raise Unavailable(f"the reply is not {self.api.title}'s; check endpoint and any proxy")
        return match["location"], entry_id

    def _group_children(self, resources: Iterable[str]) -> list[Child]:
        names = (f"{resource.rpartition('/')[2]}@{self._split(resource)[0]}" for resource in resources)
        return [Child(name, kinds.NAMESPACE) for name in names if _GROUP.fullmatch(name)]

    def _absent(self) -> NotFound:
        return NotFound(f"{self.api.title} has no such name")


def _gather(parts: Sequence[Callable[[], Listing]], labels: Sequence[str] = ()) -> Listing:
    """One listing of several. A part that is out of reach or forbidden is a gap, unless all are."""
    children: list[Child] = []
    gaps: list[str] = []
    failures = []
    for part, label in zip(parts, labels or [""] * len(parts), strict=True):
        try:
            listing = part()
        except (Unreachable, SourceRefused) as failure:
            failures.append(failure)
            listing = Listing([], [f"{label}{failure}"])
        children += listing.children
        gaps += listing.gaps
    if len(failures) == len(parts):
        raise failures[0]
    return Listing(children, list(dict.fromkeys(gaps)))


def unreachable_gaps(locations: Iterable[str]) -> list[str]:
    return [f"Google could not reach the location {location}" for location in sorted(set(locations))]


def kind_of(type_name: str) -> str:
    """By the last word of an entry's type, such as `mysql-table`. A listing tells no more than that."""
    word = re.split(r"[^a-z]", type_name.lower())[-1]
    return word if word in (kinds.TABLE, kinds.VIEW) else "entry"
