"""A real `metagate serve` process."""

import hashlib
import json
import re
import sys
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest

from metagate.v1 import (
    audit_pb2_grpc,
    catalog_pb2_grpc,
    crawl_pb2_grpc,
    events_pb2_grpc,
    governance_pb2_grpc,
    history_pb2_grpc,
    ingestion_pb2_grpc,
    lineage_pb2_grpc,
    policy_pb2_grpc,
    registration_pb2_grpc,
)
from tests.servers.processes import Process, eventually

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Gateway:
    """`address` is the gRPC one; `catalog`, `policy` and so on are stock stubs on it."""

    def __init__(self, folder, mounts=None, policy="", settings=None, program=None, **options):
        self.folder = folder
        self.write_policy(policy)
        self.write_config(mounts, settings)
        command = [
            *(program or [sys.executable, "-m", "metagate"]),
            "serve",
            "--config",
            folder / "metagate.yaml",
        ]
        (folder / "server.log").unlink(missing_ok=True)
        self.process = Process(command, folder / "server.log", **options)
        ready = re.compile(r"serving gRPC on (\S+) and HTTP on (\S+)\n")
        self.address, http = self.process.wait_until(lambda: ready.search(self.process.output())).groups()
        self.url = f"http://{http}"
        self.channel = grpc.insecure_channel(self.address, [("grpc.max_receive_message_length", -1)])
        self.catalog = catalog_pb2_grpc.CatalogServiceStub(self.channel)
        self.policy = policy_pb2_grpc.PolicyServiceStub(self.channel)
        self.governance = governance_pb2_grpc.GovernanceServiceStub(self.channel)
        self.audit = audit_pb2_grpc.AuditServiceStub(self.channel)
        self.crawl = crawl_pb2_grpc.CrawlServiceStub(self.channel)
        self.events = events_pb2_grpc.EventServiceStub(self.channel)
        self.history = history_pb2_grpc.HistoryServiceStub(self.channel)
        self.ingestion = ingestion_pb2_grpc.IngestionServiceStub(self.channel)
        self.lineage = lineage_pb2_grpc.LineageServiceStub(self.channel)
        self.registration = registration_pb2_grpc.RegistrationServiceStub(self.channel)

    def pid_of(self, name):
        """The latest process that the supervisor started as `worker-N` or `background`."""
        return int(re.findall(rf"{name} has pid (\d+)", self.process.output())[-1])

    def write_config(self, mounts, settings=None):
        # Many tests count a source's calls, so a mount is crawled only if it says `"crawl": "on"`.
        mounts = {name: {"crawl": "off"} | options for name, options in (mounts or {}).items()}
        config = {"server": {"grpc": 0, "http": 0}, "policy": "policy.yaml", "mounts": mounts}
        (self.folder / "metagate.yaml").write_text(json.dumps(config | (settings or {})))

    def write_policy(self, policy):
        (self.folder / "policy.yaml").write_text(policy if isinstance(policy, str) else json.dumps(policy))

    def wait_for_log(self, text):
        eventually(lambda: text in self.process.output())

    def post(self, method, body, headers=None):
        """Call `Service/Method` over HTTP. Gives the status and the JSON reply."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} | (headers or {})
        status, reply = self.request(f"/metagate.v1.{method}", data, headers)
        return status, json.loads(reply)

    def request(self, path, data=None, headers=None):
        try:
            with _DIRECT.open(
                urllib.request.Request(self.url + path, data, headers or {}), timeout=60
            ) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()

    def stop(self):
        self.channel.close()
        return self.process.stop()


def _starter(tmp_path_factory):
    with ExitStack() as stack:

        def start(mounts=None, policy="", folder: Path | None = None, **options):
            gateway = Gateway(folder or tmp_path_factory.mktemp("gateway"), mounts, policy, **options)
            stack.callback(gateway.stop)
            return gateway

        yield start


@pytest.fixture
def serve(tmp_path_factory):
    """`serve(mounts, policy)` starts a server that lasts for the test. `policy` is YAML text or a dict."""
    yield from _starter(tmp_path_factory)


@pytest.fixture(scope="module")
def serve_for_module(tmp_path_factory):
    """Like `serve`, for a server that a module's tests share: a start takes about a second."""
    yield from _starter(tmp_path_factory)


def token_entry(name, role="reader", **keys):
    """For `auth.tokens`. `bearer(name)` is the metadata that goes with it."""
    return {
        "name": name,
        "role": role,
        "sha256": hashlib.sha256(f"secret-of-{name}".encode()).hexdigest(),
        **keys,
    }


def bearer(name):
    return [("authorization", f"Bearer secret-of-{name}")]


def refusal(call, request, **options):
    """The status code, in lower case, and the message with which a gRPC call fails."""
    with pytest.raises(grpc.RpcError) as caught:
        call(request, **options)
    return caught.value.code().name.lower(), caught.value.details()
