"""The kinds of entry in the store, their keys and their values. Every later release must read them."""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import msgspec

from metagate.model.errors import FailedPrecondition
from metagate.model.links import MountedCatalog, Target
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.policy.rules import (
    FROM_API,
    FROM_LINEAGE,
    FROM_REGISTRATION,
    FROM_SAMPLE,
    FROM_SOURCE,
    Arrival,
    Link,
    Ownership,
    Part,
    is_cased,
    place,
)
from metagate.policy.stored import (
    Stored,
    StoredClassifier,
    StoredOwner,
    StoredPropagation,
    StoredRule,
    StoredTags,
)
from metagate.store.records import Entry, digest, key_part, key_prefix
from metagate.store.view import View

T = TypeVar("T", bound=Stored)


class Annotation(Stored, frozen=True):
    """What was set through the API on one name, or one column. It outlives the asset."""

    name: str
    column: str = ""
    tags: tuple[str, ...] = ()
    owner: str = ""
    description: str = ""
    domain: str = ""
    sla: str = ""
    on_call: str = ""
    retention: str = ""
    certification: str = ""
    stopped: tuple[str, ...] = ()
    """The tags that lineage may bring neither here nor past here."""

    def parts(self) -> Iterator[Part]:
        path = parse_name(self.name)
        if self.tags:
            yield place(path, self.column, self.tags, FROM_API)
        if self.owner:
            yield Ownership(path, is_cased(path), self.owner, FROM_API)


class SourceTags(Stored, frozen=True):
    """The tags imported for one name, or one column."""

    name: str
    column: str = ""
    tags: tuple[str, ...] = ()
    """As the source last gave them."""
    kept: tuple[str, ...] = ()
    """Those that it had when it vanished, and has not had since. Only `SetTags` removes them."""

    def parts(self) -> Iterator[Part]:
        yield place(parse_name(self.name), self.column, tuple(sorted({*self.tags, *self.kept})), FROM_SOURCE)


class RegisteredTags(Stored, frozen=True):
    """The tags that one deploy has registered for one name, or one column."""

    name: str
    column: str = ""
    deploy: str = ""
    tags: tuple[str, ...] = ()

    def parts(self) -> Iterator[Part]:
        if self.tags:
            yield place(parse_name(self.name), self.column, self.tags, FROM_REGISTRATION)


class Declared(Stored, frozen=True):
    """What one deploy adds to a mounted asset."""

    name: str
    deploy: str = ""
    asset: bytes = b""
    """A serialized `Asset`."""


class SampledTags(Stored, frozen=True):
    """What samples of one column's values have shown."""

    name: str
    column: str
    tags: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()
    """Those that a governor has removed. No later sample brings them back."""

    def parts(self) -> Iterator[Part]:
        if self.tags:
            yield place(parse_name(self.name), self.column, self.tags, FROM_SAMPLE)


class PropagatedTags(Stored, frozen=True):
    """What lineage has brought to one name, or one column. Its columns are folded."""

    name: str
    column: str = ""
    arrivals: tuple[Arrival, ...] = ()
    sources: tuple[tuple[str, str, str], ...] = ()
    """Each tag, with a name and a column one step upstream that it came from, whatever lineage says now."""

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(sorted({tag for tag, _, _ in self.arrivals}))

    def parts(self) -> Iterator[Part]:
        if self.arrivals:
            yield place(parse_name(self.name), self.column, self.tags, FROM_LINEAGE, self.arrivals)


class Import(Stored, frozen=True):
    """There once a mount's first import has finished."""

    mount: str
    unread: tuple[str, ...] = ()
    """The names whose tags no import could read yet. At and below them, nothing is decided."""


class StoredLink(Stored, frozen=True):
    """A resource link. It names its target as the source does, so it holds for mounts that come later."""

    name: str
    database: str
    table: str = ""
    catalog_id: str = ""
    region: str = ""

    @classmethod
    def of(cls, name: str, target: Target) -> "StoredLink":
        return cls(fold(name), target.database, target.table, target.catalog_id, target.region)

    def compile(self) -> Link:
        return Link(parse_name(self.name), Target(self.catalog_id, self.region, self.database, self.table))


class StoredCatalog(Stored, frozen=True):
    """Which catalog a mount turned out to show, under the options that `source` stands for."""

    mount: str
    source: str
    catalog_id: str = ""
    region: str = ""

    def compile(self) -> MountedCatalog:
        return MountedCatalog(self.mount, self.catalog_id, self.region, self.source)


class AssetKind(Stored, frozen=True):
    """A kind of asset that a team has added."""

    name: str
    definition: dict[str, Any]
    """The `Kind` message, as JSON."""


class Compatibility(Stored, frozen=True):
    """The mode that is set on one name, or on the root."""

    name: str
    mode: str


class Override(Stored, frozen=True):
    """A rejected change that somebody has let through."""

    name: str
    reason: str
    mode: str
    until: float
    dropped: bool = False
    changes: tuple[tuple[str, str, str, str], ...] = ()
    """Each has its kind, its field, and what that was and would be."""
    violations: tuple[tuple[str, str], ...] = ()
    """Each has its field and its rule."""
    consumers: tuple[str, ...] = ()


class Kind(Generic[T]):
    def __init__(self, name: str, value_class: type[T]) -> None:
        self.name = name
        self._decoder = msgspec.json.Decoder(value_class)

    def read(self, text: str) -> T:
        try:
            return self._decoder.decode(text)
        except msgspec.DecodeError as error:
            raise FailedPrecondition(
                f"an entry of the kind {self.name} in the store is damaged: {error}"
            ) from None

    def under(self, view: View, prefix: str) -> Iterator[tuple[Entry, T]]:
        return ((entry, self.read(entry.value)) for entry in view.entries(self.name, prefix))


RULES = Kind("rule", StoredRule)
ANNOTATIONS = Kind("annotation", Annotation)
SOURCE_TAGS = Kind("source_tags", SourceTags)
REGISTERED_TAGS = Kind("registered_tags", RegisteredTags)
DECLARED = Kind("declared", Declared)
SAMPLED_TAGS = Kind("sampled_tags", SampledTags)
PROPAGATED_TAGS = Kind("propagated_tags", PropagatedTags)
IMPORTS = Kind("import", Import)
LINKS = Kind("link", StoredLink)
CATALOGS = Kind("catalog", StoredCatalog)
ASSET_KINDS = Kind("asset_kind", AssetKind)
COMPATIBILITIES = Kind("compatibility", Compatibility)
OVERRIDES = Kind("override", Override)
FILE_RULES = Kind("file_rule", StoredRule)
FILE_TAGS = Kind("file_tags", StoredTags)
FILE_CLASSIFIERS = Kind("file_classifier", StoredClassifier)
FILE_OWNERS = Kind("file_owner", StoredOwner)
FILE_PROPAGATIONS = Kind("file_propagation", StoredPropagation)

_FROM_FILES: list[Kind[Any]] = [FILE_RULES, FILE_TAGS, FILE_CLASSIFIERS, FILE_OWNERS, FILE_PROPAGATIONS]
_INFERRED: list[Kind[Any]] = [SOURCE_TAGS, REGISTERED_TAGS, SAMPLED_TAGS, PROPAGATED_TAGS]
_OTHERS: list[Kind[Any]] = [IMPORTS, LINKS, CATALOGS, ASSET_KINDS, DECLARED, COMPATIBILITIES, OVERRIDES]
_ALL: list[Kind[Any]] = [RULES, ANNOTATIONS, *_INFERRED, *_OTHERS, *_FROM_FILES]
KINDS = {kind.name: kind for kind in _ALL}
FILE_KINDS = [kind.name for kind in _FROM_FILES]


def text_of(value: Stored) -> str:
    return msgspec.json.encode(value).decode()


def key_of(value: Stored) -> str:
    """Those of a name sort together, whatever its case. Two spellings still have a key each."""
    match value:
        case StoredRule():
            return key_part(value.id)
        case AssetKind():
            return key_part(value.name)
        case Import() | StoredCatalog():
            return key_part(fold(value.mount))
        case Annotation() | SourceTags() | SampledTags() | PropagatedTags():
            return keys_at(value.name, value.column) + digest(f"{value.name}\x00{value.column}")[:12]
        case RegisteredTags():
            whose = f"{value.name}\x00{value.column}\x00{value.deploy}"
            return keys_at(value.name, value.column) + digest(whose)[:12]
        case Declared():
            return keys_at(value.name) + digest(f"{value.name}\x00{value.deploy}")[:12]
        case StoredLink():
            return keys_at(value.name) + digest(text_of(value))
        case StoredTags() | StoredOwner():
            return keys_at(value.resource) + digest(text_of(value))
    return digest(text_of(value))


def keys_at(name: str, column: str | None = None) -> str:
    """How the keys of a name start, or those of one column of it."""
    start = key_part(fold(name)) + "\t"
    return start if column is None else f"{start}{key_part(fold(column))}\t"


def keys_near(path: Path) -> str:
    """How the keys at and below a name start. Those of some other names start so too."""
    return key_prefix(fold(format_name(path)))
