"""Webhooks, against receivers on loopback."""

import base64
import json
import os
import re
import ssl
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.catalog.events.feed import connect, listed, now
from tests.servers.certificates import Authority
from tests.servers.processes import eventually
from tests.servers.web import Response
from tests.servers.webhooks import SECRET, Receiver, is_signed

pytestmark = pytest.mark.real

NEXT_SECRET = "whsec_" + base64.b64encode(b"the next secret, of 28 bytes").decode()
OPTIONS = {
    "signed": {"secret": [SECRET, NEXT_SECRET], "name": "signed", "types": "tag_added"},
    "flaky": {"name": "flaky"},
    "busy": {"name": "busy"},
    "hung": {"timeout": "200ms", "name": "hung"},
    "stuck": {"timeout": "5m"},
    "moved": {"name": "moved"},
    "picky": {"name": "picky", "give_up_after": "0s"},
    "trusted": {"name": "secure"},
    "untrusted": {"name": "secure"},
}


def serving_tls(authority):
    context, issued = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), authority.issue(f"for-{authority.pem.stem}")
    context.load_cert_chain(issued.pem, issued.key)
    return context


def counted(server, webhook, outcome):
    pattern = rf'metagate_webhook_deliveries_total{{outcome="{outcome}",webhook="{webhook}"}} (\S+)'
    return float(re.search(pattern, server.request("/metrics")[1].decode())[1])


@pytest.fixture(scope="module")
def site(serve_for_module, tmp_path_factory):
    authorities = {name: Authority(tmp_path_factory.mktemp("tls"), name) for name in ("trusted", "untrusted")}
    with ExitStack() as stack:
        tls = {name: serving_tls(authority) for name, authority in authorities.items()}
        receivers = {name: stack.enter_context(Receiver(tls.get(name))) for name in OPTIONS}
        # It stays so, and no other test notices.
        receivers["stuck"].answering.clear()
        hooks = [receivers[name].hook(name, **options) for name, options in OPTIONS.items()]
        settings = {"events": {"webhooks": hooks}, "log": {"level": "debug"}}
        server = serve_for_module(
            settings=settings, env=os.environ | {"SSL_CERT_FILE": str(authorities["trusted"].pem)}
        )
        yield SimpleNamespace(server=server, client=stack.enter_context(connect(server)), **receivers)
        assert server.stop() == 0
        said = server.process.output()
        assert not [
            secret for secret in (SECRET[6:], NEXT_SECRET[6:], "url-password", "Traceback") if secret in said
        ]


def test_the_receivers_check_agrees_with_the_specifications_example():
    headers = {
        "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
        "webhook-timestamp": "1614265330",
        "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
    }
    assert is_signed("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", headers, b'{"test": 2432232314}')
    assert not is_signed(SECRET, headers, b'{"test": 2432232314}')


def test_only_the_wanted_events_are_sent_and_each_secret_signs_them_while_another_receiver_hangs(site):
    cursor = now(site.client)
    site.client.set_tags("other.t", add=["x"])
    eventually(lambda: site.stuck.requests, 60)
    site.client.set_tags("signed.t", column="prénom", add=["pii"])
    site.signed.wait_for("signed.t")
    [request], [event] = site.signed.requests, listed(site.client, cursor, name="signed")
    assert all(is_signed(secret, request.headers, request.body) for secret in (SECRET, NEXT_SECRET))
    assert (request.method, request.path, request.query) == ("POST", "/in", {"key": "url-password"})
    assert (request.headers["webhook-id"], request.headers["content-type"]) == (
        event.cursor,
        "application/json",
    )
    assert abs(int(request.headers["webhook-timestamp"]) - time.time()) < 300
    body = json.loads(request.body)
    assert (body["type"], body["timestamp"]) == ("tag_added", event.time.ToJsonString())
    assert (body["data"]["column"], body["data"]["tags"]) == ("prénom", ["pii"])
    eventually(lambda: counted(site.server, "signed", "delivered") == 1)
    assert counted(site.server, "signed", "failed") == 0


def test_a_failed_event_is_retried_under_its_id_and_the_later_ones_wait_for_it(site):
    site.flaky.replies += [Response(b"", 500), Response(b"", 404)]
    for name in ("flaky.a", "flaky.b"):
        site.client.set_tags(name, add=["x"])
    site.flaky.wait_for("flaky.b")
    assert site.flaky.names() == ["flaky.a", "flaky.b"]
    ids = [request.headers["webhook-id"] for request in site.flaky.requests]
    assert (len(ids), len(set(ids[:3]))) == (4, 1)
    assert all(is_signed(SECRET, request.headers, request.body) for request in site.flaky.requests)
    assert counted(site.server, "flaky", "failed") == 2
    site.server.wait_for_log('the webhook "flaky" failed, and will be retried: it answered 500')


def test_a_retry_waits_as_long_as_the_receiver_asks(site):
    site.busy.replies.append(Response(b"", 429, {"Retry-After": 3}))
    site.client.set_tags("busy.t", add=["x"])
    site.busy.wait_for("busy.t")
    first, second = (int(request.headers["webhook-timestamp"]) for request in site.busy.requests)
    assert second - first >= 3


def test_a_receiver_that_does_not_answer_in_time_is_tried_again(site):
    site.hung.answering.clear()
    site.client.set_tags("hung.t", add=["x"])
    site.server.wait_for_log("no answer within 0.2 s")
    site.hung.answering.set()
    eventually(lambda: counted(site.server, "hung", "delivered") == 1, 60)
    assert len(site.hung.requests) >= 2


def test_a_redirect_is_not_followed(site, receiver):
    elsewhere = receiver()
    site.moved.reply = Response(b"", 307, {"Location": elsewhere.url})
    site.client.set_tags("moved.t", add=["x"])
    site.server.wait_for_log("it answered 307, and redirects are not followed")
    assert elsewhere.requests == []


def test_an_event_is_given_up_in_the_end_and_the_next_is_sent(site):
    site.picky.replies.append(Response(b"", 400))
    for name in ("picky.a", "picky.b"):
        site.client.set_tags(name, add=["x"])
    site.picky.wait_for("picky.b")
    assert (site.picky.names(), counted(site.server, "picky", "abandoned")) == (["picky.b"], 1)
    site.server.wait_for_log(f"gave up on the tag_added event {site.picky.requests[0].headers['webhook-id']}")


def test_a_receivers_certificate_is_verified(site):
    site.client.set_tags("secure.t", add=["x"])
    site.trusted.wait_for("secure.t")
    site.server.wait_for_log('"untrusted" failed, and will be retried: its certificate is not trusted')
    assert site.untrusted.requests == []


def test_a_webhook_whose_events_were_pruned_says_so_and_goes_on(serve, receiver):
    late = receiver()
    late.reply = Response(b"", 503)
    server = serve(settings={"events": {"max_count": 2, "webhooks": [late.hook("late")]}})
    with connect(server) as client:
        client.set_tags("lake.first", add=["x"])
        eventually(lambda: late.requests, 60)
        for number in range(5):
            client.set_tags(f"lake.t{number}", add=["x"])
        eventually(lambda: [event.name for event in listed(client, "oldest")] == ["lake.t3", "lake.t4"], 60)
    late.reply = Response(b"", 200)
    late.wait_for("lake.t4")
    assert late.names() == ["lake.t3", "lake.t4"]
    assert counted(server, "late", "missed") >= 1
