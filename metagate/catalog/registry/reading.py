"""Subjects, versions and schemas as a caller may see them. Everything here blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple, TypeVar

from metagate.catalog.registry.faults import Absent, Code, no_version
from metagate.catalog.registry.schemas import Schema, live, pick, read_schema, read_schemas
from metagate.catalog.registry.visit import Visit
from metagate.store import registry
from metagate.store.registry import VersionRow
from metagate.store.view import View

T = TypeVar("T")


class Found(NamedTuple):
    version: VersionRow
    schema: Schema


class Listing(NamedTuple):
    """Which part of a list is wanted."""

    prefix: str = ""
    deleted: bool = False
    deleted_only: bool = False
    offset: int = 0
    limit: int | None = None

    def admits(self, *, deleted: bool) -> bool:
        return deleted if self.deleted_only else self.deleted or not deleted

    def page(self, items: Iterable[T]) -> list[T]:
        return list(islice(items, self.offset, None if self.limit is None else self.offset + self.limit))


def list_subjects(visit: Visit, listing: Listing, view: View) -> list[str]:
    found = _by_subject(view, visit, listing.prefix)
    return listing.page(subject for subject, versions in found if listing.admits(deleted=not live(versions)))


def list_versions(visit: Visit, subject: str, listing: Listing, view: View) -> list[int]:
    versions = visit.versions(view, subject, deleted=listing.deleted or listing.deleted_only)
    return listing.page(one.number for one in versions if listing.admits(deleted=one.deleted))


def list_schemas(visit: Visit, listing: Listing, view: View, *, latest_only: bool) -> list[Found]:
    def versions() -> Iterator[VersionRow]:
        for _, every in _by_subject(view, visit, listing.prefix):
            admitted = [one for one in every if listing.admits(deleted=one.deleted)]
            yield from admitted[-1:] if latest_only else admitted

    page = listing.page(versions())
    schemas = read_schemas(view, {one.id for one in page})
    return [Found(one, schemas[one.id]) for one in page]


def get_version(visit: Visit, subject: str, number: int, view: View, *, deleted: bool = False) -> Found:
    if not (version := pick(visit.versions(view, subject, deleted=deleted), number)):
        raise no_version(number)
    return Found(version, read_schema(view, version.id))


def get_by_metadata(
    visit: Visit, subject: str, wanted: Mapping[str, str], view: View, *, deleted: bool
) -> Found:
    """The newest version that has all these properties."""
    versions = visit.versions(view, subject, deleted=deleted)
    schemas = read_schemas(view, {one.id for one in versions})
    for version in reversed(versions):
        properties = schemas[version.id].contract.get("metadata", {}).get("properties")
        if isinstance(properties, dict) and all(properties.get(key) == wanted[key] for key in wanted):
            return Found(version, schemas[version.id])
    raise Absent(Code.NO_SCHEMA, "Schema not found")


def holders_of(visit: Visit, key: int | str, view: View, hint: str = "") -> list[VersionRow]:
    """The versions that have the schema with this id or guid: at least one. Only `hint`'s, if it has it."""
    ids = [key] if isinstance(key, int) else registry.ids_with_guid(view, key)
    every = [version for number in ids for version in registry.versions_with(view, number)]
    if (hinted := [one for one in every if one.subject == hint]) and visit.opens(view, hint):
        return hinted
    if not (shown := _shown(every, lambda subject: visit.sees(view, subject))):
        if every:
            visit.opens(view, every[0].subject)
        raise Absent(Code.NO_SCHEMA, f"Schema {key} not found")
    visit.opens(view, shown[0].subject)
    return shown


def referrers_of(visit: Visit, subject: str, number: int, view: View) -> list[int]:
    version = get_version(visit, subject, number, view, deleted=number > 0).version
    referrers = live(registry.referrers(view, subject, version.number))
    return sorted({one.id for one in _shown(referrers, lambda other: visit.sees(view, other))})


def _shown(versions: list[VersionRow], sees: Callable[[str], bool]) -> list[VersionRow]:
    subjects = set(filter(sees, {one.subject for one in versions}))
    return [one for one in versions if one.subject in subjects]


def _by_subject(view: View, visit: Visit, prefix: str) -> Iterator[tuple[str, list[VersionRow]]]:
    for subject, group in groupby(registry.versions_under(view, prefix), attrgetter("subject")):
        if visit.sees(view, subject, versions := list(group)):
            yield subject, versions
