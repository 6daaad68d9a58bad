"""A gateway with a SQLite source, called over HTTP in JSON."""

import sqlite3
from contextlib import closing

import pytest

from tests.servers.processes import eventually

STORES = ["sqlite", pytest.param("postgresql", marks=pytest.mark.real)]


class Deploys:
    def __init__(self, gateway):
        self.gateway = gateway

    @classmethod
    def start(cls, serve, request, folder, policy, schema):
        """`shop` is crawled, and `quiet` is the same database uncrawled. `request.param` names the store."""
        with closing(sqlite3.connect(folder / "shop.db")) as connection:
            connection.executescript(schema)
        mount = {"adapter": "sql", "url": f"sqlite:///{folder / 'shop.db'}"}
        settings = {}
        if getattr(request, "param", "") == "postgresql":
            settings["store"] = request.getfixturevalue("postgres").create_database()
        mounts = {"shop": mount | {"crawl": "on"}, "quiet": mount}
        return cls(serve(mounts, policy, folder=folder, settings=settings))

    def attempt(self, method, who=None, **body):
        """`who` is a user, in the group of the same name."""
        principal = {"principal": {"user": who, "groups": [who]}} if who else {}
        return self.gateway.post(method, body | principal)

    def call(self, method, who=None, **body):
        status, reply = self.attempt(method, who, **body)
        assert status == 200, reply
        return reply

    def refusal(self, method, who=None, **body):
        status, reply = self.attempt(method, who, **body)
        assert status != 200, reply
        return reply["code"], reply["message"]

    def register(self, *assets, **body):
        return self.call("RegistrationService/RegisterAssets", assets=assets, **body)

    def refused(self, *assets, **body):
        return self.refusal("RegistrationService/RegisterAssets", assets=assets, **body)

    def asset(self, name, **body):
        """None if it is not found."""
        status, reply = self.attempt("CatalogService/GetAsset", name=name, **body)
        assert status in (200, 404), reply
        return reply.get("asset")

    def columns(self, name, **body):
        return [column["name"] for column in self.asset(name, **body).get("columns", ())]

    def children(self, name, **body):
        reply = self.call("CatalogService/ListChildren", name=name, **body)
        return {child["name"]: child["kind"] for child in reply.get("children", ())}

    def affected(self, name, **body):
        reply = self.call("LineageService/GetImpact", name=name, **body)
        return {one["name"]: one for one in reply.get("affected", ())}

    def versions(self, name, **body):
        return self.call("HistoryService/ListVersions", name=name, **body).get("versions", [])

    def wait_for_versions(self, name, count):
        def listed():
            return self.attempt("HistoryService/ListVersions", name=name)[1].get("versions", [])

        eventually(lambda: len(listed()) == count)

    def alter(self, statements):
        with closing(sqlite3.connect(self.gateway.folder / "shop.db")) as connection:
            connection.executescript(statements)
        self.call("CrawlService/StartCrawl", mount="shop")


def asset(name, kind="service", reads=(), writes=(), **fields):
    """A registration. A dependency may be a bare name."""
    reads, writes = (
        [{"name": one} if isinstance(one, str) else one for one in some] for some in (reads, writes)
    )
    if not (kind in ("dashboard", "alert") and reads):
        fields = {"declaredOwner": "group:apps"} | fields
    return {"asset": {"name": name, "kind": kind, **fields}, "reads": reads, "writes": writes}


def columns(*names, **types):
    return [{"name": name, "type": text} for name, text in (dict.fromkeys(names, "string") | types).items()]
