"""Reading the mounts, and what lies under none, as one namespace, for a principal."""

import asyncio
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import starmap
from operator import attrgetter

from msgspec.structs import replace

from metagate.adapters import Child
from metagate.cache.reader import Answer
from metagate.catalog.access import sees_rules, write_verdict
from metagate.catalog.caller import Caller
from metagate.catalog.inventory.pasts import NoVersion
from metagate.catalog.inventory.stored import StoredAssets
from metagate.catalog.inventory.viewing import declared_of, view_mounted
from metagate.catalog.lens import REFUSED, Focus, Hidden, Lens
from metagate.catalog.links import learn_links
from metagate.catalog.mount import Mount
from metagate.catalog.pacing import Turn
from metagate.catalog.packed import PackedAsset
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.replies import partition_keys, write_origin
from metagate.catalog.requests import dialect_of, path_of
from metagate.catalog.serving import Serving
from metagate.model import kinds, limits
from metagate.model.errors import (
    InvalidArgument,
    MetagateError,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
)
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.policy.question import Question, Subject
from metagate.policy.sight import UNSURE
from metagate.v1 import catalog_pb2 as api
from metagate.v1.model_pb2 import Asset

MAX_CHILDREN_PER_PAGE = 10_000
MAX_PARTITIONS_PER_PAGE = 1_000
# Some 400 columns, which take a millisecond or two at worst. A larger asset goes to a thread.
_INLINE_BYTES = 16 * 1024
_NO_TOPS = "the store cannot be read, so only the mounts are listed"

_Found = tuple[Focus, Answer[PackedAsset]]


class Federation:
    """Policy is asked before a source is, so a hidden name and an absent one give the same answer."""

    def __init__(self, serving: Serving) -> None:
        self._mounts = serving.mounts
        self._state = serving.state
        self._principals = serving.principals
        self._recorder = serving.recorder
        self._stored = StoredAssets(serving)

    async def list_children(
        self, request: api.ListChildrenRequest, caller: Caller
    ) -> api.ListChildrenResponse:
        subject = self._principals.optional(request, caller)
        size = page_size(request.page_size, MAX_CHILDREN_PER_PAGE)
        await self._state.at_least(request.min_revision, caller.deadline)
        reply = api.ListChildrenResponse()
        children: Sequence[Child]
        path = parse_name(request.name)
        if path and not self._mounts.holding(path):
            with self._deciding(caller, subject, "describe", request.name):
                children = await self._stored.children(path, self._lens(subject))
        elif path:
            with self._deciding(caller, subject, "describe", request.name):
                mount, focus = self._locate(path, self._lens(subject))
                path = focus.path
                answer = await mount.children(path, caller.deadline)
                await self._learn_links(mount, path, subject, caller)
                children = answer.value.children
                if not children and not self._lens(subject).describes(path):
                    # A leaf also has no children, and being above an allow must not reveal one.
                    packed = (await mount.packed_asset(path, caller.deadline)).value
                    lens = self._lens(subject)
                    lens.view(Asset(), packed, lens.focus(path))
            write_origin(reply.origin, answer)
            reply.partial = bool(answer.value.gaps)
            reply.warnings.extend(() if subject else answer.value.gaps)
        else:
            others = await self._stored.tops(self._lens(subject))
            reply.partial = others is None
            reply.warnings.extend([_NO_TOPS] if reply.partial and not subject else ())
            children = sorted(
                [*(Child(mount.name, kinds.CATALOG) for mount in self._mounts), *(others or ())]
            )

        lens = self._lens(subject)
        turn = Turn()
        last = read_token(request.page_token, path)
        for position in range(bisect_right(children, last, key=attrgetter("name")), len(children)):
            name, kind = children[position]
            if lens.shows((*path, name), kind):
                if len(reply.children) == size:
                    reply.next_page_token = write_token(last, path)
                    break
                reply.children.add(name=format_name((*path, name)), kind=kind)
                last = name
            if turn.is_over():
                await turn.pass_on()
        return reply

    async def get_asset(self, request: api.GetAssetRequest, caller: Caller) -> api.GetAssetResponse:
        subject = self._principals.optional(request, caller)
        path = path_of(request.name, "name")
        lens = Lens(await self._state.at_least(request.min_revision, caller.deadline), subject)
        if request.HasField("as_of") or (mount := self._mounts.holding(path)) is None:
            with self._deciding(caller, subject, "describe", request.name):
                return await self._stored.asset(request, path, lens)
        reply = api.GetAssetResponse()
        try:
            focus = self._focus(mount, path, lens)
            if (answer := _at_hand(mount, focus.path, subject)) is None:
                answer = await self._fetch(mount, focus.path, subject, caller)
                # After a wait for the source, the policy counts as it stands now.
                lens = self._lens(subject)
                focus = lens.focus(focus.path)
            size = len(answer.value.data)
            if declared := declared_of(lens, focus.path):
                size += sum(len(one.asset) for one in declared)
            if size <= _INLINE_BYTES:
                view_mounted(reply.asset, answer.value, declared, lens, focus)
            else:
                await asyncio.to_thread(view_mounted, reply.asset, answer.value, declared, lens, focus)
        except MetagateError as error:
            raise self._refusal(caller, subject, "describe", request.name, error) from None
        self._recorder.checked(
            caller, subject, "describe", request.name, True, lens.picture.position.revision
        )
        write_origin(reply.origin, answer)
        return reply

    async def resolve(self, request: api.ResolveRequest, caller: Caller) -> api.ResolveResponse:
        subject = self._principals.required(request, caller)
        limits.require_within("names", len(request.names), limits.RESOLVE_NAMES)
        dialect, names = dialect_of(request.dialect), list(request.names)
        await self._state.at_least(request.min_revision, caller.deadline)
        lens, found = await self._find_all(names, subject, caller)
        sizes = [0 if isinstance(item, MetagateError) else len(item[1].value.data) for item in found]
        if sum(sizes) > limits.RESOLVE_BYTES:
            limit = limits.RESOLVE_BYTES >> 20
            raise ResourceExhausted(
                f"these tables' schemas pass the limit of {limit} MiB; resolve fewer at once"
            )
        reply = api.ResolveResponse()
        turn = Turn()
        for name, item, size in zip(names, found, sizes, strict=True):
            result = reply.results.add()
            try:
                if isinstance(item, MetagateError):
                    raise item
                if size <= _INLINE_BYTES:
                    self._resolve(result, item, lens, dialect, subject, caller)
                else:
                    await asyncio.to_thread(self._resolve, result, item, lens, dialect, subject, caller)
            except MetagateError as error:
                refusal = self._refusal(caller, subject, "select", name, error)
                result.Clear()
                result.error.code, result.error.message = refusal.code, str(refusal)
                write_verdict(result.decision, REFUSED, lens.index, with_rules=False)
            if turn.is_over():
                await turn.pass_on()
        return reply

    async def list_partitions(
        self, request: api.ListPartitionsRequest, caller: Caller
    ) -> api.ListPartitionsResponse:
        subject = self._principals.optional(request, caller)
        size = page_size(request.page_size, MAX_PARTITIONS_PER_PAGE)
        text = request.filter.strip()
        limits.require_within("characters in a filter", len(text), limits.FILTER_LENGTH)
        path = path_of(request.name, "name")
        await self._state.at_least(request.min_revision, caller.deadline)
        if not self._mounts.holding(path):
            # It has none, but may well exist.
            with self._deciding(caller, subject, "describe", request.name):
                await self._stored.asset(api.GetAssetRequest(), path, self._lens(subject))
                if text:
                    raise InvalidArgument(f"{request.name} has no partition keys to filter on")
            return api.ListPartitionsResponse()
        with self._deciding(caller, subject, "select", request.name):
            mount, focus = self._locate(path, self._lens(subject))
            path = focus.path
            token = read_token(request.page_token, (path, text))
            answer = await mount.asset(path, caller.deadline)
            await self._learn_links(mount, path, subject, caller)
            if keys := partition_keys(self._lens(subject), Asset.FromString(answer.value), path):
                answer = await mount.partitions(path, keys, text, size, token, caller.deadline)
            elif text:
                raise InvalidArgument(f"{request.name} has no partition keys to filter on")
            else:
                answer = answer._replace(value=b"")
        reply = api.ListPartitionsResponse.FromString(answer.value)
        reply.next_page_token = write_token(reply.next_page_token, (path, text))
        write_origin(reply.origin, answer)
        return reply

    async def list_mounts(self, request: api.ListMountsRequest, caller: Caller) -> api.ListMountsResponse:
        subject = self._principals.optional(request, caller)
        if subject:
            await self._state.at_least(0, caller.deadline)
        lens = self._lens(subject)
        mounts = [mount for mount in self._mounts if lens.lists((mount.name,))]
        if request.check:
            await asyncio.gather(*(mount.check() for mount in mounts))
        reply = api.ListMountsResponse(mounts=[mount.status() for mount in mounts])
        for status in reply.mounts if subject else ():
            status.error = ""
        return reply

    def _lens(self, subject: Subject | None) -> Lens:
        return Lens(self._state.picture, subject)

    def _locate(self, path: Path, lens: Lens) -> tuple[Mount, Focus]:
        """The mount of a name and the name in its canonical case, unless it is hidden whatever its kind."""
        if (mount := self._mounts.holding(path)) is None:
            raise NotFound
        return mount, self._focus(mount, path, lens)

    def _focus(self, mount: Mount, path: Path, lens: Lens) -> Focus:
        focus = lens.focus(mount.canonical(path))
        if focus.sight == UNSURE and not lens.lists(focus.path):
            raise Hidden
        self._state.require_tags(lens.picture, focus.path)
        return focus

    async def _fetch(
        self, mount: Mount, path: Path, subject: Subject | None, caller: Caller
    ) -> Answer[PackedAsset]:
        answer = await mount.packed_asset(path, caller.deadline)
        await self._learn_links(mount, path, subject, caller)
        return answer

    async def _learn_links(self, mount: Mount, path: Path, subject: Subject | None, caller: Caller) -> None:
        if subject:
            await learn_links(self._state, mount, [path], caller.deadline)
            # Whoever learnt it, a link may have come into force during the wait for the source.
            if self._state.picture.index.cover(tuple(map(fold, path))).links:
                self._locate(path, self._lens(subject))

    async def _find_all(
        self, names: Sequence[str], subject: Subject, caller: Caller
    ) -> tuple[Lens, list[_Found | MetagateError]]:
        """With a lens that is no older than any wait for a source."""
        lens, turn = self._lens(subject), Turn()
        found: dict[int, _Found | MetagateError] = {}
        missing: list[tuple[int, Mount, Focus]] = []
        for position, name in enumerate(names):
            try:
                mount, focus = self._locate(path_of(name, "a name"), lens)
            except MetagateError as error:
                found[position] = error
            else:
                if answer := _at_hand(mount, focus.path, subject):
                    found[position] = focus, answer
                else:
                    missing.append((position, mount, focus))
            # A mount that is retired meanwhile could no longer be asked for what is missing.
            if not missing and turn.is_over():
                await turn.pass_on()
        if not missing:
            return lens, list(found.values())

        async def fetch(position: int, mount: Mount, focus: Focus) -> None:
            try:
                found[position] = focus, await self._fetch(mount, focus.path, subject, caller)
            except MetagateError as error:
                found[position] = error

        await asyncio.gather(*starmap(fetch, missing))
        lens = Lens(await self._state.at_least(0, caller.deadline), subject)
        items = [found[position] for position in range(len(names))]
        return lens, [
            item if isinstance(item, MetagateError) else (lens.focus(item[0].path), item[1]) for item in items
        ]

    def _resolve(
        self,
        result: api.ResolveResult,
        found: _Found,
        lens: Lens,
        dialect: str,
        subject: Subject,
        caller: Caller,
    ) -> None:
        focus, answer = found
        path, index = focus.path, lens.index
        types, kept, verdict = lens.resolve(result.asset, answer.value, focus, dialect)
        write_origin(result.origin, answer)
        write_verdict(result.decision, verdict, index, sees_rules(caller, index, subject, path))
        if len(kept) < len(types):
            verdict = replace(verdict, denied_columns=[column for column in types if column not in kept])
        question = Question(subject, "select", path, list(types), types)
        self._recorder.decided(caller, question, format_name(path), verdict, index.revision)

    @contextmanager
    def _deciding(self, caller: Caller, subject: Subject | None, action: str, name: str) -> Iterator[None]:
        """Audit a read."""
        try:
            yield
        except MetagateError as error:
            raise self._refusal(caller, subject, action, name, error) from None
        self._recorder.checked(caller, subject, action, name, True, self._state.picture.position.revision)

    def _refusal(
        self, caller: Caller, subject: Subject | None, action: str, name: str, error: MetagateError
    ) -> MetagateError:
        """Audit a failed read. All that is absent or hidden gets one wording, with the name as asked."""
        revision = self._state.picture.position.revision
        if isinstance(error, Hidden | PermissionDenied):
            self._recorder.checked(caller, subject, action, name, False, revision)
        elif subject:
            self._recorder.failed(caller, subject.user, action, name, error, revision)
        absent = isinstance(error, NotFound) and not isinstance(error, NoVersion)
        return NotFound(f"{name} was not found") if absent else error


def _at_hand(mount: Mount, path: Path, subject: Subject | None) -> Answer[PackedAsset] | None:
    """What may be given out with no wait, which learning a link could take."""
    return None if subject and mount.has_links else mount.cached_asset(path)
