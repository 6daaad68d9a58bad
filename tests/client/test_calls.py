"""Every method of both clients, against the real server."""

import pytest

from metagate.client import InvalidArgument, NotFound, error_for, make_principal
from metagate.v1.policy_pb2 import DecideRequest
from tests.client.shop import CUSTOMERS, POLICY, shop_mount

ANALYST = make_principal("user-1", groups=["analysts"], attributes={"region": "EU"})


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    return serve_for_module({"shop": shop_mount(tmp_path_factory)}, POLICY)


@pytest.fixture
def client(connect, gateway):
    return connect(gateway.address)


def test_a_listing_covers_every_page_for_its_principal(client):
    listing = client.list_children("shop.main", page_size=1)
    assert [child.name for child in listing] == [CUSTOMERS, "shop.main.orders", "shop.main.salaries"]
    assert len(list(listing.pages())) == 3
    assert [child.name for child in client.list_children("shop.main", principal=ANALYST)] == [CUSTOMERS]


def test_an_asset_comes_with_its_origin_or_is_not_found(client):
    reply = client.get_asset(CUSTOMERS)
    assert [column.name for column in reply.asset.columns] == ["id", "email", "card", "region"]
    assert reply.origin.HasField("fetch_time")
    with pytest.raises(NotFound):
        client.get_asset("shop.main.salaries", principal=ANALYST)


def test_partitions_of_a_missing_table_fail_when_iterated(client):
    listing = client.list_partitions("shop.main.missing")
    with pytest.raises(NotFound):
        list(listing)


def test_resolve_answers_each_name(client):
    found, missing = client.resolve(ANALYST, [CUSTOMERS, "shop.main.missing"], dialect="duckdb")
    assert [column.name for column in found.asset.columns] == ["id", "email", "region"]
    assert "'EU'" in found.decision.row_filter
    assert isinstance(error_for(missing.error.code, missing.error.message), NotFound)


def test_mounts_are_checked_and_the_cache_is_dropped(client):
    assert [(mount.name, mount.health) for mount in client.list_mounts(check=True)] == [("shop", "healthy")]
    client.get_asset(CUSTOMERS)
    assert client.invalidate("shop").dropped > 0


def test_decide_and_explain_agree(client):
    question = {"columns": ["email"], "column_types": {"email": "string"}, "dialect": "spark"}
    decision = client.decide(ANALYST, "select", CUSTOMERS, **question)
    assert decision.allowed
    assert "SHA2(" in decision.masks[0].sql.upper()
    assert client.explain(ANALYST, "select", CUSTOMERS, **question).decision == decision
    with pytest.raises(InvalidArgument, match="selct"):
        client.decide(ANALYST, "selct", CUSTOMERS)


def test_one_name_is_not_split_into_letters(client):
    assert client.decide(ANALYST, "select", CUSTOMERS, columns="card").denied_columns == ["card"]
    assert len(client.resolve(ANALYST, CUSTOMERS)) == 1


@pytest.mark.parametrize("method", ["decide_batch", "decide_stream"])
def test_many_decisions_come_in_order_and_a_bad_one_carries_its_error(client, method):
    actions = ["select", "selct", "drop"] * 20
    requests = (DecideRequest(principal=ANALYST, action=action, resource=CUSTOMERS) for action in actions)
    outcomes = [(decision.allowed, decision.error.code) for decision in getattr(client, method)(requests)]
    assert outcomes == [(True, ""), (False, "invalid_argument"), (False, "")] * 20
