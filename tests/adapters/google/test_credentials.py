"""Signing in with a key file whose token service, like every endpoint here, is on loopback."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import grpc
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from examples.demo.google import PROJECT, Dataplex
from metagate.adapters import Call, Unavailable
from metagate.adapters.testing.broken_servers import broken_server
from tests.servers.certificates import Authority
from tests.servers.google import google_adapter

pytestmark = pytest.mark.filterwarnings("ignore:.*load_credentials_from_file:DeprecationWarning")

KEY = rsa.generate_private_key(65537, 2048)
PEM = serialization.Encoding.PEM
KEY_TEXT = KEY.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


class TokenHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.issued += 1
        reply = {"access_token": f"token{self.server.issued}", "expires_in": 3600}
        self.send_response(400 if self.server.refuses else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"error": "secret"} if self.server.refuses else reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def tokens():
    with HTTPServer(("127.0.0.1", 0), TokenHandler) as server:
        server.issued, server.refuses = 0, False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def options(folder, token_port, port):
    key = {
        "type": "service_account",
        "project_id": PROJECT,
        "client_email": "metagate@example.invalid",
        "private_key": KEY_TEXT.decode(),
        "token_uri": f"http://127.0.0.1:{token_port}/token",
    }
    (folder / "key.json").write_text(json.dumps(key))
    return {
        "adapter": "dataplex",
        "project": PROJECT,
        "locations": "us",
        "endpoint": f"127.0.0.1:{port}",
        "policy_tags": False,
        "credentials_file": str(folder / "key.json"),
    }


def failure(options, seconds=30):
    with closing(google_adapter(options)) as adapter, pytest.raises(Unavailable) as raised:
        adapter.list_children((), Call(seconds))
    assert "secret" not in str(raised.value)
    return str(raised.value)


def test_a_key_file_that_is_missing_or_wrong_is_told_at_the_first_call(tmp_path, tokens):
    given = options(tmp_path, tokens.server_port, tokens.server_port)
    (tmp_path / "key.json").write_text('{"type": "secret"}')
    assert "cannot read credentials_file" in failure(given)
    (tmp_path / "key.json").unlink()
    assert "cannot read credentials_file" in failure(given)


def test_a_refused_key_is_explained(tmp_path, tokens):
    tokens.refuses = True
    assert "its key are active" in failure(options(tmp_path, tokens.server_port, tokens.server_port))


def test_a_token_service_that_hangs_does_not_outlast_the_deadline(tmp_path):
    with broken_server("hangs") as server:
        assert "in time" in failure(options(tmp_path, server.port, server.port), seconds=0.5)


# gRPC reads its trusted roots once in a process, so the client needs one of its own.
CLIENT = """
import contextlib, json, sys
from metagate.adapters import Call, Unavailable
from tests.servers.google import google_adapter

adapter = google_adapter(json.loads(sys.argv[1]))
for _ in range(3):
    with contextlib.suppress(Unavailable):
        adapter.get_asset(("mysql@us",), Call(60))
assert "google.cloud.datacatalog_v1" not in sys.modules
"""


@pytest.mark.real
def test_a_token_goes_over_tls_and_is_kept_until_it_is_rejected(tmp_path, tokens, pytestconfig):
    fake, seen = Dataplex(), []

    def get_group(request, context):
        seen.append(dict(context.invocation_metadata())["authorization"])
        if len(seen) == 2:
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "")
        return {"name": request.name}

    fake.methods["GetEntryGroup"] = get_group
    authority = Authority(tmp_path)
    issued = authority.issue("server")
    with ThreadPoolExecutor(2) as threads:
        server = grpc.server(threads, [fake.handler()])
        port = server.add_secure_port(
            "127.0.0.1:0", grpc.ssl_server_credentials([(issued.key.read_bytes(), issued.pem.read_bytes())])
        )
        server.start()
        try:
            given = options(tmp_path, tokens.server_port, port)
            subprocess.run(
                [sys.executable, "-c", CLIENT, json.dumps(given)],
                env=os.environ | {"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(authority.pem)},
                cwd=pytestconfig.rootpath,
                check=True,
            )
            assert "TLS certificate" in failure(given)
        finally:
            server.stop(None).wait()
    assert seen == ["Bearer token1", "Bearer token1", "Bearer token2"]
