"""What an adapter implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar

from metagate.adapters.call import Call
from metagate.formats.fields import Section
from metagate.model.errors import Unimplemented
from metagate.model.names import Case, Path
from metagate.model.partitions import Condition
from metagate.v1.model_pb2 import Asset, Partition


class AdapterConfig(Section):
    """A mount's own options. Unknown keys are errors.

    Declare secrets as `SecretStr`: Metagate then removes their values from errors and logs.
    """


class Ability(StrEnum):
    """What an adapter may do beside listing and getting. Each has one method."""

    PARTITIONS = "partitions"
    SCAN = "scan"
    CHANGES = "changes"
    ALIASES = "aliases"


class Child(NamedTuple):
    name: str
    """One segment, unquoted, as the source spells it."""
    kind: str


@dataclass(frozen=True, slots=True)
class Listing:
    children: Sequence[Child]
    """All of them, in any order. Metagate sorts and pages."""
    gaps: Sequence[str] = ()
    """What the source said that it left out, such as a location that it could not reach."""


@dataclass(frozen=True, slots=True)
class PartitionQuery:
    keys: Sequence[str]
    """The table's partition keys, as `get_asset` gave them."""
    condition: Condition | None
    page_size: int
    page_token: str
    """Empty, or a `next_page_token` that this adapter returned for the same table and condition."""


@dataclass(frozen=True, slots=True)
class PartitionPage:
    partitions: Sequence[Partition]
    next_page_token: str = ""


@dataclass(frozen=True, slots=True)
class Commit:
    version: int
    """The format's own: a Delta version, or an Iceberg sequence number."""
    operation: str
    """In lower case, as the format names it: `append`, `overwrite`, `merge`."""
    rows_added: int | None = None
    rows_removed: int | None = None


@dataclass(frozen=True, slots=True)
class Change:
    """Something at or below `path` is not as it was."""

    kind: Literal["created", "altered", "dropped", "renamed", "committed", "unknown"]
    """`unknown` is for changes that were missed or cannot be told apart. With `()`, it covers the mount."""
    path: Path
    old_path: Path | None = None
    """For a rename."""
    time: float | None = None
    """In seconds since 1970, where the source states it."""
    commit: Commit | None = None


@dataclass(frozen=True, slots=True)
class ChangePage:
    changes: Sequence[Change]
    """Oldest first."""
    cursor: str
    """Never empty. It holds all the state needed to go on, in this process or another."""
    more: bool = False
    """True when further changes are waiting, so that the next read should not pause."""


@dataclass(frozen=True, slots=True)
class Alias:
    """A dataset in `namespace` that OpenLineage names `prefix` and a rest is at `path` and that rest."""

    namespace: str
    """Such as `postgres://db:5432`. It may end in `*`, where the adapter cannot know the rest."""
    prefix: str = ""
    """Compared without regard to case."""
    path: Path = ()
    separator: str = "."
    """Between the segments of the rest. Empty if it is one segment."""


ConfigT = TypeVar("ConfigT", bound=AdapterConfig)


class Adapter(ABC, Generic[ConfigT]):
    """Translates one source. Register the class in the entry-point group `metagate.adapters`.

    Methods may block. They run on the mount's own threads, several at once. Caching, retries and the
    circuit breaker are applied from outside.

    A path holds the segments below the mount, so `()` is the mount itself. If the source ignores
    case they arrive in lower case.

    Raise `NotFound` only when the source said that the name does not exist, `SourceRefused` when it
    is up but will not serve this name, and `Unavailable` otherwise. Messages reach callers. Any other
    exception is logged and reported as unavailable, without its message.
    """

    config_class: ClassVar[type[AdapterConfig]]

    case: Case = Case.SENSITIVE
    """The source's case rule, read once after `__init__`. A mount that is stricter sets it here."""

    abilities: frozenset[Ability] = frozenset()
    """The optional methods that it implements."""

    watch_interval: float | None = 1.0
    """Seconds between reads of its changes, or None if they cost too much to read unless a mount asks."""

    def __init__(self, config: ConfigT) -> None:
        """Must do no I/O: a source that is down does not stop the server from starting."""
        self.config = config

    @abstractmethod
    def list_children(self, path: Path, call: Call) -> Listing:
        """List what lies directly below `path`. A table or another leaf has no children."""

    @abstractmethod
    def get_asset(self, path: Path, call: Call) -> Asset:
        """Get the namespace or asset at `path`, which is never `()`.

        Leave `name` empty, or set it to the last segment as the source spells it. Metagate makes it
        a full name, and puts the mount in front of each foreign key's `target`.
        """

    def list_partitions(self, path: Path, query: PartitionQuery, call: Call) -> PartitionPage:
        """`Ability.PARTITIONS`. Called only for an asset that has partition keys."""
        raise Unimplemented("this source does not list partitions")

    def scan(self, path: Path, call: Call) -> Iterator[tuple[Path, Asset]]:
        """`Ability.SCAN`. Every table or other leaf at or below `path`, as `get_asset` would give it.

        It takes fewer calls to the source than getting each would. An asset that cannot be read is
        given with a warning. A scan that cannot finish raises; it never just ends early.
        """
        raise Unimplemented("this source has no bulk scan")

    def read_changes(self, cursor: str, call: Call) -> ChangePage:
        """`Ability.CHANGES`. What has changed since `cursor`; for an empty one, only a cursor for now.

        It may wait for a change, but returns before the call's deadline. It runs on a thread of its
        own, one call at a time. A change may be given twice, and is never skipped without an `unknown`.
        """
        raise Unimplemented("this source has no change feed")

    def aliases(self) -> Sequence[Alias]:
        """`Ability.ALIASES`. How lineage events name the source's assets.

        It must do no I/O, and give the same each time. It may be called after `close`.
        """
        raise Unimplemented("this source has no names in OpenLineage")

    def close(self) -> None:
        """Release connections. Called once; calls that were cancelled may still be unwinding."""
