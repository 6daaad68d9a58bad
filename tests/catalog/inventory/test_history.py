import pytest

from tests.catalog.registration.deploys import STORES, Deploys, asset, columns

POLICY = """
classifiers: [{tag: secret, columns: "*ssn*"}]
rules:
  - {id: see, effect: allow, actions: describe, principals: "*"}
  - {id: secret, effect: deny, actions: describe, tag: secret, principals: "*"}
"""
LIST, DIFF, GET = "HistoryService/ListVersions", "HistoryService/DiffVersions", "CatalogService/GetAsset"
SCHEMA = "CREATE TABLE orders (id INTEGER); CREATE TABLE other (id INTEGER)"


@pytest.fixture(scope="module", params=STORES)
def deploys(serve_for_module, request, tmp_path_factory):
    return Deploys.start(serve_for_module, request, tmp_path_factory.mktemp("history"), POLICY, SCHEMA)


def evolve(deploys, name, *schemas):
    """None takes the asset back. Gives the versions' times, oldest first."""
    for schema in schemas:
        if schema is None:
            deploys.register(remove=[name])
        else:
            deploys.register(asset(name, "table", columns=schema))
    return [version["time"] for version in reversed(deploys.versions(name))]


def changes(holder):
    return [
        (one["kind"], ".".join([one["column"], *one.get("field", ())])) for one in holder.get("changes", ())
    ]


def story(deploys, name, **body):
    return {version["number"]: changes(version) for version in deploys.versions(name, **body)}


def test_a_crawled_table_keeps_its_past_through_a_change_a_drop_and_a_new_life(deploys):
    name = "shop.main.orders"
    deploys.wait_for_versions(name, 1)
    steps = ["ALTER TABLE orders ADD note TEXT", "DROP TABLE orders", "CREATE TABLE orders (code TEXT)"]
    for count, statement in enumerate(steps, 2):
        deploys.alter(statement)
        deploys.wait_for_versions(name, count)
    again, dropped, changed, first = deploys.versions("SHOP.main.Orders")
    assert (changes(changed), changes(again)) == ([("added", "note")], [("added", "code")])
    assert (dropped["dropped"], again["created"], changed.get("created", False)) == (True, True, False)
    assert deploys.columns(name, asOf=first["time"]) == ["id"]
    assert deploys.columns(name, asOf=changed["time"]) == ["id", "note"]
    assert deploys.columns(name, asOf="2999-01-01T00:00:00Z") == ["code"]
    assert "was not there then" in deploys.refusal(GET, name=name, asOf=dropped["time"])[1]
    assert "no version that early" in deploys.refusal(GET, name=name, asOf="2001-01-01T00:00:00Z")[1]


def test_only_a_change_of_schema_is_a_version(deploys):
    evolve(deploys, "t.same", columns("a"), columns("a"), [{"name": "a", "type": "string", "comment": "new"}])
    assert list(story(deploys, "t.same")) == [1]


def test_the_versions_of_one_field_say_when_it_appeared_however_deep(deploys):
    evolve(
        deploys,
        "t.nested",
        columns("id"),
        columns("id", items="list<struct<sku string>>"),
        columns("id", items="list<struct<sku string,price struct<net int32>>>"),
        columns("id", "other", items="list<struct<sku string,price struct<net int64>>>"),
    )
    assert story(deploys, "t.nested", column="Items.price.net") == {
        4: [("type_changed", "items.price.net")],
        3: [("added", "items.price.net")],
    }
    assert story(deploys, "t.nested", column="items.sku") == {2: [("added", "items.sku")]}
    assert list(story(deploys, "t.nested", column="items")) == [4, 3, 2]
    assert story(deploys, "t.nested", column="item") == {}


def test_two_versions_are_compared_by_number_or_by_time_and_by_default_the_last_two(deploys):
    times = evolve(deploys, "t.diff", columns("a"), columns("a", "b"), columns("b", "c"))

    def diff(**choices):
        return changes(deploys.call(DIFF, name="t.diff", **choices))

    assert diff() == [("removed", "a"), ("added", "c")]
    assert diff(before={"time": times[0]}, after={"number": 2}) == [("added", "b")]
    assert diff(before={"number": 2}, after={"number": 1}) == [("removed", "b")]
    assert diff(before={"time": "2001-01-01T00:00:00Z"}) == [("added", "b"), ("added", "c")]
    assert "its versions are 1 to 3" in deploys.refusal(DIFF, name="t.diff", before={"number": 4})[1]


def test_pages_give_each_version_once_and_a_token_fits_only_its_question(deploys):
    evolve(deploys, "t.paged", *(columns(f"c{n}") for n in range(13)))
    first = deploys.call(LIST, name="t.paged", pageSize=11)
    rest = deploys.call(LIST, name="t.paged", pageToken=first["nextPageToken"])
    assert [one["number"] for one in first["versions"] + rest["versions"]] == list(range(13, 0, -1))
    assert not rest.get("nextPageToken")
    assert deploys.refusal(LIST, name="t.diff", pageToken=first["nextPageToken"])[0] == "invalid_argument"


def test_a_hidden_column_is_absent_from_the_past_and_so_is_a_version_that_changed_only_it(deploys):
    schemas = columns("a", "ssn"), columns("a", "b"), columns("a", "b", who="struct<ssn string>")
    times = evolve(deploys, "t.columns", *schemas)
    assert story(deploys, "t.columns", who="u") == {2: [("added", "b")], 1: [("added", "a")]}
    assert story(deploys, "t.columns", who="u", column="ssn") == {}
    assert deploys.columns("t.columns", who="u", asOf=times[0]) == ["a"]
    assert changes(deploys.call(DIFF, "u", name="t.columns")) == [("added", "b")]


def test_a_tag_set_today_hides_the_past_of_a_dropped_asset_as_if_there_were_none(deploys):
    then, _ = evolve(deploys, "t.real", columns("a"), None)
    assert deploys.columns("t.real", who="u", asOf=then) == ["a"]
    deploys.call("GovernanceService/SetTags", name="t.real", add=["secret"])
    for method, more in ((LIST, {}), (DIFF, {}), (GET, {"asOf": then})):
        code, message = deploys.refusal(method, "u", name="t.real", **more)
        assert (code, message.replace("real", "fake")) == deploys.refusal(method, "u", name="t.fake", **more)


def test_a_mount_that_is_not_crawled_says_why_it_has_no_history(deploys):
    code, message = deploys.refusal(LIST, name="quiet.main.other")
    assert (code, "crawl: off" in message) == ("failed_precondition", True)


@pytest.mark.real
def test_the_history_of_a_removed_mount_is_not_served(serve, request, tmp_path):
    deploys = Deploys.start(serve, request, tmp_path, POLICY, SCHEMA)
    deploys.wait_for_versions("shop.main.orders", 1)
    deploys.gateway.stop()
    later = Deploys(serve({}, POLICY, folder=tmp_path))
    assert later.refusal(LIST, name="shop.main.orders")[0] == "not_found"
    assert (later.asset("shop.main.orders"), later.children("")) == (None, {})
