"""Tokens, OIDC and the directory on a real server, over both ports."""

import json
import queue
import subprocess
import sys

import grpc
import pytest

from metagate.v1.policy_pb2 import DecideRequest
from tests.gateway.auth.doors import POLICY, QUESTION, Doors, entry
from tests.servers.identity_provider import IdentityProvider
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

DIRECTORY = """
users:
  dee: {groups: [analysts], attributes: {tenant: 7}}
groups:
  contractors: [con]
"""
TOKENS = [
    entry("engine-secret", role="engine"),
    entry("reader-secret", "ann", groups=["analysts"], attributes={"tenant": 8}),
    entry("lapsed-secret", "ann", groups=["analysts"], expires="2020-01-01T00:00:00Z"),
]


@pytest.fixture(scope="module")
def provider():
    with IdentityProvider() as provider:
        yield provider


@pytest.fixture(scope="module")
def keyless_provider():
    with IdentityProvider() as provider:
        provider.replies["/keys"] = 503, {}, {}
        yield provider


@pytest.fixture(scope="module")
def settings(provider, keyless_provider):
    oidc = [
        provider.settings | {"engines": ["group:engines"], "attribute_claims": ["tenant"]},
        keyless_provider.settings,
    ]
    return lambda *tokens: {"auth": {"tokens": [*TOKENS, *tokens], "oidc": oidc}, "directory": "people.yaml"}


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory, settings):
    folder = tmp_path_factory.mktemp("gateway")
    (folder / "people.yaml").write_text(DIRECTORY)
    return serve_for_module(policy=POLICY, folder=folder, settings=settings())


@pytest.fixture
def ask(gateway):
    return Doors(gateway).ask


def test_a_token_is_answered_as_its_holder(ask):
    assert ask("reader-secret") == {"allowed"}
    assert ask("engine-secret") == {"denied"}


def test_a_tokens_number_attribute_stays_a_number(ask):
    assert ask("reader-secret", resource="lake.app.t") == {"tenant = 8"}


def test_a_missing_wrong_or_expired_token_is_refused_and_not_logged(ask, gateway):
    for token in (None, "wrong-secret", "lapsed-secret"):
        assert ask(token) == {"unauthenticated"}
    assert "-secret" not in gateway.process.output()


def test_only_an_engine_speaks_for_another(ask, provider):
    bob = {"user": "bob", "groups": ["analysts"]}
    for token in ("engine-secret", provider.token(groups=["engines"])):
        assert ask(token, principal=bob) == {"allowed"}
    for token in ("reader-secret", provider.token()):
        assert ask(token, principal=bob) == {"permission_denied"}


def test_a_new_token_works_until_its_entry_is_deleted_also_on_an_open_stream(ask, gateway, settings):
    command = [sys.executable, "-m", "metagate", "token", "new", "eve", "--group", "analysts", "--json"]
    made = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    gateway.write_config(None, settings(made["entry"]))
    eventually(lambda: ask(made["token"]) == {"allowed"})
    requests = queue.SimpleQueue()
    metadata = [("authorization", f"Bearer {made['token']}")]
    replies = gateway.policy.DecideStream(iter(requests.get, None), metadata=metadata, timeout=60)
    try:
        requests.put(DecideRequest(**QUESTION))
        assert next(replies).decision.allowed
        gateway.write_config(None, settings())
        eventually(lambda: ask(made["token"]) == {"unauthenticated"})
        requests.put(DecideRequest(**QUESTION))
        with pytest.raises(grpc.RpcError) as caught:
            next(replies)
        assert caught.value.code() is grpc.StatusCode.UNAUTHENTICATED
    finally:
        requests.put(None)


def test_a_providers_groups_and_attributes_reach_the_policy(ask, provider):
    assert ask(provider.token()) == {"denied"}
    assert ask(provider.token(groups=["analysts"])) == {"allowed"}
    assert ask(provider.token(groups=["analysts", "contractors"])) == {"denied"}
    assert ask(provider.token(groups="analysts", tenant=9), resource="lake.app.t") == {"tenant = 9"}


def test_a_token_with_two_hundred_groups_fits_through_both_ports(ask, provider):
    groups = ["analysts", *(f"{number:036}" for number in range(199))]
    for _ in range(5):
        assert ask(provider.token(groups=groups)) == {"allowed"}


def test_a_wrong_or_forged_token_is_refused(ask, provider):
    for token in (
        provider.token(iss="https://other.example"),
        provider.token(aud="other"),
        provider.token(exp=1),
        provider.token(hasgroups=True),
        provider.unsigned_token(),
        provider.token_keyed_with_public_key(),
    ):
        assert ask(token) == {"unauthenticated"}


def test_a_rotated_key_takes_over_from_the_old_one(ask, provider):
    old = provider.token(groups="analysts")
    assert ask(old) == {"allowed"}
    provider.add_key("first")
    assert ask(provider.token(groups="analysts")) == {"allowed"}
    assert ask(old) == {"unauthenticated"}


def test_a_provider_that_is_down_makes_only_its_own_tokens_unavailable(ask, keyless_provider):
    assert ask(keyless_provider.token()) == {"unavailable"}
    assert ask("reader-secret") == {"allowed"}


def test_the_directory_completes_a_principal_and_a_caller(ask, provider):
    app = {"resource": "lake.app.t"}
    assert ask("engine-secret", principal={"user": "dee"}, **app) == {"tenant = 7"}
    assert ask("engine-secret", principal={"user": "dee", "attributes": {"tenant": 1}}, **app) == {
        "tenant = 1"
    }
    assert ask("engine-secret", principal={"user": "con", "groups": ["analysts"]}) == {"denied"}
    assert ask(provider.token(sub="dee")) == {"allowed"}


def test_the_directory_follows_edits_and_outlasts_a_bad_one(ask, gateway):
    (gateway.folder / "people.yaml").write_text(DIRECTORY + "  analysts: [new]\n")
    eventually(lambda: ask("engine-secret", principal={"user": "new"}) == {"allowed"})
    (gateway.folder / "people.yaml").write_text("")
    gateway.wait_for_log("directory refused")
    assert ask("engine-secret", principal={"user": "new"}) == {"allowed"}
