"""`metagate search`, and the client's method behind it."""

import pytest

from metagate.client import Client
from tests.catalog.search.shelf import allow, asset, govern, register

pytestmark = pytest.mark.real

ORDERS = "shop.sales.orders"


@pytest.fixture(scope="module")
def server(serve_for_module):
    server = serve_for_module(policy={"rules": [allow("ann", "shop.sales")]})
    logs = [asset(f"shop.logs.day{number}", "line") for number in range(250)]
    register(server, asset(ORDERS, "id", "user_email"), asset("shop.hr.[bold]staff", "userEmail"), *logs)
    govern(server, "Annotate", name=ORDERS, owner="group:revenue", sla="hourly", certification="certified")
    return server


@pytest.fixture
def run(server, metagate):
    return lambda *arguments: metagate(*arguments, "--address", server.address)


def test_hits_are_a_table_with_facets_on_request(run):
    assert run("search", "user", "email", "--facets").lines == [
        "NAME KIND OWNER SLA CERTIFICATION MATCHING COLUMNS",
        "shop.sales.orders table group:revenue hourly certified user_email",
        "shop.hr.[bold]staff table group:zz userEmail",
        "",
        "mount shop (2)",
        "kind table (2)",
        "owner group:revenue (1), group:zz (1)",
    ]


@pytest.mark.parametrize("option", [("--user", "ann"), ("--owner", "group:revenue"), ("--owner", "revenue")])
def test_options_narrow_the_hits(run, option):
    assert [hit["name"] for hit in run("search", "email", *option, "--json").json["hits"]] == [ORDERS]


def test_no_hit_is_said_and_is_no_error(run):
    outcome = run("search", "zeppelin")
    assert (outcome.code, outcome.out, outcome.err.strip()) == (0, "", "0 hits")


def test_a_cut_list_says_how_many_there_are(run):
    assert run("search", "logs").err.strip() == "20 of at least 100 hits; --limit shows more"


def test_a_limit_past_one_page_counts_all_that_it_shows(run):
    reply = run("search", "logs", "--limit", 1000, "--json").json
    assert len({hit["name"] for hit in reply["hits"]}) == reply["total"] == 250
    assert not reply.get("approximate")


def test_a_command_sees_the_edit_of_the_one_before(run):
    for tag in ("amber", "cobalt", "jade"):
        assert run("tag", "add", ORDERS, tag).code == 0
        assert [hit["name"] for hit in run("search", tag, "--json").json["hits"]] == [ORDERS]


def test_a_client_sees_its_own_edit(server):
    with Client(server.address) as client:
        for word in ("walrus", "heron", "lynx"):
            client.annotate(ORDERS, description=word)
            assert [hit.name for hit in client.search(word)] == [ORDERS]


def test_a_client_goes_through_every_page(server):
    with Client(server.address) as client:
        assert (
            len({hit.name for hit in client.search("logs", mounts="shop", page_size=90, latest=True)}) == 250
        )
