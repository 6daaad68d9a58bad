"""`GetTrust`, `SetFrequency` and `GetHealth`."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from metagate.catalog.caller import Caller
from metagate.catalog.inventory.sightings import CRAWL, read_assets
from metagate.catalog.inventory.unmounted import read_unmounted
from metagate.catalog.lens import Hidden, Lens
from metagate.catalog.links import learn_links
from metagate.catalog.meaning.reviews import Review, last_reviews
from metagate.catalog.registration.claims import is_mounted
from metagate.catalog.requests import path_of
from metagate.catalog.serving import Serving
from metagate.catalog.trust import replies
from metagate.catalog.trust.dossiers import Dossiers, Live
from metagate.catalog.trust.freshness import LONGEST_FREQUENCY, NO_WRITE, UNKNOWN
from metagate.catalog.trust.health import ask_health
from metagate.catalog.trust.terrain import Terrain, Watch
from metagate.model.errors import InvalidArgument, NotFound, Unavailable
from metagate.model.kinds import CONTAINERS
from metagate.model.names import Path, format_name, parse_name
from metagate.policy.question import Subject
from metagate.store import census, inventory, trust
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import trust_pb2 as api
from metagate.v1.model_pb2 import Asset

DEFAULT_EXAMPLES, MOST_EXAMPLES = 5, 100

_SOURCE_DOWN = "its source did not answer, so commits since the last crawl may be missing"


class Trust:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def get_trust(self, request: api.GetTrustRequest, caller: Caller) -> api.GetTrustResponse:
        serving = self._serving
        subject = serving.principals.optional(request, caller)
        path = serving.names.canonical(path_of(request.name, "name"))
        await serving.state.at_least(request.min_revision, caller.deadline)
        with _audited(serving, caller, subject, request.name):
            live, failure = await self._read_source(path, subject, caller)
            # After a wait for the source, the policy counts as it stands now.
            lens = self._lens(path, subject)
            return await serving.writer.read(partial(self._trust, path, lens, self._terrain(), live, failure))

    async def set_frequency(
        self, request: api.SetFrequencyRequest, caller: Caller
    ) -> api.SetFrequencyResponse:
        serving, seconds = self._serving, _seconds_of(request)
        authority = await serving.writer.authority(request, caller)
        authority.require(path := serving.names.canonical(path_of(request.name, "name")))
        is_mounted(path, serving.names)
        name, reply = format_name(path), api.SetFrequencyResponse()

        def work(transaction: Transaction) -> None:
            if seconds != trust.frequencies_of(transaction, [id_of(name)]).get(id_of(name)):
                trust.put_frequency(transaction, name, seconds)
                transaction.remark("frequency", [json.dumps({"name": name, "seconds": seconds})])
            elif seconds is None:
                reply.warnings.append(f"no frequency was set on {name} itself")

        reply.revision = await serving.writer.write(request, authority, "set_frequency", name, work)
        return reply

    async def get_health(self, request: api.GetHealthRequest, caller: Caller) -> api.GetHealthResponse:
        serving = self._serving
        subject = serving.principals.optional(request, caller)
        if not 0 <= request.max_examples <= MOST_EXAMPLES:
            raise InvalidArgument(f"max_examples must be from 0 to {MOST_EXAMPLES}")
        path = serving.names.canonical(path) if (path := parse_name(request.name)) else ()
        await serving.state.at_least(request.min_revision, caller.deadline)
        examples = request.max_examples or DEFAULT_EXAMPLES
        query = partial(ask_health, format_name(path), examples, self._terrain(), subject)
        if not path:
            return await serving.queries.run("health", query, serving.state.picture.position.revision)
        with _audited(serving, caller, subject, request.name):
            revision = self._lens(path, subject).picture.position.revision
            reply = await serving.queries.run("health", query, revision)
            if not reply.assets:
                # Or a misspelled name would pass for a healthy one.
                live, failure = await self._read_source(path, subject, caller)
                await serving.writer.read(
                    partial(self._admit, path, self._lens(path, subject), live, failure)
                )
            return reply

    def _terrain(self) -> Terrain:
        mounts = {mount.name: Watch.of(mount.selection, mount.settings) for mount in self._serving.mounts}
        return Terrain(self._serving.health, mounts)

    def _lens(self, path: Path, subject: Subject | None) -> Lens:
        lens = Lens(self._serving.state.picture, subject)
        if not lens.lists(path):
            raise Hidden
        self._serving.state.require_tags(lens.picture, path)
        return lens

    async def _read_source(
        self, path: Path, subject: Subject | None, caller: Caller
    ) -> tuple[Live | None, Unavailable | None]:
        """Neither, for a name under no mount."""
        serving = self._serving
        self._lens(path, subject)
        if not (mount := serving.mounts.holding(path)):
            if serving.mounts.find(path[0]):
                raise NotFound  # A case-sensitive mount, misspelled.
            return None, None
        try:
            answer = await mount.asset(path, caller.deadline)
        except Unavailable as error:
            # Whether the name is a link to something hidden cannot be told now.
            if subject and mount.has_links:
                raise
            return None, error
        if subject:
            await learn_links(serving.state, mount, [path], caller.deadline)
        looked = answer.fetch_time if answer.stale else time.time()
        return Live(Asset.FromString(answer.value), looked), Unavailable(
            _SOURCE_DOWN
        ) if answer.stale else None

    def _admit(
        self, path: Path, lens: Lens, live: Live | None, failure: Unavailable | None, view: View
    ) -> None:
        number, asset = id_of(format_name(path)), live.asset if live else None
        if not asset and not failure:
            return read_unmounted(view, Asset(), path, lens)
        if failure and not (asset := asset or read_assets(view, [number]).get(number)):
            raise failure
        assert asset
        if not lens.shows(path, asset.kind):
            raise Hidden
        return None

    def _trust(
        self,
        path: Path,
        lens: Lens,
        terrain: Terrain,
        live: Live | None,
        failure: Unavailable | None,
        view: View,
    ) -> api.GetTrustResponse:
        self._admit(path, lens, live, failure, view)
        name, now, settings = format_name(path), time.time(), terrain.settings
        reply = api.GetTrustResponse(name=name, warnings=[_SOURCE_DOWN] if failure else [])
        if not lens.describes(path):
            # A container that shows only by its name.
            reply.freshness.state = reply.quality.state = reply.entry.state = reply.review.state = UNKNOWN
            reply.freshness.reason = NO_WRITE
            return reply
        number, reader = id_of(name), Dossiers(view, terrain, lens, now)
        dossiers, jobs = reader.of({number: name}, live), replies.job_names(self._serving.names, lens)
        row = inventory.listed(view, [number]).get(number)
        witness, confirmed = (row.witness, reader.confirmed([row], dossiers)[number]) if row else ("", 0.0)
        if live and not (witness == CRAWL and confirmed):
            witness, confirmed = "source", live.looked
        changed = census.last_changed(view, number) if row and row.kind not in CONTAINERS else 0.0
        review = last_reviews(view, [number]).get(number, Review())
        reply.freshness.CopyFrom(replies.freshness_of(dossiers[number], jobs, now))
        reply.quality.CopyFrom(replies.quality_of(dossiers[number], jobs))
        reply.entry.CopyFrom(replies.entry_of(witness, confirmed, changed, settings.entry_age, now))
        reply.review.CopyFrom(replies.review_of(review, settings.review_age, now))
        return reply


@contextmanager
def _audited(serving: Serving, caller: Caller, subject: Subject | None, name: str) -> Iterator[None]:
    """All that is absent or hidden gets one wording."""
    try:
        with serving.recorder.describing(caller, subject, name, serving.state.picture.position.revision):
            yield
    except NotFound:
        raise NotFound(f"{name} was not found") from None


def _seconds_of(request: api.SetFrequencyRequest) -> float | None:
    if not request.HasField("frequency"):
        return 0.0 if request.is_static else None
    if request.is_static:
        raise InvalidArgument("give either a frequency or is_static")
    if not 1 <= (seconds := request.frequency.seconds + request.frequency.nanos / 1e9) <= LONGEST_FREQUENCY:
        raise InvalidArgument("frequency: must be from a second to ten years")
    return seconds
