"""The `trino` section of the configuration."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from metagate.formats.digests import Sha256
from metagate.formats.documents import Place
from metagate.formats.fields import Many, Section, fault_at, named, suggest
from metagate.model.names import fold
from metagate.policy.rules import EVERYONE, OWNER
from metagate.policy.schema import Principal

SYSTEM = "system"
"""Trino's own catalog, and the schema in which connectors keep their table functions."""


def _not_owner(principal: str) -> str:
    if principal == OWNER:
        raise ValueError('these operations have no owner; write "user:NAME", "group:NAME" or "*"')
    return principal


def _name(text: str) -> str:
    if not (name := text.strip()):
        raise ValueError("is empty")
    return name


def _catalog(text: str) -> str:
    if fold(name := _name(text)) == SYSTEM:
        raise ValueError('"system" is Trino\'s own catalog, and stands for no mount')
    return name


def _blank_as(empty: Any) -> BeforeValidator:
    return BeforeValidator(lambda value: empty if value is None else value)


Principals = Annotated[Many[Annotated[Principal, AfterValidator(_not_owner)]], _blank_as(())]
Catalog = Annotated[str, AfterValidator(_catalog)]


class Operations(Section):
    """Who may do what names no asset."""

    run_queries: Principals = (EVERYONE,)
    """Run queries at all."""
    session_properties: Principals = (EVERYONE,)
    """Set the system's session properties, and a few harmless ones of catalogs."""
    unsafe_session_properties: Principals = ()
    """Set `allow_unsafe_pushdown`, and every other property of a catalog."""
    impersonate: Principals = ()
    """Act as anyone, and give a view to another owner."""
    monitor: Principals = ()
    """See others' queries and the system's information."""
    kill_queries: Principals = ()
    """Kill others' queries."""
    administer: Principals = ()
    """Write the system's information, and create and drop catalogs and functions."""
    functions: Principals = ()
    """Use a catalog's functions."""
    table_functions: Principals = ()
    """Use those in a catalog's `system` schema, such as `system.query`. These read past every rule."""
    procedures: Principals = ()
    """Call procedures. These write past every rule."""


class TrinoSettings(Section):
    catalogs: Annotated[dict[Catalog, Annotated[str, AfterValidator(_name)]], _blank_as({})] = {}
    """The mount of each Trino catalog. Any other stands for the mount of its own name."""
    thrift_catalogs: Annotated[Many[Catalog], _blank_as(())] = ()
    """The catalogs whose metastore is Metagate. Its naming rule decodes their schemas, so `lake.aws__raw.t`
    is decided as `aws.raw.t`."""
    operations: Annotated[Operations, _blank_as({})] = Operations()
    """Who may do what names no asset, each as `user:NAME`, `group:NAME` or `*`."""
    secret_sha256: Annotated[Many[Sha256], _blank_as(())] = ()
    """The hash of the secret in the URL, or several while one replaces another."""
    shadow: bool = False
    """Allow everything, and record what would have been answered."""

    @model_validator(mode="after")
    def _check_catalogs(self) -> Self:
        seen: set[str] = set()
        for catalog in self.catalogs:
            if fold(catalog) in seen:
                raise fault_at("catalogs", f"{named('the catalog', catalog)} is given twice")
            seen.add(fold(catalog))
        for catalog in self.thrift_catalogs:
            if fold(catalog) in seen:
                problem = f"{named('the catalog', catalog)} is also in catalogs; keep it in one of the two"
                raise fault_at("thrift_catalogs", problem)
        return self

    def faults(self, mounts: Collection[str], *, thrift: bool) -> Iterator[tuple[Place, str]]:
        """Against the rest of the file: its mounts' names, and whether it has a `thrift` section."""
        known = set(map(fold, mounts))
        for catalog, mount in self.catalogs.items():
            if fold(mount) not in known:
                advice = suggest(mount, mounts) if mounts else "the file has no mounts"
                yield ("catalogs", catalog), f"{named('unknown mount', mount)}; {advice}"
        if self.thrift_catalogs and not thrift:
            yield ("thrift_catalogs",), "needs a thrift section, whose naming rule decodes their schemas"
