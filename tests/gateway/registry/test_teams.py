"""Who may read and change which subject."""

import pytest

from tests.servers.gateway import bearer, token_entry
from tests.servers.registry_door import Door, optional, record

pytestmark = pytest.mark.real

POLICY = """
classifiers:
  - {tag: pii, columns: [email]}
owners:
  - {resource: topics.named, owner: "group:billing"}
rules:
  - {id: all, effect: allow, actions: [create, alter, drop], principals: ["group:orders", "group:billing"]}
  - {id: look, effect: allow, actions: [describe], resource: topics, principals: ["user:viewer"]}
  - {id: closed, effect: deny, actions: [describe], resource: "topics.secret*", principals: ["user:viewer"]}
  - {id: pii, effect: deny, actions: [describe], tag: pii, principals: ["user:viewer", "group:billing"]}
  - {id: quiet, effect: deny, actions: [describe], resource: clients.viewer, principals: ["group:orders"]}
"""
GROUPS = {"ann": ["orders"], "abe": ["orders"], "bob": ["billing"], "both": ["orders", "billing"]}


@pytest.fixture(scope="module")
def server(serve_for_module):
    tokens = [token_entry(name, groups=groups) for name, groups in GROUPS.items()]
    tokens += [token_entry("viewer"), token_entry("nobody"), token_entry("root", "administrator")]
    return serve_for_module(policy=POLICY, settings={"auth": {"tokens": tokens}})


@pytest.fixture
def as_(server):
    return lambda user: Door(server, user)


def test_a_caller_logs_in_with_basic_or_bearer(server, as_):
    from confluent_kafka.schema_registry import SchemaRegistryClient

    login = {
        "bearer.auth.credentials.source": "STATIC_TOKEN",
        "bearer.auth.token": "secret-of-nobody",
        "bearer.auth.logical.cluster": "any",
        "bearer.auth.identity.pool.id": "any",
    }
    with SchemaRegistryClient({"url": f"{server.url}/registry", **login}) as client:
        assert client.get_subjects() == []
    with as_("nobody").stock_client() as client:
        assert client.get_subjects() == []

    assert as_("").send("GET", "/subjects")[1]["WWW-Authenticate"].startswith("Basic")
    assert as_("stranger").code("GET", "/subjects") == 40101
    assert as_("").refusal("GET", "/subjects", None, {"Authorization": "Basic ?"})[0] == 40101
    assert as_("ann").refusal("GET", "/subjects", None, {"Origin": "http://elsewhere.example"})[0] == 40301


def test_only_the_team_that_registered_a_subject_changes_it(as_):
    as_("ann").register("owned-value", record("a"))
    wider = {"schema": record("a", optional("b"))}

    for door in (as_("bob"), as_("root")):
        for verb, path, body in [
            ("POST", "/subjects/owned-value/versions", wider),
            ("POST", "/subjects/owned-key/versions", wider),
            ("PUT", "/config/owned-value", {"compatibility": "NONE"}),
            ("PUT", "/mode/owned-value", {"mode": "READONLY"}),
            ("DELETE", "/subjects/owned-value", None),
        ]:
            code, message = door.refusal(verb, path, body)
            assert (code, "belongs to group:orders" in message) == (40301, True)
    assert as_("bob").code("PUT", "/subjects/owned-value/owner", {"owner": "billing"}) == 40301
    assert as_("abe").register("owned-value", wider["schema"])

    as_("root").call("PUT", "/subjects/owned-value/owner", {"owner": "billing"})
    assert as_("ann").code("DELETE", "/subjects/owned-value") == 40301
    assert as_("bob").call("DELETE", "/subjects/owned-value") == [1, 2]


def test_another_teams_early_configuration_does_not_bind_the_owner(as_):
    as_("bob").call("PUT", "/config/early-value", {"compatibility": "NONE"})
    as_("ann").register("early-value", record("a"))

    assert as_("ann").rejection("early-value", record("b"))[0] == 409


def test_the_team_of_a_caller_who_is_in_several_is_not_guessed(as_):
    both = as_("both")
    assert "?team=NAME" in both.rejection("unclear-value", record("a"))[1]
    assert (
        as_("ann").code("POST", "/subjects/unclear-value/versions?team=billing", {"schema": '"int"'}) == 40301
    )

    both.call("POST", "/subjects/unclear-value/versions?team=orders", {"schema": record("a")})
    both.register("named-value", record("a"))

    assert both.get("/subjects/unclear-value/owner") == {"owner": "group:orders"}
    assert both.get("/subjects/named-value/owner") == {"owner": "group:billing"}


def test_changes_need_the_policys_leave(as_):
    viewer = as_("viewer")

    assert "needs create" in viewer.rejection("new-value", record("a"))[1]
    assert as_("ann").code("PUT", "/config", {"compatibility": "NONE"}) == 40301
    assert as_("ann").code("PUT", "/mode", {"mode": "READONLY"}) == 40301
    assert as_("ann").code("PUT", "/mode/new-value", {"mode": "IMPORT"}) == 40301


@pytest.mark.parametrize(("topic", "field"), [("secret", "plan"), ("people", "email")])
def test_a_hidden_topic_or_field_makes_the_subject_look_absent(as_, topic, field):
    subject, viewer, schema = f"{topic}-value", as_("viewer"), {"schema": record(field)}
    probes = [
        ("GET", "/subjects", None),
        ("GET", "/schemas", None),
        ("GET", f"/subjects/{subject}/versions?deleted=true", None),
        ("GET", f"/subjects/{subject}/versions/1/schema", None),
        ("GET", f"/subjects/{subject}/owner", None),
        ("GET", f"/config/{subject}", None),
        ("GET", f"/config/{subject}?defaultToGlobal=true", None),
        ("POST", f"/subjects/{subject}", schema),
        ("POST", f"/compatibility/subjects/{subject}/versions/latest?verbose=true", {"schema": '"int"'}),
        ("DELETE", f"/subjects/{subject}", None),
    ]
    before = [viewer.send(*probe)[::2] for probe in probes]

    number = as_("ann").register(subject, schema["schema"])
    as_("ann").call("PUT", f"/config/{subject}", {"compatibility": "BACKWARD"})

    assert [viewer.send(*probe)[::2] for probe in probes] == before
    for path in ("", "/schema", "/subjects", "/versions"):
        assert viewer.code("GET", f"/schemas/ids/{number}{path}") == 40403


def test_a_hidden_field_is_given_away_by_neither_a_rejection_nor_a_reference(as_):
    as_("ann").register("person", record("email", name="Person"))
    references = [{"name": "Person", "subject": "person", "version": 1}]
    user = record({"name": "who", "type": "Person"})

    assert "email" not in as_("bob").rejection("person", record("other", name="Person"))[1]
    assert "does not exist" in as_("bob").rejection("user-value", user, references=references)[1]


def test_a_hidden_consumer_blocks_a_change_without_being_named(as_):
    number = as_("ann").register("watched-value", record("watched", optional("note")))
    as_("viewer").get(f"/schemas/ids/{number}")

    code, message = as_("ann").rejection("watched-value", record("watched"))

    assert (code, "viewer" in message) == (409, False)
    assert as_("ann").code("DELETE", "/subjects/watched-value/clients/viewer") == 40301


def test_a_team_mate_that_looks_a_schema_up_is_a_producer(as_):
    number = as_("ann").register("mates-value", record("mates", optional("note")))
    as_("abe").get(f"/schemas/ids/{number}")
    as_("abe").call("POST", "/subjects/mates-value", {"schema": record("mates", optional("note"))})

    assert as_("ann").register("mates-value", record("mates"))


def test_another_team_may_repeat_a_shared_schema_but_not_change_it(as_):
    number = as_("ann").register("shared.avsc", record("shared"))

    assert as_("bob").register("shared.avsc", record("shared")) == number
    assert as_("bob").rejection("shared.avsc", record("shared", optional("b")))[0] == 40301


def test_subjects_follow_a_reorganisation(server, as_):
    as_("root").call("POST", "/subjects/old-value/versions?team=legacy", {"schema": record("a")})
    root = dict(bearer("root"))

    status, reply = server.post(
        "OwnershipService/Reorganize", {"team": "legacy", "successor": "billing"}, root
    )

    assert status == 200, reply
    assert as_("bob").register("old-value", record("a", optional("b")))
    asset = server.post("CatalogService/GetAsset", {"name": "topics.old"}, root)[1]["asset"]
    assert asset["declaredOwner"] == "group:billing"
