"""The facets that are used. Each is decoded by itself, so a bad one costs nothing else."""

from functools import cache
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct, field

from metagate.lineage.event_json import Word

_ALL = msgspec.json.Decoder(dict[str, Raw])


class Facet(Struct, kw_only=True, rename="camel", gc=False):
    deleted: bool | None = field(name="_deleted", default=None)


class Named(Struct, gc=False):
    namespace: str
    name: str


class Symlinks(Facet):
    identifiers: list[Named]


class SchemaField(Struct, gc=False):
    name: Word
    type: str | None = None


class Schema(Facet):
    fields: list[SchemaField]


class Owner(Struct, gc=False):
    name: Word


class Ownership(Facet):
    owners: list[Owner]


class Documentation(Facet):
    description: str


class DatasetType(Facet):
    dataset_type: str


class JobType(Facet):
    processing_type: str


class Sql(Facet):
    query: str
    dialect: str | None = None


class LifecycleStateChange(Facet):
    lifecycle_state_change: str


class OutputStatistics(Facet):
    row_count: int | float | None = None
    size: int | float | None = None


class Assertion(Struct, rename="camel", gc=False):
    assertion: str | None = None
    expectation_type: str | None = None
    name: str | None = None
    success: bool | None = None
    column: str | None = None
    severity: str | None = None


class Assertions(Facet):
    assertions: list[Assertion]


class Transformation(Struct, frozen=True, gc=False):
    type: Word | None = None
    subtype: Word | None = None
    masking: bool | None = None


class Source(Struct, gc=False):
    namespace: str = ""
    name: str = ""
    field: Word | None = None
    transformations: tuple[Transformation, ...] | None = None
    type: str | None = None


class Column(Struct, rename="camel", gc=False):
    input_fields: list[Source] | None = None
    transformation_type: Word | None = None


class ColumnLineage(Facet):
    fields: dict[Word, Column] | None = None
    dataset: list[Source] | None = None


class ExplicitColumn(Struct, gc=False):
    inputs: list[Source]


class Explicit(Facet):
    """A dataset's `lineage` facet, or an entry of a job's."""

    namespace: str = ""
    name: str = ""
    type: str | None = None
    inputs: list[Source] | None = None
    fields: dict[Word, ExplicitColumn] | None = None


class ExplicitEntries(Facet):
    entries: list[Explicit]


F = TypeVar("F", bound=Facet)


class Facets:
    def __init__(self, raw: Raw) -> None:
        try:
            self._raw = _ALL.decode(raw)
        except ValueError:
            self._raw = {}

    def __contains__(self, name: str) -> bool:
        return name in self._raw

    def get(self, name: str, kind: type[F]) -> F | None:
        """None for one that is absent, deleted or malformed."""
        if (raw := self._raw.get(name)) is None:
            return None
        try:
            facet: F = _decoder(kind).decode(raw)
        except (ValueError, RecursionError):
            return None
        return None if facet.deleted else facet


@cache
def _decoder(kind: type[F]) -> msgspec.json.Decoder[F]:
    return msgspec.json.Decoder(kind, strict=False)
