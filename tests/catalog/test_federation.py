import pytest

from metagate.v1 import catalog_pb2 as api
from tests.servers.gateway import refusal
from tests.servers.scripted import Script, table

ASSETS = {
    "sales.orders": table(
        *("id", "email", "cost", "secret", "buyer", "day"),
        partition_keys=["day"],
        primary_key=["id"],
        partitions=[[f"2024-01-{day:02}"] for day in range(1, 26)],
        foreign_keys=[{"columns": ["buyer"], "target": "hr.people", "target_columns": ["id"]}],
        properties={"numRows": "5", "jdbc.password": "hunter2", "url": "jdbc:x://db?password=hunter2"},
        location="s3://key:hunter2@bucket/orders",
    ),
    "sales.recent": table("id", "secret", kind="view", view_sql="SELECT id, secret FROM orders"),
    "sales.odd": {"columns": [{"name": "blob", "type": "unknown", "native_type": "struct<email:strng>"}]},
    'sales."2024.01"': table("id"),
    "hr.people": table("id"),
    "big.opaque": {"format": "delta", "warnings": ["no such table: hr.people"]},
    "big.wide": table(*(f"email_{number}" for number in range(10_000))),
    **{f"many.t{number:04}": {} for number in range(2500)},
}
POLICY = """
classifiers: [{tag: pii.email, columns: "*email*"}]
tags: [{resource: lake.sales, tags: gold}]
owners: [{resource: lake.sales, owner: "group:sales"}]
rules:
  - {id: read, effect: allow, actions: select, resource: lake.sales,
     principals: [group:analysts, group:blind, group:vague]}
  - {id: big, effect: allow, actions: select, resource: lake.big, principals: group:wide}
  - {id: some, effect: allow, actions: select, resource: "lake.many.*7", principals: group:sevens}
  - {id: deep, effect: allow, actions: select, resource: lake.hr.people.below, principals: group:deep}
  - {id: eu, effect: allow, actions: select, resource: lake.sales.orders, principals: group:partners,
     where: "id > '1'"}
  - {id: look, effect: allow, actions: describe, resource: lake.sales, principals: group:lookers}
  - {id: only-cost, effect: allow, actions: select, resource: lake.sales.orders, columns: cost,
     principals: group:costly}
  - {id: no-cost, effect: deny, actions: select, columns: cost, principals: "*"}
  - {id: no-secret, effect: deny, actions: describe, columns: secret, principals: "*"}
  - {id: no-day, effect: deny, actions: describe, columns: day, principals: group:blind}
  - {id: vague-day, effect: mask, mask: redact, columns: day, principals: group:vague}
  - {id: pii, effect: mask, mask: hash, tag: pii, principals: "*"}
"""
ORDERS = "lake.sales.orders"


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    return Script(tmp_path_factory.mktemp("source") / "lake.json", ASSETS)


@pytest.fixture(scope="module")
def catalog(serve_for_module, script, scripted_environment):
    mounts = {"lake": script.mount(ttl="1h"), "exact": script.mount(case="sensitive")}
    return serve_for_module(mounts, POLICY, env=scripted_environment).catalog


def member(group):
    return group and {"user": "u", "groups": [group]}


def children(catalog, name, group=None, **options):
    names, token = [], ""
    while True:
        page = catalog.ListChildren(
            api.ListChildrenRequest(name=name, principal=member(group), page_token=token, **options)
        )
        names += [child.name for child in page.children]
        if not (token := page.next_page_token):
            return names


def get(catalog, name, group=None):
    return catalog.GetAsset(api.GetAssetRequest(name=name, principal=member(group))).asset


def resolve(catalog, group, *names):
    return catalog.Resolve(api.ResolveRequest(names=names, principal=member(group), dialect="duckdb")).results


def column_names(asset):
    return [column.name for column in asset.columns]


def test_the_root_lists_the_mounts_and_children_have_full_names(catalog):
    assert children(catalog, "") == ["exact", "lake"]
    assert children(catalog, "lake.sales") == [
        'lake.sales."2024.01"',
        "lake.sales.odd",
        ORDERS,
        "lake.sales.recent",
    ]
    assert get(catalog, 'lake.sales."2024.01"').name == 'lake.sales."2024.01"'
    assert (get(catalog, "lake").kind, get(catalog, "lake.sales").kind) == ("catalog", "namespace")


def test_names_follow_their_mounts_case_rule(catalog):
    assert get(catalog, "LAKE.Sales.ORDERS").name == ORDERS
    assert refusal(catalog.GetAsset, api.GetAssetRequest(name="exact.sales.ORDERS"))[0] == "not_found"


def test_pages_hold_every_visible_child_once(catalog):
    assert children(catalog, "lake.many") == [f"lake.many.t{number:04}" for number in range(2500)]
    assert children(catalog, "lake.many", "sevens", page_size=7) == [
        f"lake.many.t{n:04}" for n in range(7, 2500, 10)
    ]


def test_a_page_token_belongs_to_its_listing(catalog):
    token = catalog.ListChildren(api.ListChildrenRequest(name="lake.many")).next_page_token
    for bad in (token, "é!"):
        request = api.ListChildrenRequest(name="lake.sales", page_token=bad)
        assert refusal(catalog.ListChildren, request)[0] == "invalid_argument"


def test_an_allow_deep_down_reveals_its_ancestors_and_nothing_beside_them(catalog):
    assert [children(catalog, name, "partners") for name in ("", "lake", "lake.sales")] == [
        ["lake"],
        ["lake.sales"],
        [ORDERS],
    ]
    ancestor = get(catalog, "lake.sales", "partners")
    assert [field.name for field, _ in ancestor.ListFields()] == ["name", "kind"]
    mounts = catalog.ListMounts(api.ListMountsRequest(principal=member("partners"))).mounts
    assert [mount.name for mount in mounts] == ["lake"]


@pytest.mark.parametrize("group", ["analysts", "deep"])
@pytest.mark.parametrize("method", ["GetAsset", "ListChildren", "ListPartitions"])
def test_a_hidden_name_gets_the_same_error_as_an_absent_one(catalog, method, group):
    call, request = getattr(catalog, method), getattr(api, f"{method}Request")
    hidden = refusal(call, request(name="lake.hr.People", principal=member(group)))
    absent = refusal(call, request(name="lake.hr.Nobody"))
    assert hidden == ("not_found", absent[1].replace("Nobody", "People"))
    assert refusal(call, request(name="EXACT.X", principal=member(group)))[1] == "EXACT.X was not found"


def test_a_deny_on_describe_hides_a_column_and_a_deny_on_select_does_not(catalog):
    asset = get(catalog, ORDERS, "blind")
    assert column_names(asset) == ["id", "email", "cost", "buyer"]
    assert (asset.partition_keys, dict(asset.properties)) == ([], {})
    assert "secret" not in str(get(catalog, "lake.sales.recent", "analysts"))


def test_a_foreign_key_to_a_hidden_table_is_left_out(catalog):
    assert [key.target for key in get(catalog, ORDERS).foreign_keys] == ["lake.hr.people"]
    assert not get(catalog, ORDERS, "analysts").foreign_keys


def test_an_asset_carries_its_tags_and_owner_and_no_secrets(catalog):
    asset = get(catalog, ORDERS)
    assert (asset.tags, asset.owner, asset.columns[1].tags) == (["gold"], "group:sales", ["pii.email"])
    assert asset.properties["numRows"] == "5"
    assert "hunter2" not in str(asset)


def test_resolve_leaves_out_denied_columns_and_answers_each_name_on_its_own(catalog):
    orders, hidden, malformed = resolve(catalog, "partners", ORDERS, "lake.hr.people", "a..b")
    assert column_names(orders.asset) == ["id", "email", "buyer", "day"]
    assert (orders.decision.allowed, orders.decision.row_filter) == (True, "\"id\" > '1'")
    assert [(mask.column, mask.kind) for mask in orders.decision.masks] == [("email", "hash")]
    assert (hidden.error.code, hidden.HasField("asset"), hidden.decision.allowed) == (
        "not_found",
        False,
        False,
    )
    assert malformed.error.code == "invalid_argument"


@pytest.mark.parametrize("group", ["lookers", "costly"])
def test_resolve_does_not_allow_a_table_with_no_column_left(catalog, group):
    [result] = resolve(catalog, group, ORDERS)
    assert (result.decision.allowed, column_names(result.asset), result.error.code) == (False, [], "")


def test_resolve_nullifies_a_column_whose_unreadable_type_holds_an_email(catalog):
    [result] = resolve(catalog, "analysts", "lake.sales.odd")
    assert [(mask.column, mask.sql) for mask in result.decision.masks] == [("blob", "NULL")]


def test_resolve_does_not_allow_a_table_whose_columns_could_not_be_read(catalog):
    [result] = resolve(catalog, "wide", "lake.big.opaque")
    assert (result.decision.allowed, result.error.code) == (False, "failed_precondition")
    assert "Decide" in result.error.message


def test_a_sources_warning_reaches_the_administrator_alone(catalog):
    assert "hr.people" in get(catalog, "lake.big.opaque").warnings[0]
    seen = get(catalog, "lake.big.opaque", "wide"), resolve(catalog, "wide", "lake.big.opaque")
    assert "hr.people" not in str(seen)


def test_partitions_kept_with_the_files_are_not_reported_as_none(catalog):
    assert (
        refusal(catalog.ListPartitions, api.ListPartitionsRequest(name="lake.big.opaque"))[0]
        == "unimplemented"
    )
    assert not catalog.ListPartitions(api.ListPartitionsRequest(name="lake.hr.people")).partitions


def test_too_many_wide_tables_in_one_call_are_refused(catalog):
    request = api.ResolveRequest(names=["lake.big.wide"] * 1000, principal=member("wide"))
    assert refusal(catalog.Resolve, request)[0] == "resource_exhausted"


def test_a_table_of_ten_thousand_columns_resolves(catalog):
    [result] = resolve(catalog, "wide", "lake.big.wide")
    assert len(result.asset.columns) == len(result.decision.masks) == 10_000


def test_partitions_are_filtered_and_paged(catalog):
    request = api.ListPartitionsRequest(
        name=ORDERS, principal=member("analysts"), filter="day > '2024-01-20'", page_size=3
    )
    first = catalog.ListPartitions(request)
    request.page_token = first.next_page_token
    second = catalog.ListPartitions(request)
    assert [partition.values[0][-2:] for partition in [*first.partitions, *second.partitions]] == [
        "21",
        "22",
        "23",
        "24",
        "25",
    ]
    assert (first.partition_keys, second.next_page_token) == (["day"], "")


@pytest.mark.parametrize("group", ["lookers", "partners", "blind", "vague"])
def test_partition_values_need_unrestricted_select(catalog, group):
    request = api.ListPartitionsRequest(name=ORDERS, principal=member(group), filter="dy = 1")
    code, message = refusal(catalog.ListPartitions, request)
    assert code == "permission_denied"
    assert "day" not in message


def test_a_filter_on_another_column_is_refused(catalog):
    assert (
        refusal(catalog.ListPartitions, api.ListPartitionsRequest(name=ORDERS, filter="id = 1"))[0]
        == "invalid_argument"
    )


def test_invalidating_forgets_what_is_below_and_the_listings_above(catalog, script):
    def read_all():
        before = len(script.calls())
        children(catalog, "lake"), get(catalog, ORDERS), get(catalog, "lake.hr.people")
        return script.calls()[before:]

    read_all()
    assert read_all() == []
    assert catalog.Invalidate(api.InvalidateRequest(name="lake.SALES")).dropped >= 2
    assert read_all() == ["list ", "get sales.orders"]
    catalog.Invalidate(api.InvalidateRequest())
    assert len(read_all()) == 3


def test_a_principal_that_names_nobody_is_not_taken_for_the_administrator(catalog):
    assert refusal(catalog.GetAsset, api.GetAssetRequest(name=ORDERS, principal={}))[0] == "invalid_argument"
    assert refusal(catalog.Resolve, api.ResolveRequest(names=[ORDERS]))[0] == "invalid_argument"


def test_as_of_is_refused_on_a_mount_that_is_not_crawled(catalog):
    code, message = refusal(catalog.GetAsset, api.GetAssetRequest(name=ORDERS, as_of={"seconds": 1}))
    assert (code, "crawl: off" in message) == ("failed_precondition", True)
