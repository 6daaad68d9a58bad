"""What a search finds, in which order, and for whom."""

import pytest

from tests.catalog.search.shelf import allow, asset, facets, found, govern, hide, names, register, search
from tests.servers.processes import eventually
from tests.servers.stores import call

POLICY = {
    "classifiers": [{"tag": "pii.phone", "columns": ["*phone*"]}],
    "tags": [{"resource": "shop.hr", "tags": ["restricted"]}],
    "owners": [{"resource": "shop.sales", "owner": "group:revenue"}],
    "rules": [
        allow("ann", "shop.sales"),
        allow("bob", "shop.hr"),
        allow("bob", "ml"),
        hide("bob", "shop.hr", columns=["salary", "home_phone"]),
        hide("bob", "ml", columns=["salary"]),
        allow("cy", "shop.hr.staff", columns=["badge"]),
        allow("dee", "rank"),
    ],
}


@pytest.fixture(scope="module")
def server(serve_for_module):
    server = serve_for_module(policy=POLICY)
    attributes = [{"name": "entity", "type": "string"}, {"name": "window", "type": "string"}]
    call(server, "RegistrationService/PutKind", {"kind": {"name": "ml_feature", "attributes": attributes}})
    salary = {"name": "salary", "comment": "Gross wages"}
    register(
        server,
        asset("shop.sales.orders", "id", "user_email", comment="Every purchase that was paid"),
        asset("shop.sales.customers", "id", "userEmail", {"name": "home", "type": "struct<postcode string>"}),
        asset("shop.sales.order_lines", "id", {"name": "qty", "comment": "Pieces shipped"}, kind="view"),
        asset("shop.sales.folded", "useremail"),
        asset("shop.hr.staff", "badge", salary, "home_phone", declaredOwner="people-ops"),
        asset("shop.hr.bands", "level", comment="Salary ranges"),
        asset("world.de.Bestellübersicht", "Straße"),
        asset("world.ru.Заказы", "почта"),
        asset("world.jp.顧客注文履歴", "id"),
        asset('world.odd."a:b (c) AND d*"', "id"),
        asset("ml.features.churn", kind="ml_feature", attributes={"entity": "subscriber", "window": "30d"}),
        asset("ml.features.pay", "salary", "x", kind="ml_feature", attributes={"entity": "median salary"}),
    )
    notes = {"description": "The ledger of record", "sla": "hourly", "domain": "commerce"}
    govern(server, "Annotate", name="shop.sales.orders", certification="certified", **notes)
    govern(server, "Annotate", name="shop.sales.customers", column="id", description="Loyalty number")
    govern(server, "SetTags", name="shop.sales.orders", column="user_email", add=["pii.email"])
    return server


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("customers", "shop.sales.customers"),
        ("qty", "shop.sales.order_lines"),
        ("postcode", "shop.sales.customers"),
        ("purchase", "shop.sales.orders"),
        ("pieces shipped", "shop.sales.order_lines"),
        ("ledger", "shop.sales.orders"),
        ("loyalty", "shop.sales.customers"),
        ("pii.email", "shop.sales.orders"),
        ("pii.phone", "shop.hr.staff"),
        ("people-ops", "shop.hr.staff"),
        ("revenue lines", "shop.sales.order_lines"),
        ("custo", "shop.sales.customers"),
        ("cusotmers", "shop.sales.customers"),
        ("kustomerz", "shop.sales.customers"),
        ("BESTELLUBERSICHT", "world.de.Bestellübersicht"),
        ("strasse", "world.de.Bestellübersicht"),
        ("заказ", "world.ru.Заказы"),
        ("почат", "world.ru.Заказы"),
        ("注文", "world.jp.顧客注文履歴"),
        ("subscriber", "ml.features.churn"),
        ("ml_feature window 30d", "ml.features.churn"),
        ("a:b (c) AND d*", 'world.odd."a:b (c) AND d*"'),
    ],
)
def test_an_asset_is_found_by_what_is_said_of_it(server, query, wanted):
    assert found(server, query) == [wanted]


@pytest.mark.parametrize(
    "query", ["user email", "userEmail", "USER-EMAIL", "useremail", "userem", "useremial", "user em"]
)
def test_words_find_an_identifier_however_it_is_joined(server, query):
    hits = search(server, query)["hits"]
    assert {hit["name"]: hit["columns"] for hit in hits} == {
        "shop.sales.orders": ["user_email"],
        "shop.sales.customers": ["userEmail"],
        "shop.sales.folded": ["useremail"],
    }


@pytest.mark.parametrize("query", ["*", '"', "(", "\\", "\x00", "name:orders", "orders OR staff", "[a TO z]"])
def test_the_syntax_of_query_languages_means_nothing(server, query):
    assert found(server, query) == []


def test_punctuation_around_a_word_does_not_exclude_it(server):
    assert found(server, "-staff~") == ["shop.hr.staff"]


def test_a_hit_carries_its_owner_sla_and_tags(server):
    assert search(server, "ledger")["hits"] == [
        {
            "name": "shop.sales.orders",
            "kind": "table",
            "description": "The ledger of record",
            "owner": "group:revenue",
            "domain": "commerce",
            "sla": "hourly",
            "certification": "certified",
            "tags": ["pii.email"],
        }
    ]


def test_facets_count_the_hits(server):
    reply = search(server, "sales")
    assert (reply["total"], reply.get("approximate", False)) == (4, False)
    assert facets(reply) == {
        ("mount", "shop"): 4,
        ("kind", "table"): 3,
        ("kind", "view"): 1,
        ("owner", "group:revenue"): 4,
        ("domain", "commerce"): 1,
        ("tag", "pii.email"): 1,
    }


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({"mounts": ["ML"]}, {"churn", "pay"}),
        ({"kinds": ["view", "ml_feature"]}, {"order_lines", "churn", "pay"}),
        ({"owners": ["people-ops"]}, {"staff"}),
        ({"domains": ["commerce"]}, {"orders"}),
        ({"tags": ["pii"]}, {"orders", "staff"}),
        ({"tags": ["restricted"]}, {"staff", "bands"}),
        ({"tags": ["pii"], "owners": ["group:revenue"]}, {"orders"}),
        ({"mounts": ["nowhere"]}, set()),
    ],
)
def test_filters_narrow_the_hits(server, filters, wanted):
    assert {name.rpartition(".")[2] for name in found(server, **filters)} == wanted


def test_a_name_ranks_above_a_column_and_that_above_a_description(server):
    register(
        server,
        asset("rank.match.a", "id", comment="One row for each parcel"),
        asset("rank.match.b", "parcel"),
        asset("rank.match.parcel_scans", "id"),
        asset("rank.match.parcel", "id"),
        asset("rank.match.parsel", "id"),
    )
    govern(server, "Annotate", name="rank.match.a", certification="certified")
    order = ["parcel", "parcel_scans", "b", "a"]
    assert found(server, "parcel") == [f"rank.match.{name}" for name in order]
    assert found(server, "rank.match.b")[0] == "rank.match.b"
    register(server, remove=["rank.match.parcel"])
    assert found(server, "parcel") == [f"rank.match.{name}" for name in [*order[1:], "parsel"]]


def test_certification_orders_equal_matches(server):
    register(server, *(asset(f"rank.{schema}.invoices", "id") for schema in "abc"))
    first, second, third = found(server, "invoices")
    govern(server, "Annotate", name=first, certification="deprecated")
    govern(server, "Annotate", name=third, certification="certified")
    assert found(server, "invoices") == [third, second, first]


@pytest.mark.real
def test_allowed_reads_lift_an_asset_and_refused_ones_do_not(server):
    register(server, *(asset(f"rank.{schema}.refunds", "id") for schema in "abc"))
    first, second, third = found(server, "refunds")
    requests = [
        {"principal": {"user": user}, "action": "select", "resource": name}
        for user, name in [("dee", third)] * 5 + [("stranger", second)] * 50
    ]
    call(server, "PolicyService/DecideBatch", {"requests": requests})
    eventually(lambda: found(server, "refunds") == [third, first, second], 60)


def test_a_principal_finds_and_counts_only_what_it_may_describe(server):
    reply = search(server, "", "ann")
    assert {name.rpartition(".")[0] for name in names(reply)} == {"shop.sales"}
    assert (reply["total"], facets(reply)) == (4, facets(search(server, "sales")))
    assert search(server, "shop.hr.staff", "ann") == search(server, "shop.hr.nothing", "ann") == {}
    assert search(server, "", "stranger") == {}


@pytest.mark.parametrize("query", ["wages", "home phone", "pii", "badge salary", "badge salray", "median"])
def test_a_hidden_column_makes_no_hit(server, query):
    assert found(server, query)
    assert search(server, query, "bob") == {}


def test_a_hidden_column_shows_in_no_tag_facet_or_filter(server):
    assert found(server, "salary", "bob") == ["shop.hr.bands"]
    reply = search(server, "staff", "bob")
    assert reply["hits"][0]["tags"] == ["restricted"]
    assert ("tag", "pii.phone") not in facets(reply)
    assert found(server, "", "bob", tags=["pii"]) == []


def test_an_allow_on_one_column_finds_by_that_column_alone(server):
    assert (found(server, "badge", "cy"), found(server, "salary", "cy")) == (["shop.hr.staff"], [])


def test_a_new_rule_holds_at_once_without_waiting_for_the_index(server):
    def sees():
        return names(call(server, "CatalogService/Search", {"query": "staff", "principal": {"user": "eve"}}))

    assert found(server, "staff", "eve") == []
    govern(server, "PutRules", rules=[allow("eve", "shop")])
    assert sees() == ["shop.hr.staff"]
    govern(server, "PutRules", rules=[hide("eve", "shop", tag="restricted")])
    assert sees() == []


def test_edits_and_removals_show_at_their_revision(server):
    def at(revision, query):
        return names(call(server, "CatalogService/Search", {"query": query, "minRevision": revision}))

    name = "edits.a.tickets"
    assert at(register(server, asset(name, "seat")), "seat") == [name]
    assert at(register(server, asset(name, "berth")), "seat") == []
    assert at(govern(server, "SetTags", name="edits.a", add=["gold"]), "gold") == [name]
    assert at(govern(server, "SetTags", name="edits.a", remove=["gold"]), "gold") == []
    assert at(govern(server, "Annotate", name="edits", owner="group:ferries"), "ferries") == [name]
    assert at(govern(server, "Annotate", name="edits", domain="travel"), "travel") == [name]
    assert at(register(server, remove=[name]), "tickets") == []


def test_pages_follow_one_another(server):
    whole, pages, token = found(server, "shop"), [], ""
    while True:
        reply = search(server, "shop", pageSize=4, pageToken=token)
        pages.append(names(reply))
        if not (token := reply.get("nextPageToken")):
            break
    assert pages == [whole[:4], whole[4:]]


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"query": "a " * 65}, "words in a query"),
        ({"query": "a" * 100_000}, "characters in a query"),
        ({"tags": ["t"] * 101}, "tags to filter by"),
        ({"pageSize": -1}, "page_size"),
        ({"pageToken": "nonsense"}, "page_token"),
    ],
)
def test_a_bad_request_is_told_why(server, request_, cause):
    status, reply = server.post("CatalogService/Search", request_)
    assert (status, cause in reply["message"]) == (400, True), reply


def test_a_page_token_serves_only_its_own_query(server):
    token = search(server, "shop", pageSize=1)["nextPageToken"]
    assert server.post("CatalogService/Search", {"query": "sales", "pageToken": token})[0] == 400


@pytest.mark.real
def test_a_revision_that_never_comes_fails(server):
    status, reply = server.post("CatalogService/Search", {"minRevision": 1_000})
    assert (status, "revision 1000" in reply["message"]) == (503, True)
