"""`crawl`."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.exits import Exit
from metagate.cli.options import AsJson
from metagate.model.errors import DeadlineExceeded, NotFound, Unavailable
from metagate.v1.crawl_pb2 import Crawl, ListCrawlsResponse

if TYPE_CHECKING:
    from rich.progress import Progress

    from metagate.client import Client

_POLL_SECONDS = 0.1
# Enough to index a few million assets.
_INDEXING_SECONDS = 1800.0


@asks_server
def crawl(
    server: Server,
    mount: Annotated[str, typer.Argument(help="The mount. Without one, all that are crawled.")] = "",
    accept_losses: Annotated[
        bool, typer.Option("--accept-losses", help="Believe a source that has lost most of its assets.")
    ] = False,
    status: Annotated[bool, typer.Option("--status", help="Only show the last crawls.")] = False,
    as_json: AsJson = False,
) -> None:
    """Crawl now, and return once what was found is searchable."""
    with server.connect() as client:
        if status:
            crawls = _only(mount, client.list_crawls())
        else:
            with output.progress() as progress:
                crawls = _follow(client, client.start_crawl(mount, accept_losses=accept_losses), progress)
                progress.add_task("indexing", total=None)
                _await_index(client, max((one.revision for one in crawls), default=0))
    if as_json:
        output.print_json(MessageToDict(ListCrawlsResponse(crawls=crawls)))
    elif crawls:
        output.print_table(
            ["MOUNT", "STATE", "READ", "CHANGED", "DROPPED", "LAST SUCCESS"],
            [
                (
                    one.mount,
                    one.state,
                    *(f"{count:,}" for count in (one.read, one.changed, one.dropped)),
                    output.format_time(one.last_success_time),
                )
                for one in crawls
            ],
        )
    else:
        output.note("no mount is crawled")
    for one in crawls:
        for problem in one.problems:
            output.warn(f"{one.mount}: {problem.removeprefix(f'{one.mount}: ')}")
    if any(one.state in ("partial", "failed") for one in crawls):
        raise typer.Exit(Exit.UNAVAILABLE)


def _only(mount: str, crawls: list[Crawl]) -> list[Crawl]:
    if not mount:
        return crawls
    if named := [one for one in crawls if one.mount.lower() == mount.lower()]:
        return named
    others = ", ".join(one.mount for one in crawls) or "none"
    raise NotFound(f'no mount named "{mount}" is crawled; those that are: {others}')


def _follow(client: "Client", started: Sequence[Crawl], progress: "Progress") -> list[Crawl]:
    waiting = {one.mount: (one.requested, progress.add_task(output.visible(one.mount))) for one in started}
    ended = []
    while waiting:
        time.sleep(_POLL_SECONDS)
        current = {one.mount: one for one in client.list_crawls()}
        for mount, (request, bar) in list(waiting.items()):
            if (one := current.get(mount)) is None:
                raise Unavailable(f'mount "{mount}" is no longer crawled')
            # If another crawl has begun at once, its outcome stands for both.
            if one.finished >= request and one.state not in ("waiting", "running"):
                progress.update(bar, completed=one.read, total=one.read)
                ended.append(one)
                del waiting[mount]
            elif one.state == "running":
                progress.update(bar, completed=one.read, total=max(one.expected, one.read + 1))
    return sorted(ended, key=lambda one: one.mount)


def _await_index(client: "Client", revision: int) -> None:
    ends = time.monotonic() + _INDEXING_SECONDS
    while revision:
        try:
            next(client.search(page_size=1, min_revision=revision).pages())
            return
        except (Unavailable, DeadlineExceeded) as error:
            # This raises if it is the server that is away, and not only its index that is behind.
            client.list_crawls()
            if time.monotonic() > ends:
                raise Unavailable(f"the crawl has ended, but is not searchable yet: {error}") from None
