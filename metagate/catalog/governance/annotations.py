"""Tags, owners, descriptions and incident facts. No source is asked, so a name need not exist yet."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from msgspec.structs import asdict, replace

from metagate.catalog.caller import Caller
from metagate.catalog.classification.dry_runs import dry_run
from metagate.catalog.governance.authority import Authority
from metagate.catalog.governance.tag_origins import (
    dismiss_sampled,
    given_elsewhere,
    may_propagate,
    release_kept,
)
from metagate.catalog.governance.writer import authorship_of, require_version
from metagate.catalog.lineage.sight import Sight
from metagate.catalog.ownership.teams import read_teams
from metagate.catalog.requests import path_of
from metagate.catalog.serving import Serving
from metagate.catalog.state.entries import (
    ANNOTATIONS,
    Annotation,
    key_of,
    keys_at,
    text_of,
)
from metagate.formats.fields import suggest
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, InvalidArgument
from metagate.model.names import Case, Path, fold, format_name
from metagate.policy.doubts import about_columns, about_names, about_resource
from metagate.policy.facts import Facts
from metagate.policy.rules import (
    FROM_FILE,
)
from metagate.policy.schema import read_owner, read_tag
from metagate.store.records import Entry
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import governance_pb2 as api

CERTIFICATIONS = ("certified", "deprecated", "draft")

_FIELDS = ("description", "owner", "domain", "sla", "on_call", "retention", "certification")
# A thread of its own, so that previews wait for each other and hold up no other call.
_PREVIEWING = ThreadPoolExecutor(1, "tag-preview")


class Annotations:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving
        self._writer = serving.writer
        self._mounts = serving.mounts

    async def set_tags(self, request: api.SetTagsRequest, caller: Caller) -> api.SetTagsResponse:
        authority, path = await self._begin(request, caller, unseen=bool(request.remove or request.stop))
        # A source's tag may be longer, and must still be removable.
        for text in (*request.add, *request.stop):
            limits.require_within("characters in a tag", len(text), limits.TAG_LENGTH)
        added, removed = _tags(request.add), _tags(request.remove)
        if both := added & removed:
            raise InvalidArgument(f'the tag "{min(both)}" is both added and removed')
        stopped, resumed = _tags(request.stop), _tags(request.resume)
        if both := stopped & resumed:
            raise InvalidArgument(f'the tag "{min(both)}" is both stopped and resumed')
        if not (added or removed or stopped or resumed):
            raise InvalidArgument("give a tag to add or to remove, or to stop or to resume")
        authority.require_plain_tags(path, added)
        if request.dry_run:
            if removed or stopped or resumed:
                raise InvalidArgument("a dry run takes only tags to add")
            return await self._preview(authority, path, request.column, added)
        elsewhere = given_elsewhere(authority, path, request.column)
        still = [
            f'the policy\'s "propagate" does not cover the tag "{tag}", so for now the stop does nothing'
            for tag in sorted(stopped)
            if not may_propagate(tag, authority.picture.propagating)
        ]

        def change(old: Annotation, transaction: Transaction) -> Annotation:
            kept = release_kept(transaction, old, removed)
            released = kept | dismiss_sampled(transaction, old, removed)
            for tag in sorted((removed & elsewhere.keys()) - kept):
                if tag not in old.tags and tag not in released:
                    raise FailedPrecondition(
                        f'the tag "{tag}" cannot be removed here: it comes from {elsewhere[tag]}'
                    )
                still.append(f'the tag "{tag}" still applies: it also comes from {elsewhere[tag]}')
            still.extend(f'the tag "{tag}" was not there' for tag in sorted(removed - {*old.tags, *released}))
            tags = added.union(old.tags) - removed
            limits.require_within("tags on one name", len(tags), limits.TAGS)
            still.extend(
                f'the tag "{tag}" was not stopped' for tag in sorted(resumed.difference(old.stopped))
            )
            stops = stopped.union(old.stopped) - resumed
            limits.require_within("stopped tags on one name", len(stops), limits.TAGS)
            return replace(old, tags=tuple(sorted(tags)), stopped=tuple(sorted(stops)))

        revision, version = await self._write(request, authority, "set_tags", path, change)
        warnings = [*self._doubts(path, request.column), *still]
        return api.SetTagsResponse(revision=revision, version=version, warnings=warnings)

    async def annotate(self, request: api.AnnotateRequest, caller: Caller) -> api.AnnotateResponse:
        authority, path = await self._begin(request, caller, unseen=request.HasField("owner"))
        fields = _fields(request)
        notes = [*self._doubts(path, request.column), *about_names([fields.get("owner", "")])]
        if "owner" in fields:
            authority.require_plain_owner(path)
            if _owned_by_file(authority, path):
                notes.append(fault := f"the owner of {request.name} is set in a policy file; change it there")
                if fields["owner"]:
                    raise FailedPrecondition(fault)

        def change(old: Annotation, transaction: Transaction) -> Annotation:
            if fields.get("owner"):
                read_teams(transaction).require(fields["owner"])
            return replace(old, **fields)

        revision, version = await self._write(request, authority, "annotate", path, change)
        return api.AnnotateResponse(revision=revision, version=version, warnings=notes)

    async def get(self, request: api.GetAnnotationsRequest, caller: Caller) -> api.GetAnnotationsResponse:
        authority = await self._writer.authority(request, caller)
        path = self._canonical(path_of(request.name, "name"))
        authority.require(path)
        matches = self._matcher(path)
        found = await self._writer.read(
            lambda view: list(ANNOTATIONS.under(view, keys_at(format_name(path))))
        )
        return api.GetAnnotationsResponse(
            annotations=[
                _message(entry, value)
                for entry, value in found
                if matches(value.name, format_name(path)) and authority.governs(path, [value.column])
            ]
        )

    async def _preview(
        self, authority: Authority, path: Path, column: str, tags: set[str]
    ) -> api.SetTagsResponse:
        serving = self._serving
        sight = Sight(authority.picture, serving.state.layout, serving.mounts.selections(), authority.subject)
        reply = await asyncio.wrap_future(
            _PREVIEWING.submit(
                dry_run, serving.store, serving.audit_folder, authority, sight, path, column, tags
            )
        )
        reply.warnings.extend(self._doubts(path, column))
        return reply

    async def _begin(self, request: Any, caller: Caller, *, unseen: bool) -> tuple[Authority, Path]:
        authority = await self._writer.authority(request, caller)
        path = self._canonical(path_of(request.name, "name"))
        limits.require_within("characters in a column's name", len(request.column), limits.NAME_LENGTH)
        authority.require(path, [request.column] if request.column else [], unseen=unseen)
        return authority, path

    async def _write(
        self,
        request: Any,
        authority: Authority,
        action: str,
        path: Path,
        change: Callable[[Annotation, Transaction], Annotation],
    ) -> tuple[int, int]:
        """Gives the revision, and the annotation's version."""
        blank, matches = Annotation(format_name(path), request.column), self._matcher(path)
        expected = request.expected_version if request.HasField("expected_version") else None
        versions: list[int] = []

        def work(transaction: Transaction) -> None:
            entry, old = find_annotation(transaction, blank, matches)
            require_version(f"the annotation of {blank.name}", entry, expected)
            # An emptied one stays, or its version could be taken for that of one that never was.
            if (new := change(old, transaction)) != old:
                transaction.put(ANNOTATIONS.name, {key_of(new): text_of(new)})
            versions.append(transaction.revision if new != old else entry.version if entry else 0)

        def repeated(view: View) -> int:
            first, (entry, _) = view.change(revision), find_annotation(view, blank, matches)
            return revision if first and first.edit_count else min(entry.version if entry else 0, revision)

        revision = await self._writer.write(request, authority, action, blank.name, work)
        return revision, versions[0] if versions else await self._writer.read(repeated)

    def _canonical(self, path: Path) -> Path:
        mount = self._mounts.find(path[0])
        if mount and mount.case is Case.SENSITIVE and mount.name != path[0]:
            raise InvalidArgument(f'the mount is spelled "{mount.name}", and its names are case-sensitive')
        return mount.canonical(path) if mount else path

    def _matcher(self, path: Path) -> Callable[[str, str], bool]:
        mount = self._mounts.find(path[0])
        return same_under(mount.case if mount else Case.SENSITIVE)

    def _doubts(self, path: Path, column: str) -> Iterator[str]:
        yield from about_resource(path, [fold(mount.name) for mount in self._mounts])
        yield from about_columns([column])
        if any("?" in segment for segment in path):
            yield f"{format_name(path)} is an exact name here; patterns belong in a policy file"


def same_under(case: Case) -> Callable[[str, str], bool]:
    return str.__eq__ if case is Case.SENSITIVE else lambda one, other: fold(one) == fold(other)


def find_annotation(
    view: View, blank: Annotation, matches: Callable[[str, str], bool]
) -> tuple[Entry | None, Annotation]:
    """That of `blank`'s name and column, or `blank` itself."""
    found = [
        (entry, value)
        for entry, value in ANNOTATIONS.under(view, keys_at(blank.name, blank.column))
        if matches(value.name, blank.name) and matches(value.column, blank.column)
    ]
    return min(found, key=lambda pair: pair[0].key != key_of(blank), default=(None, blank))


def _message(entry: Entry, value: Annotation) -> api.Annotation:
    fields = asdict(value)
    return api.Annotation(stopped_tags=fields.pop("stopped"), authorship=authorship_of(entry), **fields)


def _tags(texts: Sequence[str]) -> set[str]:
    limits.require_within("tags on one name", len(texts), limits.TAGS)
    try:
        return set(map(read_tag, texts))
    except ValueError as error:
        raise InvalidArgument(str(error)) from None


def _fields(request: api.AnnotateRequest) -> dict[str, Any]:
    fields = {name: getattr(request, name).strip() for name in _FIELDS if request.HasField(name)}  # type: ignore[arg-type]
    if not fields:
        raise InvalidArgument(f"give at least one of: {', '.join(_FIELDS)}")
    if request.column and (others := sorted(fields.keys() - {"description"})):
        raise InvalidArgument(f"a column takes a description, but no {others[0]}")
    for name, text in fields.items():
        limit = limits.DESCRIPTION_LENGTH if name == "description" else limits.FACT_LENGTH
        limits.require_within(f"characters in the {name}", len(text), limit)
    if level := fields.get("certification"):
        if level.lower() not in CERTIFICATIONS:
            raise InvalidArgument(f'unknown certification "{level[:50]}"; {suggest(level, CERTIFICATIONS)}')
        fields["certification"] = level.lower()
    try:
        return fields | ({"owner": read_owner(fields["owner"])} if fields.get("owner") else {})
    except ValueError as error:
        raise InvalidArgument(str(error)) from None


def _owned_by_file(authority: Authority, path: Path) -> bool:
    facts = Facts(authority.picture.index, path)
    here = (one for one in facts.cover.ownerships if len(one.resource) == len(path))
    return any(one.origin == FROM_FILE and facts.grants_by(one) for one in here)
