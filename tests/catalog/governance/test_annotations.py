from concurrent.futures import ThreadPoolExecutor

import pytest

from metagate.model import limits

STEWARD = {"user": "s1", "groups": ["stewards"]}


def test_a_tag_on_a_column_masks_it_at_once_until_it_is_removed(server):
    revision = server.call("SetTags", name="LAKE.Sales.orders", column="phone", add=["PII.Phone"])["revision"]
    assert server.masked("lake.sales.orders", "id", "Phone") == ["Phone"]
    assert server.decide("lake.sales.orders")["revision"] == revision
    assert server.asset("lake.sales.orders")["columns"][1]["tags"] == ["pii.phone"]
    ask = {
        "principal": {"user": "u"},
        "action": "select",
        "resource": "lake.sales.orders",
        "columns": ["Phone"],
    }
    assert [tag["source"] for tag in server.call("Explain", "PolicyService", **ask)["tags"]] == ["api"]
    server.call("SetTags", name="lake.sales.ORDERS", column="PHONE", remove=["pii.phone"])
    assert server.masked("lake.sales.orders", "id", "Phone") == []


def test_a_tag_on_a_namespace_covers_what_is_below_it_and_can_grant(server):
    assert not server.decide("lake.public.t", groups=())["allowed"]
    server.call("SetTags", name="lake.public", add=["open"])
    assert server.decide("lake.public.t", groups=())["allowed"]


def test_on_a_sensitive_mount_a_tag_grants_for_its_own_spelling_and_restricts_for_all(server):
    server.call("SetTags", name="pg.A", add=["open"])
    server.call("SetTags", name="pg.a", column="c", add=["pii"])
    assert not server.decide("pg.a", groups=())["allowed"]
    assert server.masked("pg.A", "C") == ["C"]
    assert [one["tags"] for one in server.call("GetAnnotations", name="pg.A")["annotations"]] == [["open"]]
    assert server.refusal("SetTags", name="PG.a", add=["x"])[1].startswith('the mount is spelled "pg"')


def test_an_asset_that_vanishes_and_comes_back_is_still_masked(server, script):
    server.call("SetTags", name="lake.sales.refunds", column="id", add=["pii"])
    gone = script.assets.pop("sales.refunds")
    script.behave("up")
    server.call("Invalidate", "CatalogService")
    assert server.gateway.post("CatalogService/GetAsset", {"name": "lake.sales.refunds"})[0] == 404
    script.assets["sales.refunds"] = gone
    script.behave("up")
    server.call("Invalidate", "CatalogService")
    ask = {"principal": {"groups": ["analysts"]}, "names": ["lake.sales.refunds"]}
    assert (
        server.call("Resolve", "CatalogService", **ask)["results"][0]["decision"]["masks"][0]["column"]
        == "id"
    )


def test_incident_facts_are_inherited_but_descriptions_and_certification_are_not(server):
    facts = {"domain": "sales", "sla": "by 06:00", "onCall": "#sales-oncall", "retention": "7 years"}
    server.call("Annotate", name="lake.sales", description="All sales", certification="Certified", **facts)
    server.call("Annotate", name="lake.sales.orders", sla="hourly")
    server.call("Annotate", name="lake.sales.orders", column="phone", description="Of the buyer")
    orders = server.asset("lake.sales.orders")
    assert {key: orders[key] for key in facts} == facts | {"sla": "hourly"}
    assert orders.keys().isdisjoint({"description", "certification"})
    assert orders["columns"][1]["description"] == "Of the buyer"
    assert server.asset("lake.sales")["certification"] == "certified"
    server.call("Annotate", name="lake.sales.orders", sla="")
    assert server.asset("lake.sales.orders")["sla"] == "by 06:00"


def test_an_owner_set_through_the_api_is_the_owner_that_rules_name(server):
    owner = {"user": "o1"}
    assert (
        server.refusal("SetTags", name="lake.owned.t", add=["x"], principal=owner)[0] == "permission_denied"
    )
    server.call("Annotate", name="lake.owned", owner="User: o1")
    server.call("SetTags", name="lake.owned.t", add=["x"], principal=owner)
    server.call("Annotate", name="lake.owned", owner="")
    assert not server.decide("lake.owned.t", action="govern", user="o1")["allowed"]


def test_a_write_records_who_made_it_and_what_changed(server):
    reply = server.call("SetTags", name="lake.audited.t", add=["x"], principal=STEWARD)
    [annotation] = server.call("GetAnnotations", name="lake.audited.t")["annotations"]
    assert (annotation["authorship"]["author"], annotation["authorship"]["version"]) == (
        "s1",
        reply["revision"],
    )
    [write] = server.writes(resource="LAKE.audited", user="s1")
    assert (write["revision"], write["caller"], write["action"]) == (reply["revision"], "local", "set_tags")
    assert write["edits"] == [{"kind": "annotation", "after": '{"name":"lake.audited.t","tags":["x"]}'}]
    assert server.writes(resource="lake.audit") == []


def test_the_writes_are_paged_newest_first(server):
    made = [server.call("SetTags", name="lake.paged", add=[f"t{n}"])["revision"] for n in range(5)]
    listed, page = [], {"nextPageToken": ""}
    while "nextPageToken" in page:
        page = server.call(
            "ListWrites", "AuditService", resource="lake.paged", pageSize=2, pageToken=page["nextPageToken"]
        )
        listed += [write["revision"] for write in page.get("writes", ())]
    assert listed == made[::-1]


def test_of_concurrent_edits_that_expect_one_version_exactly_one_wins(server):
    version = server.call("Annotate", name="lake.raced", description="first", expectedVersion=0)["version"]

    def edit(number):
        body = {"name": "lake.raced", "description": str(number), "expectedVersion": version}
        return server.gateway.post("GovernanceService/Annotate", body)[0]

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(edit, range(8)))
    assert sorted(statuses) == [200] + [409] * 7
    [annotation] = server.call("GetAnnotations", name="lake.raced")["annotations"]
    assert annotation["description"] == str(statuses.index(200))
    assert server.refusal("SetTags", name="lake.raced", add=["x"], expectedVersion=0)[0] == "aborted"


def test_concurrent_tags_that_expect_nothing_are_all_kept(server):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: server.call("SetTags", name="lake.busy", add=[f"t{n}"]), range(16)))
    assert len(server.call("GetAnnotations", name="lake.busy")["annotations"][0]["tags"]) == 16


def test_a_repeated_write_gets_its_first_answer_and_undoes_no_later_one(server):
    write = {"name": "lake.again", "add": ["x"], "expectedVersion": 0, "idempotencyKey": "k"}
    first = server.call("SetTags", **write)
    server.call("SetTags", name="lake.again", remove=["x"])
    assert server.call("SetTags", **write) == first
    assert "tags" not in server.call("GetAnnotations", name="lake.again")["annotations"][0]


def test_a_write_that_changed_nothing_is_not_repeated_either(server):
    write = {"name": "lake.idle", "remove": ["pii"], "idempotencyKey": "k"}
    server.call("SetTags", **write)
    server.call("SetTags", name="lake.idle", add=["pii"])
    server.call("SetTags", **write)
    assert server.call("GetAnnotations", name="lake.idle")["annotations"][0]["tags"] == ["pii"]


@pytest.mark.parametrize(
    ("name", "column", "allowed"),
    [
        ("lake.hr.people", "", True),
        ("lake.hr.payroll", "", False),
        ("lake.hr", "", False),
        ("lake", "", False),
        ("lake.sales.cards", "holder", True),
        ("lake.sales.cards", "PAN", False),
        ("lake.sales.cards", "", False),
        ("lake.web.clicks", "", True),
        ("lake.web", "", False),
        ("pg.x", "", False),
    ],
)
def test_a_write_needs_govern_on_all_that_it_covers(server, name, column, allowed):
    body = {"name": name, "column": column, "add": ["x"], "principal": STEWARD}
    assert server.gateway.post("GovernanceService/SetTags", body)[0] == (200 if allowed else 403)


@pytest.mark.parametrize(
    ("method", "body", "cause"),
    [
        ("SetTags", {"name": "lake.hr", "remove": ["restricted"]}, "a policy file, on lake.hr"),
        ("SetTags", {"name": "lake.hr.people", "remove": ["restricted"]}, "a policy file, on lake.hr"),
        ("SetTags", {"name": "lake.a.t", "column": "email", "remove": ["pii.email"]}, "a classifier"),
        ("Annotate", {"name": "lake.HR", "owner": "user:x"}, "set in a policy file"),
    ],
)
def test_what_a_file_set_cannot_be_changed_and_the_error_says_where_it_comes_from(
    server, method, body, cause
):
    code, message = server.refusal(method, **body)
    assert code == "failed_precondition"
    assert cause in message


@pytest.mark.parametrize(
    ("method", "body", "cause"),
    [
        ("SetTags", {"name": "", "add": ["x"]}, "name is required"),
        ("SetTags", {"name": "lake.*", "add": ["x"]}, "in double quotes"),
        ("SetTags", {}, "give a tag"),
        ("SetTags", {"add": ["two words"]}, "is not a tag"),
        ("SetTags", {"add": ["x"], "remove": ["X"]}, "both added and removed"),
        ("SetTags", {"add": ["x" * (limits.TAG_LENGTH + 1)]}, "too many characters in a tag"),
        ("SetTags", {"add": [f"t{n}" for n in range(limits.TAGS + 1)]}, "too many tags"),
        ("Annotate", {}, "give at least one of"),
        ("Annotate", {"owner": "sales team"}, '"user:NAME" or "group:NAME"'),
        ("Annotate", {"certification": "certifed"}, 'did you mean "certified"?'),
        ("Annotate", {"column": "c", "owner": "user:x"}, "a column takes a description"),
        ("Annotate", {"description": "x" * (limits.DESCRIPTION_LENGTH + 1)}, "too many characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_write_is_refused_with_its_cause(server, method, body, cause):
    code, message = server.refusal(method, **{"name": "lake.bad"} | body)
    assert code == "invalid_argument"
    assert cause in message
    assert server.writes(resource="lake.bad") == []


@pytest.mark.parametrize(
    "segment", ['"a.b ""c"""', "x'); DROP TABLE metagate_entries;--".join('""'), "名" * 3000, '"a\tb"']
)
def test_an_awkward_name_is_tagged_like_any_other(server, segment):
    server.call("SetTags", name=f"lake.odd.{segment}", column="a\tb\x00", add=["pii"])
    assert server.masked(f"lake.odd.{segment}", "a\tb\x00", "a") == ["a\tb\x00"]
    assert len(server.call("GetAnnotations", name=f"lake.odd.{segment}")["annotations"]) == 1


def test_a_name_under_no_mount_is_tagged_with_a_warning(server):
    assert server.call("SetTags", name="lkae.sales", add=["x"])["warnings"] == [
        'no mount is named "lkae", so only registered assets can be there; did you mean "lake"?'
    ]


def test_a_revision_that_does_not_come_fails_only_the_item_that_asks_for_it(server):
    ask = {"principal": {"groups": ["analysts"]}, "action": "select", "resource": "lake.a.b"}
    late, short = ask | {"minRevision": 2**63}, {"Connect-Timeout-Ms": "600"}
    assert server.gateway.post("PolicyService/Decide", late, short)[1]["code"] == "unavailable"
    _, reply = server.gateway.post("PolicyService/DecideBatch", {"requests": [late, ask]}, short)
    assert [(one["allowed"], "error" in one) for one in reply["decisions"]] == [(False, True), (True, False)]
