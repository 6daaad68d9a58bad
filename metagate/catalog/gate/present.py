"""What there is now under a name, for a principal: in its source, in a registry, or in the store."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from metagate.adapters import Call
from metagate.adapters.versioning import Versioning
from metagate.catalog.gate.baselines import baseline_of, stored_baseline
from metagate.catalog.gate.narrowing import narrowed
from metagate.catalog.gate.threads import aside
from metagate.catalog.inventory.unmounted import read_unmounted
from metagate.catalog.lens import Hidden, Lens
from metagate.catalog.links import learn_links
from metagate.catalog.mount import DEADLINE_SHARE, Mount
from metagate.catalog.serving import Serving
from metagate.catalog.spelling import spelled_by_source
from metagate.compatibility.modes import Mode
from metagate.model.errors import InvalidArgument, NotFound, Unavailable
from metagate.model.kinds import CATALOG, CONTAINERS, TABLE
from metagate.model.names import Path, format_name, parse_name
from metagate.policy.question import Subject
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import Baseline

T = TypeVar("T")


class SourceDown(Unavailable):
    """As opposed to Metagate's own store. Said only of a name that the principal may describe."""


async def present_baseline(
    serving: Serving, subject: Subject | None, path: Path, deadline: float | None
) -> Baseline | None:
    """For a canonical name. None if nothing has it; `NotFound` if the principal could not tell.

    A source is read afresh, and never answered for by the cache.
    """
    _admit(serving, subject, path)
    if mount := serving.mounts.holding(path):
        baseline = await _mounted(serving, subject, mount, path, deadline)
    else:
        lens = Lens(serving.state.picture, subject)
        baseline = await serving.writer.read(lambda view: _unmounted(view, serving, path, lens))
    if baseline is None:
        return None
    # After a wait, the policy counts as it stands now. A subject's name leads to its topic's.
    lens = _admit(serving, subject, parse_name(baseline.name))
    return await aside(lambda: narrowed(baseline, lens))


async def exists(serving: Serving, subject: Subject | None, path: Path, deadline: float | None) -> bool:
    """Whether the principal sees anything under this name, a namespace too."""
    lens = Lens(serving.state.picture, subject)
    if not lens.lists(path):
        return False
    with suppress(NotFound):
        if mount := serving.mounts.holding(path):
            kind = Asset.FromString((await mount.asset(path, deadline)).value).kind
            return lens.shows(path, kind)
        await serving.writer.read(lambda view: read_unmounted(view, Asset(), path, lens))
        return True
    return False


def _admit(serving: Serving, subject: Subject | None, path: Path) -> Lens:
    lens = Lens(serving.state.picture, subject)
    if not lens.describes(path):
        raise Hidden
    serving.state.require_tags(lens.picture, path)
    return lens


async def _mounted(
    serving: Serving, subject: Subject | None, mount: Mount, path: Path, deadline: float | None
) -> Baseline | None:
    if len(path) == 1:
        raise _no_schema(path, CATALOG)
    if not mount.selection.shows(path[1:]):
        raise NotFound
    adapter = mount.adapter

    def below(call: Call) -> Path:
        return path[1:] if mount.case is adapter.case else spelled_by_source(adapter, path[1:], call)

    try:
        asset = await _ask(mount, subject, path, deadline, lambda call: adapter.get_asset(below(call), call))
    except NotFound:
        asset = None
    # What the mount leaves out must neither be compared with nor pass as new.
    if not mount.shows(path, asset.kind if asset else TABLE):
        raise NotFound
    if asset is None:
        return None
    if subject:
        await learn_links(serving.state, mount, [path], deadline)
    if asset.kind in CONTAINERS:
        raise _no_schema(path, asset.kind)
    baseline = await serving.writer.read(lambda view: baseline_of(view, path, asset))
    if isinstance(adapter, Versioning):
        texts = partial(adapter.schema_texts, every=Mode(baseline.mode).transitive)
        baseline.versions.extend(
            await _ask(mount, subject, path, deadline, lambda call: texts(below(call), call))
        )
        baseline.ClearField("shapes")
    return baseline


async def _ask(
    mount: Mount, subject: Subject | None, path: Path, deadline: float | None, work: Callable[[Call], T]
) -> T:
    """It gives up in time for the caller to hear why."""
    try:
        async with asyncio.timeout(deadline and (deadline - time.monotonic()) * DEADLINE_SHARE):
            return await mount.uncached(path, work)
    except (Unavailable, TimeoutError) as error:
        # A source's own words may name what is hidden.
        why = "" if subject else f": {str(error) or 'it did not answer in time'}"
        raise SourceDown(f'The source of mount "{mount.name}" could not be read{why}') from None


def _unmounted(view: View, serving: Serving, path: Path, lens: Lens) -> Baseline | None:
    baseline = stored_baseline(view, serving, path)
    if baseline and baseline.versions:
        return baseline
    try:
        read_unmounted(view, seen := Asset(), path, lens)
    except NotFound:
        return None
    if seen.kind in CONTAINERS:
        raise _no_schema(path, seen.kind)
    return baseline


def _no_schema(path: Path, kind: str) -> InvalidArgument:
    return InvalidArgument(f"{format_name(path)} is a {kind}, which has no schema; name something in it")
