"""A receiver of webhooks, which checks signatures with other code than makes them."""

import base64
import json
import threading
from contextlib import ExitStack

import pytest

from tests.servers.processes import eventually
from tests.servers.web import Response, WebFake

SECRET = "whsec_" + base64.b64encode(b"only a test knows these 32 bytes").decode()


def is_signed(secret, headers, body):
    from cryptography.hazmat.primitives import hashes, hmac

    signer = hmac.HMAC(base64.b64decode(secret.split("_")[1]), hashes.SHA256())
    signer.update(b".".join([headers["webhook-id"].encode(), headers["webhook-timestamp"].encode(), body]))
    return f"v1,{base64.b64encode(signer.finalize()).decode()}" in headers["webhook-signature"].split(" ")


class Receiver(WebFake):
    """It gives the `replies` first, then `reply`. `accepted` has the bodies that got a 2xx."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.replies = []
        self.reply = Response(b"", 204)
        self.accepted = []
        self.answering = threading.Event()
        self.answering.set()

    def answer(self, request):
        self.answering.wait()
        reply = self.replies.pop(0) if self.replies else self.reply
        if reply.status < 300:
            self.accepted.append(json.loads(request.body))
        return reply

    def hook(self, id, **options):
        return {"id": id, "url": f"{self.url}/in?key=url-password", "secret": SECRET, **options}

    def names(self):
        return [body["data"].get("name", "") for body in self.accepted]

    def wait_for(self, name):
        eventually(lambda: name in self.names(), 60)

    def __exit__(self, *_):
        self.answering.set()
        super().__exit__()


@pytest.fixture
def receiver():
    """`receiver()` starts one that lasts for the test."""
    with ExitStack() as stack:
        yield lambda tls=None: stack.enter_context(Receiver(tls))
