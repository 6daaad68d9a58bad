"""A real Trino 434, with TrinoOpaPlugin.java in place of the OPA plugin that later releases have."""

import json
import shutil
import subprocess
import sys
import threading
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.servers.processes import Process, free_port, missing

HERE = Path(__file__).parent
HOME = Path(sys.prefix) / "trino-server/opt/trino-server"
JAVA = ["java", "-Xmx2g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
JAVA += ["-XX:ReservedCodeCacheSize=256m", "-Djdk.attach.allowAttachSelf=true"]

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class QueryFailed(Exception):
    """Its text begins with Trino's name for the error, such as PERMISSION_DENIED."""


class Result(NamedTuple):
    rows: list[tuple]
    types: list[str]


class _Relay(BaseHTTPRequestHandler):
    """The event listener's address is fixed when Trino starts, before any test has a gateway."""

    def do_POST(self):
        body = self._body()
        receiver = self.server.receiver
        self.send_response(receiver(self.path, body, dict(self.headers)) if receiver else 200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def _body(self):
        if length := self.headers["Content-Length"]:
            return self.rfile.read(int(length))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_):
        pass


class Trino:
    """It starts with no catalog, and allows everything outside `asking`."""

    def __init__(self, folder):
        if not HOME.is_dir():
            missing("Trino")
        if not shutil.which("javac"):
            missing("a Java development kit")
        self.folder = folder
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.relay = ThreadingHTTPServer(("127.0.0.1", 0), _Relay)
        self.relay.receiver = None
        threading.Thread(target=self.relay.serve_forever, daemon=True).start()
        self._install_plugins()
        self._write_settings(port)
        command = [*JAVA, "-Dconfig=etc/config.properties", "-cp", f"{HOME}/lib/*"]
        self.process = Process([*command, "io.trino.server.TrinoServer"], folder / "trino.log", cwd=folder)

    def wait(self):
        self.process.wait_until(lambda: "SERVER STARTED" in self.process.output(), 240)

    def run(self, sql, user="setup", headers=None):
        headers = {
            "X-Trino-User": user,
            "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME,SESSION_AUTHORIZATION",
        } | (headers or {})
        request = urllib.request.Request(f"{self.url}/v1/statement", sql.encode(), headers)
        rows = []
        while True:
            with _DIRECT.open(request, timeout=120) as reply:
                page = json.load(reply)
            if error := page.get("error"):
                raise QueryFailed(f"{error['errorName']}: {error['message']}")
            rows += map(tuple, page.get("data", ()))
            if "nextUri" not in page:
                return Result(rows, [column["type"] for column in page.get("columns", ())])
            request = urllib.request.Request(page["nextUri"], headers=headers)

    def add_catalog(self, name, connector, properties=None):
        pairs = ", ".join(f"\"{key}\" = '{value}'" for key, value in (properties or {}).items())
        self.run(f"CREATE CATALOG IF NOT EXISTS {name} USING {connector}" + (pairs and f" WITH ({pairs})"))

    @contextmanager
    def asking(self, properties):
        """Have the plugin use these `opa.policy.*` properties."""
        file = self.folder / "opa.properties"
        before = file.read_text()
        file.write_text(_properties(properties))
        try:
            yield
        finally:
            file.write_text(before)

    @contextmanager
    def reporting(self, receiver):
        """`receiver(path, body, headers)` gets the event listener's requests, and gives a status."""
        self.relay.receiver = receiver
        try:
            yield
        finally:
            self.relay.receiver = None

    def _install_plugins(self):
        plugin = self.folder / "plugin/opa"
        services = plugin / "classes/META-INF/services"
        services.mkdir(parents=True)
        (services / "io.trino.spi.Plugin").write_text("TrinoOpaPlugin\n")
        javac = ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", f"{HOME}/lib/*"]
        subprocess.run([*javac, "-d", plugin / "classes", HERE / "TrinoOpaPlugin.java"], check=True)
        for part in ("core", "databind", "datatype-jdk8"):
            [jar] = HOME.glob(f"lib/jackson-{part}-2*.jar")
            (plugin / jar.name).symlink_to(jar)
        for name in ("hive", "memory", "http-event-listener"):
            (plugin.with_name(name)).symlink_to(HOME / "plugin" / name)

    def _write_settings(self, port):
        files = {
            "config": {
                "node.environment": "test",
                "node.bind-ip": "127.0.0.1",
                "node.internal-address": "127.0.0.1",
                "http-server.http.port": port,
                "http-server.log.enabled": "false",
                "discovery.uri": self.url,
                "plugin.dir": self.folder / "plugin",
                "catalog.management": "dynamic",
                "catalog.store": "memory",
                "web-ui.enabled": "false",
                "task.concurrency": 1,
            },
            "access-control": {"access-control.name": "opa", "settings": self.folder / "opa.properties"},
            "event-listener": {
                "event-listener.name": "http",
                "http-event-listener.log-completed": "true",
                "http-event-listener.connect-ingest-uri": (
                    f"http://127.0.0.1:{self.relay.server_port}/api/v1/trino/events"
                ),
                "http-event-listener.connect-http-headers": "Authorization:Bearer secret-of-listener",
            },
        }
        (self.folder / "etc").mkdir()
        (self.folder / "opa.properties").touch()
        for name, properties in files.items():
            (self.folder / f"etc/{name}.properties").write_text(_properties(properties))


def _properties(properties):
    return "".join(f"{key}={value}\n" for key, value in properties.items())


@pytest.fixture(scope="session")
def starting_trino(tmp_path_factory):
    """Name it before other slow servers, so that they start side by side."""
    server = Trino(tmp_path_factory.mktemp("trino"))
    yield server
    server.process.kill()
    server.relay.shutdown()
    server.relay.server_close()


@pytest.fixture(scope="session")
def trino(starting_trino):
    starting_trino.wait()
    return starting_trino
