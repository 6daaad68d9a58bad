"""A small inventory with one of everything, for the tests that it survives a backup or an upgrade."""

from tests.servers.lineage_events import affected, by_column, dataset, drained, event, push, source, step
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table
from tests.servers.stores import call

EVENTS, MART, BOARD = "web.app.events", "web.app.mart", "boards.visits"
POLICY = {
    "propagate": ["pii"],
    "rules": [
        {"id": "all", "effect": "allow", "actions": ["select"], "resource": "web", "principals": ["*"]},
        {
            "id": "hide",
            "effect": "mask",
            "resource": "web",
            "tag": "pii",
            "mask": "hash",
            "principals": ["*"],
        },
    ],
}
KIND = {"name": "ml_feature", "attributes": [{"name": "window", "required": True}]}
_ASSETS = [
    {"asset": {"name": BOARD, "kind": "dashboard"}, "reads": [{"name": MART, "columns": ["who"]}]},
    {
        "asset": {
            "name": "features.visits",
            "kind": "ml_feature",
            "declaredOwner": "group:web",
            "attributes": {"window": "7d"},
        }
    },
    {
        "asset": {
            "name": EVENTS,
            "kind": "table",
            "declaredOwner": "group:web",
            "columns": [{"name": "visitor", "type": "string", "tags": ["pii.visitor"]}],
        }
    },
]


def web_source(folder):
    return Script(folder / "web.json", {"app.events": table("id", "visitor"), "app.mart": table("who")})


def crawl(server):
    [asked] = call(server, "CrawlService/StartCrawl", {"mount": "web"})["crawls"]
    eventually(
        lambda: any(
            (one["mount"], one.get("finished")) == ("web", asked["requested"])
            for one in call(server, "CrawlService/ListCrawls")["crawls"]
        )
    )


def copying(job, origin, target):
    field = source(origin, "visitor", step(), namespace="metagate")
    output = dataset(target, "metagate", columnLineage=by_column(who=[field]))
    return event(job, [dataset(origin, "metagate")], [output])


def fill_inventory(server, web):
    """The server has `POLICY`, and crawls `web_source` as `web`."""
    crawl(server)
    web.assets["app.events"] = table("id", "visitor", "country", location="s3://web/events")
    web.behave("up")
    crawl(server)
    call(server, "RegistrationService/PutKind", {"kind": KIND})
    call(server, "RegistrationService/RegisterAssets", {"deploy": "site", "assets": _ASSETS})
    push(server, copying("load", EVENTS, MART))
    push(server, event("poison", ["a"]) | {"inputs": [{"namespace": "metagate", "name": "a..b"}]})
    drained(server)
    eventually(lambda: _masked(server))


def check_inventory(server):
    """It needs no source."""
    assert affected(server, EVENTS, "visitor") == {"jobs.etl.load": [], MART: ["who"], BOARD: []}
    versions = call(server, "HistoryService/ListVersions", {"name": EVENTS})["versions"]
    assert [one["number"] for one in versions] == [2, 1]
    assert versions[0]["changes"] == [{"kind": "added", "column": "country", "after": "string"}]
    feature = call(server, "CatalogService/GetAsset", {"name": "features.visits"})["asset"]
    assert (feature["kind"], feature["attributes"]) == ("ml_feature", {"window": "7d"})
    assert KIND["name"] in {one["name"] for one in call(server, "RegistrationService/ListKinds")["kinds"]}
    [letter] = call(server, "IngestionService/ListDeadLetters")["deadLetters"]
    assert "a..b" in letter["reason"]
    assert _masked(server)
    eventually(lambda: found(server, "country") == [EVENTS])


def found(server, query):
    return [hit["name"] for hit in server.post("CatalogService/Search", {"query": query})[1].get("hits", [])]


def _masked(server):
    question = {"principal": {"user": "ada"}, "action": "select", "resource": MART, "columns": ["who"]}
    return bool(call(server, "PolicyService/Decide", question)["decision"].get("masks"))
