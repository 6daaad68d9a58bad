"""Asking for a crawl, and following it."""

from metagate.catalog.caller import Caller
from metagate.catalog.crawls.progress import RUNNING, WAITING, Progress
from metagate.catalog.serving import Serving
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, NotFound
from metagate.model.names import fold
from metagate.store import crawls
from metagate.store.crawls import Standing
from metagate.store.transaction import Transaction
from metagate.v1 import crawl_pb2 as api


class Crawls:
    """Both calls only use the store, since the crawl itself may run on another replica."""

    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def start(self, request: api.StartCrawlRequest, caller: Caller) -> api.StartCrawlResponse:
        mounts = [self._named(request.mount)] if request.mount else self._crawled()
        reply, writer = api.StartCrawlResponse(), self._serving.writer

        def ask(transaction: Transaction) -> None:
            for mount in mounts:
                standing = crawls.standing_of(transaction, fold(mount))
                number = standing.requested + 1
                accepting = number if request.accept_losses else standing.accepting
                crawls.put_standing(
                    transaction, new := standing._replace(requested=number, accepting=accepting)
                )
                reply.crawls.append(_crawl(mount, new))
            # The audit says who overruled a doubt.
            transaction.logged = request.accept_losses

        if mounts:
            authority = await writer.authority(request, caller)
            await writer.write(request, authority, "accept_losses", mounts[0] if request.mount else "", ask)
        return reply

    async def list_crawls(self, request: api.ListCrawlsRequest, caller: Caller) -> api.ListCrawlsResponse:
        stored = await self._serving.writer.read(crawls.standings)
        found = [_crawl(mount, stored.get(fold(mount)) or Standing(mount)) for mount in self._crawled()]
        return api.ListCrawlsResponse(crawls=found)

    def _crawled(self) -> list[str]:
        return [mount.name for mount in self._serving.mounts if mount.settings.crawl]

    def _named(self, name: str) -> str:
        limits.require_within("characters in a name", len(name), limits.NAME_LENGTH)
        if not (mount := self._serving.mounts.find(name)):
            crawled = ", ".join(self._crawled()) or "none"
            raise NotFound(f"there is no mount {name!r}; those that are crawled: {crawled}")
        if not mount.settings.crawl:
            raise FailedPrecondition(f'mount "{mount.name}" is not crawled, since it has "crawl: off"')
        return mount.name


def _crawl(mount: str, standing: Standing) -> api.Crawl:
    progress = Progress.parse(standing.progress)
    if standing.requested > standing.finished and not (
        progress.state == RUNNING and progress.answering > standing.finished
    ):
        progress = Progress(WAITING)
    crawl = api.Crawl(
        mount=mount,
        state=progress.state,
        requested=standing.requested,
        finished=standing.finished,
        read=progress.read,
        expected=progress.expected and max(progress.expected, progress.read),
        changed=progress.changed,
        dropped=progress.dropped,
        problems=progress.problems,
        revision=standing.revision,
    )
    for stamp, time in (
        (crawl.start_time, progress.start_time),
        (crawl.last_success_time, standing.last_success),
    ):
        if time:
            stamp.FromMicroseconds(int(time * 1e6))
    return crawl
