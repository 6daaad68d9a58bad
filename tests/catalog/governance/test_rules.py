import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers.processes import eventually

pytestmark = pytest.mark.real

STEWARD = {"user": "s1", "groups": ["stewards"]}


def rule(id, resource, **keys):
    return {
        "id": id,
        "effect": "deny",
        "actions": ["select"],
        "resource": resource,
        "principals": ["*"],
    } | keys


def listed(server, **conditions):
    return [one["rule"]["id"] for one in server.call("ListRules", **conditions).get("rules", ())]


def test_a_rule_is_in_force_when_its_write_returns_until_it_is_replaced_or_deleted(server):
    server.call("PutRules", rules=[rule("stop", "lake.a")])
    assert server.decide("lake.a.t")["ruleIds"] == ["stop"]
    server.call("PutRules", rules=[rule("stop", "lake.b")])
    assert (server.decide("lake.a.t")["allowed"], server.decide("lake.b.t")["allowed"]) == (True, False)
    server.call("DeleteRule", id="stop")
    assert server.decide("lake.b.t")["allowed"]
    assert server.refusal("DeleteRule", id="stop")[0] == "not_found"
    assert [write["action"] for write in server.writes(resource="lake.b")] == ["delete_rule", "put_rules"]


def test_every_key_of_a_rule_reads_back(server):
    whole = rule("whole", 'lake."a.b"*.t?', effect="allow", columns=["c"], tag="x", where="c = :user")
    whole |= {"description": "Ünï", "except": ["user:x"], "expires": "2040-01-01T00:00:00+02:00"}
    revision = server.call("PutRules", rules=[whole])["revision"]
    [stored] = server.call("ListRules", id="whole")["rules"]
    assert (stored["rule"], stored["origin"], stored["authorship"]["version"]) == (whole, "api", revision)


def test_rules_from_files_are_listed_but_read_only(server):
    assert server.call("ListRules", id="read")["rules"][0]["origin"] == "file"
    for method, body in (("PutRules", {"rules": [rule("read", "lake")]}), ("DeleteRule", {"id": "read"})):
        assert server.refusal(method, **body) == (
            "failed_precondition",
            'the rule "read" comes from a policy file; change it there',
        )


def test_a_write_of_several_rules_is_all_or_nothing(server):
    version = server.call("PutRules", rules=[rule("one", "lake.c")], expectedVersions={"one": 0})["revision"]
    both = [rule("two", "lake.c"), rule("one", "lake.c.t")]
    assert server.refusal("PutRules", rules=both, expectedVersions={"one": 0})[0] == "aborted"
    assert server.refusal("DeleteRule", id="one", expectedVersion=1)[0] == "aborted"
    assert listed(server, resource="lake.c") == ["one"]
    server.call("PutRules", rules=both, expectedVersions={"one": version})
    assert listed(server, resource="LAKE.c") == ["one", "two"]


def test_the_rules_are_paged_by_id(server):
    ids, page = [], {"nextPageToken": ""}
    while "nextPageToken" in page:
        page = server.call("ListRules", pageSize=3, pageToken=page["nextPageToken"])
        ids += [one["rule"]["id"] for one in page["rules"]]
    assert ids == listed(server) == sorted(ids)


@pytest.mark.parametrize(
    ("keys", "allowed"),
    [
        ({"resource": "lake.mine"}, True),
        ({"resource": "lake.mine.t*"}, True),
        ({"resource": "lake.min*"}, False),
        ({"resource": "lake.hr"}, False),
        ({"resource": "*"}, False),
        ({"resource": "pg.x"}, False),
        ({"resource": "lake.mine", "override": True}, False),
    ],
)
def test_a_governor_writes_only_rules_that_stay_within_what_it_governs(server, keys, allowed):
    body = {"rules": [rule("mine", "", effect="allow") | keys], "principal": STEWARD}
    assert server.gateway.post("GovernanceService/PutRules", body)[0] == (200 if allowed else 403)


def test_a_governor_cannot_take_over_or_see_a_rule_that_lies_elsewhere(server):
    server.call("PutRules", rules=[rule("theirs", "pg.secret"), rule("firm", "lake.mine", override=True)])
    for id in ("theirs", "firm"):
        code, message = server.refusal("PutRules", rules=[rule(id, "lake.mine")], principal=STEWARD)
        assert (code, "secret" in message) == ("permission_denied", False)
        assert server.refusal("DeleteRule", id=id, principal=STEWARD)[0] == "permission_denied"
    assert listed(server, id="theirs", principal=STEWARD) == []
    server.call("DeleteRule", id="firm")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"resource": ""}, 'rule "bad": resource is required; write "*" to mean everywhere'),
        ({"effect": "filtre"}, 'rule "bad": effect: unknown effect "filtre"; did you mean "filter"?'),
        ({"principals": []}, 'rule "bad": principals: is required'),
        ({"id": ""}, "a rule: id: is required"),
        ({"effect": "mask"}, 'rule "bad": effect mask needs "mask"'),
        ({"effect": "filter", "where": "a IN (SELECT 1)"}, 'rule "bad": where: '),
        ({"id": "good"}, 'the rule "good" is given twice'),
    ],
)
def test_a_rule_is_checked_as_one_in_a_file_is(server, keys, message):
    code, got = server.refusal("PutRules", rules=[rule("good", "lake.d"), rule("bad", "lake.d") | keys])
    assert (code, got[: len(message)]) == ("invalid_argument", message)
    assert listed(server, resource="lake.d") == []


def test_a_rollback_restores_earlier_rules_and_leaves_tags(server):
    good = server.call("PutRules", rules=[rule("r1", "lake.e.a"), rule("r2", "lake.e.b")])["revision"]
    server.call("DeleteRule", id="r1")
    bad = server.call("PutRules", rules=[rule("r2", "lake.e.c"), rule("r3", "lake.e.d")])["revision"]
    server.call("SetTags", name="lake.e.d", column="c", add=["pii"])
    assert server.refusal("RollBackPolicy", revision=good, expectedRevision=good)[0] == "aborted"
    request = {"revision": good, "expectedRevision": bad, "idempotencyKey": "k"}
    reply = server.call("RollBackPolicy", **request)
    assert reply == server.call("RollBackPolicy", **request) == {"revision": str(int(bad) + 2), "changed": 3}
    assert [server.decide(f"lake.e.{name}")["allowed"] for name in "abcd"] == [False, False, True, True]
    assert server.masked("lake.e.d", "c") == ["c"]
    server.call("RollBackPolicy", revision=bad)
    assert listed(server, resource="lake.e") == ["r2", "r3"]
    assert "is not in the log" in server.refusal("RollBackPolicy", revision=2**64 - 1)[1]


def test_policy_files_are_rolled_back_only_on_request_and_then_until_they_change(serve, tmp_path):
    allow = {"rules": [rule("r", "lake", effect="allow")]}
    ask = {"principal": {"user": "u"}, "action": "select", "resource": "lake.t"}

    def allowed():
        return gateway.post("PolicyService/Decide", ask)[1]["decision"]["allowed"]

    gateway = serve({}, allow, tmp_path)
    gateway.write_policy({})
    eventually(lambda: not allowed())
    _, reply = gateway.post("GovernanceService/RollBackPolicy", {"revision": 1})
    assert "policy files have changed" in reply["warnings"][0]
    assert not allowed()
    gateway.post("GovernanceService/RollBackPolicy", {"revision": 1, "includeFiles": True})
    gateway.stop()
    gateway = serve({}, {}, tmp_path)
    assert allowed()
    assert "these policy files are not in force" in gateway.process.output()
    gateway.write_policy({})
    eventually(lambda: not allowed())


def test_a_governor_cannot_get_round_what_the_files_forbid(serve):
    gateway = serve(
        policy="""
classifiers: [{tag: pii.email, columns: "*email*"}]
owners: [{resource: db, owner: "group:hr"}]
rules:
  - {id: govern, effect: allow, actions: govern, resource: db, principals: ["user:s1", owner]}
  - {id: not-pii, effect: deny, actions: govern, tag: pii, resource: db.people, principals: "*"}
  - {id: pay, effect: deny, actions: select, resource: db.pay.*, principals: "*", except: owner}
  - {id: public, effect: allow, actions: select, tag: public, override: true, principals: "*"}
"""
    )

    def status(method, who=STEWARD, **body):
        return gateway.post(f"GovernanceService/{method}", body | {"principal": who})[0]

    mask = rule("m", "db.people", effect="mask", mask="hash", columns=["email"])
    gateway.post("GovernanceService/PutRules", {"rules": [mask]})
    gateway.post("GovernanceService/Annotate", {"name": "db.people", "column": "email", "description": "x"})
    assert status("DeleteRule", id="m") == 403
    for columns, expected in ([], 403), (["work_email"], 403), (["id"], 200):
        assert status("PutRules", rules=[rule("r", "db.people", effect="allow", columns=columns)]) == expected
    assert status("Annotate", name="db.people", description="People") == 200
    _, seen = gateway.post("GovernanceService/GetAnnotations", {"name": "db.people", "principal": STEWARD})
    assert [one["description"] for one in seen["annotations"]] == ["People"]

    assert [status("Annotate", name=name, owner="user:s1") for name in ("db.pay.t", "db.pay", "db.x")] == [
        403,
        403,
        200,
    ]
    assert status("Annotate", {"groups": ["hr"]}, name="db.pay.t", owner="user:s1") == 200
    assert [status("SetTags", name="db.pay.u", add=[tag]) for tag in ("public.eu", "other")] == [403, 200]


def test_the_writes_of_a_name_include_those_that_also_changed_others(server):
    first = server.call("PutRules", rules=[rule("h1", "lake.h.a"), rule("h2", "lake.h.b")])["revision"]
    server.call("PutRules", rules=[rule("h1", "lake.elsewhere")])
    server.call("PutRules", rules=[rule("h2", "lake.h")])
    server.call("RollBackPolicy", revision=first)
    found = [(write["action"], len(write["edits"])) for write in server.writes(resource="lake.h.a")]
    assert found == [("roll_back", 1), ("put_rules", 1), ("put_rules", 1)]


def test_no_write_lands_after_the_revocation_of_its_right(server):
    grant = rule("eve", "pg.eve", effect="allow", actions=["govern"], principals=["user:eve"])

    def write_until_refused(thread):
        for number in itertools.count():
            body = {"name": f"pg.eve.t{thread}", "description": str(number), "principal": {"user": "eve"}}
            if server.gateway.post("GovernanceService/Annotate", body)[0] != 200:
                return

    for _ in range(4):
        server.call("PutRules", rules=[grant])
        with ThreadPoolExecutor(3) as pool:
            writers = pool.map(write_until_refused, range(3))
            eventually(lambda: server.writes(pageSize=1)[0]["action"] == "annotate")
            revoked = server.call("DeleteRule", id="eve")["revision"]
            list(writers)
        assert server.writes(pageSize=1)[0]["revision"] == revoked
