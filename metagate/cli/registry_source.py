"""Reading all of another schema registry."""

from concurrent.futures import ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from metagate.adapters import Call
from metagate.adapters.schema_registry.config import SchemaRegistryConfig
from metagate.adapters.web import WebClient, segment
from metagate.model.errors import FailedPrecondition, Unavailable
from metagate.v1.registry_pb2 import ImportedVersion, SchemaReference

_PAGE_SIZE = 1_000
_SECONDS = 60.0
_THREADS = 4
_ACCEPT = "application/vnd.schemaregistry.v1+json, application/json"
_Number = Annotated[int, msgspec.Meta(ge=-1, lt=2**31)]

T = TypeVar("T")


class _Reference(msgspec.Struct):
    name: str
    subject: str
    version: _Number


class _Version(msgspec.Struct, rename="camel"):
    id: _Number
    schema: str
    schema_type: str | None = None
    references: list[_Reference] | None = None
    guid: str | None = None
    metadata: dict[str, Any] | None = None
    rule_set: dict[str, Any] | None = None


class _Config(msgspec.Struct, rename="camel"):
    compatibility_level: str | None = None


class Contents(NamedTuple):
    versions: list[ImportedVersion]
    """Each after those that it refers to, and after its subject's earlier ones."""
    mode: str
    subject_modes: dict[str, str]
    left_out: list[str]
    """The subjects of other contexts, each of which has ids of its own."""
    dangling: list[ImportedVersion]
    """Soft-deleted versions that refer to an erased one. That registry cannot decode with them either."""


class Source:
    """Safe to use from several threads. It only reads."""

    def __init__(self, config: SchemaRegistryConfig) -> None:
        self._client = WebClient(config, "The schema registry")
        self._headers = {"Accept": _ACCEPT, **config.login_headers()}

    def read(self) -> Contents:
        every = sorted(self._list("subjects", str, deleted="true"))
        subjects = [subject for subject in every if not subject.startswith(":.")]
        with ThreadPoolExecutor(_THREADS) as threads:
            versions = [one for some in threads.map(self._versions, subjects) for one in some]
            versions, dangling = _split_off_dangling(versions)
            held = sorted({one.subject for one in versions})
            modes = threads.map(self._mode, [f"config/{segment(subject)}" for subject in held])
            own = {subject: mode for subject, mode in zip(held, modes, strict=True) if mode}
        left_out = sorted({*every} - {*subjects})
        return Contents(_in_order(versions), self._mode("config"), own, left_out, dangling)

    def close(self) -> None:
        self._client.close()

    def _versions(self, subject: str) -> list[ImportedVersion]:
        path = f"subjects/{segment(subject)}/versions"
        # In this order, so that a version registered meanwhile is not taken for a deleted one.
        numbers = self._list(path, _Number, deleted="true")
        live, found = self._list(path, _Number, absent=[]), []
        for number in sorted(numbers | live):
            one = self._get(f"{path}/{number}", _Version, deleted="true")
            contract = {
                key: part for key, part in (("metadata", one.metadata), ("ruleSet", one.rule_set)) if part
            }
            references = [
                SchemaReference(
                    name=other.name, subject=other.subject.removeprefix(":.:"), version=other.version
                )
                for other in one.references or ()
            ]
            found.append(
                ImportedVersion(
                    subject=subject,
                    version=number,
                    id=one.id,
                    schema_type=one.schema_type or "",
                    schema=one.schema,
                    references=references,
                    deleted=number not in live,
                    guid=(one.guid or "").lower(),
                    contract=msgspec.json.encode(contract).decode() if contract else "",
                )
            )
        return found

    def _mode(self, path: str) -> str:
        return self._get(path, _Config, absent=_Config()).compatibility_level or ""

    def _list(self, path: str, item: Any, absent: list[Any] | None = None, **query: str) -> set[Any]:
        """A short page is not the last: a registry may have a limit of its own."""
        found: set[Any] = set()
        offset, shape = 0, list[item]
        while page := self._get(path, shape, absent, offset=str(offset), limit=str(_PAGE_SIZE), **query):
            if found.issuperset(page):
                # It ignores `offset`, but may have heeded `limit`.
                return found.union(self._get(path, shape, absent, **query))
            found.update(page)
            offset += len(page)
        return found

    def _get(self, path: str, shape: type[T], absent: T | None = None, **query: str) -> T:
        try:
            reply = self._client.request("GET", path, Call(_SECONDS), query=query, headers=self._headers)
            if reply.status == HTTPStatus.NOT_FOUND and absent is not None:
                return absent
            if reply.status != HTTPStatus.OK:
                raise reply.refusal()
            return reply.json(shape)
        except Unavailable as error:
            # The client words its advice for mounts.
            advice = str(error).replace("the mount's", "the").replace("those of the mount", "those given")
            raise Unavailable(f"{advice} (reading /{path[:200]})") from None


def _split_off_dangling(
    versions: list[ImportedVersion],
) -> tuple[list[ImportedVersion], list[ImportedVersion]]:
    kept = {(one.subject, one.version): one for one in versions}

    def dangles(one: ImportedVersion) -> bool:
        return any(each.version > 0 and (each.subject, each.version) not in kept for each in one.references)

    dangling = []
    while keys := [key for key, one in kept.items() if one.deleted and dangles(one)]:
        dangling += [kept.pop(key) for key in keys]
    return list(kept.values()), dangling


def _in_order(versions: list[ImportedVersion]) -> list[ImportedVersion]:
    known = {(one.subject, one.version): one for one in versions}
    latest = {one.subject: one.version for one in versions if not one.deleted}
    order: TopologicalSorter[tuple[str, int]] = TopologicalSorter()
    before: dict[str, tuple[str, int]] = {}
    for key, one in known.items():
        for reference in one.references:
            if reference.version == -1:
                reference.version = latest.get(reference.subject, -1)
            if (reference.subject, reference.version) not in known:
                raise FailedPrecondition(
                    f'version {one.version} of "{one.subject}" refers to version {reference.version} of '
                    f'"{reference.subject}", which that registry does not list; check what you may read there'
                )
            order.add(key, (reference.subject, reference.version))
        order.add(key, *filter(None, [before.get(one.subject)]))
        before[one.subject] = key
    try:
        return [known[key] for key in order.static_order()]
    except CycleError as error:
        raise FailedPrecondition(f'the references of "{error.args[1][0][0]}" lead in a circle') from None
