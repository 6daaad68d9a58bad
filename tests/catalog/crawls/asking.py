"""What the tests of crawls ask a server."""

import re

from metagate.v1.catalog_pb2 import SearchRequest
from metagate.v1.crawl_pb2 import ListCrawlsRequest, StartCrawlRequest
from tests.servers.processes import eventually

FAST = {"crawl": "on", "crawl_rate": 10_000}
ENDED = ("complete", "partial", "failed")
PATIENCE = 60


def status(gateway, mount):
    return next(one for one in gateway.crawl.ListCrawls(ListCrawlsRequest()).crawls if one.mount == mount)


def status_once(gateway, mount, condition):
    return eventually(lambda: condition(one := status(gateway, mount)) and one, PATIENCE)


def ended(gateway, mount, request=0):
    return status_once(gateway, mount, lambda one: one.finished >= request and one.state in ENDED)


def start(gateway, mount, **options):
    return gateway.crawl.StartCrawl(StartCrawlRequest(mount=mount, **options)).crawls[0].requested


def crawl(gateway, mount, **options):
    return ended(gateway, mount, start(gateway, mount, **options))


def found(gateway, mount, after=None):
    """The names below the mount, but for containers. With `after`, all that this crawl left."""
    request = SearchRequest(mounts=[mount], page_size=100, min_revision=after.revision if after else 0)
    hits = gateway.catalog.Search(request).hits
    return {hit.name.partition(".")[2] for hit in hits if hit.kind not in ("catalog", "namespace")}


def finds(gateway, mount, names):
    eventually(lambda: found(gateway, mount) == set(names), PATIENCE)


def versions(gateway, name):
    """Oldest first: `made`, `changed` or `dropped`."""
    listed = gateway.post("HistoryService/ListVersions", {"name": name})[1].get("versions", ())
    return [
        "dropped" if one.get("dropped") else "changed" if one["number"] > 1 else "made"
        for one in reversed(listed)
    ]


def has_versions(gateway, name, *wanted):
    eventually(lambda: versions(gateway, name) == list(wanted), PATIENCE)


def ages(gateway):
    lines = re.findall(
        r'^metagate_crawl_age_seconds\{mount="(.*)"\} (.*)', gateway.request("/metrics")[1].decode(), re.M
    )
    return {mount: float(age) for mount, age in lines}
