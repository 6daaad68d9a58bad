import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from metagate.client import Client
from metagate.v1.registration_pb2 import Registration

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module()


@pytest.fixture
def client(server):
    with Client(server.address) as client:
        yield client


@contextmanager
def watching(server, *arguments):
    command = [sys.executable, "-m", "metagate", "watch", "--address", server.address, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline() == "watching; Ctrl-C stops\n"
            yield process
        finally:
            process.kill()


def test_it_prints_a_line_for_each_event_and_at_ctrl_c_the_cursor_to_go_on_from(server, client):
    with watching(server, "app") as process:
        for column in ("old", "new"):
            columns = [{"name": column, "type": "string"}]
            asset = {"name": "app.t", "kind": "table", "declared_owner": "group:app", "columns": columns}
            client.register_assets([Registration(asset=asset)])
        line = process.stdout.readline()
        assert line.endswith(" UTC  schema_changed  app.t  - old string, + new string  affects group:app\n")
        revision = client.set_tags("app.t", column="[red]new", add=["a", "b"]).revision
        line = process.stdout.readline()
        assert line.endswith(f"tag_added  app.t  column [red]new  a, b  revision {revision}  by local\n")
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out, err.split()[:-1]) == (
        0,
        "",
        ["to", "go", "on", "from", "here,", "pass", "--cursor"],
    )
    client.set_tags("app.meanwhile", add=["x"])
    with watching(server, "--cursor", err.split()[-1], "--json", "--type", "tag_added") as process:
        assert json.loads(process.stdout.readline())["name"] == "app.meanwhile"
        process.stdout.close()
        client.set_tags("app.unread", add=["x"])
        assert (process.wait(60), process.stderr.read()) == (128 + signal.SIGPIPE, "")


def test_a_bad_type_or_a_lost_cursor_ends_it_with_the_cause(server, metagate):
    outcome = metagate("watch", "--address", server.address, "--type", "dropped")
    assert (outcome.code, "asset_dropped" in outcome.err) == (2, True)
    outcome = metagate("watch", "--address", server.address, "--cursor", "0" * 24)
    assert (outcome.code, "no longer kept" in outcome.err) == (5, True)
