"""`metagate serve`, with authentication, the audit and the metrics on."""

import hashlib
import json
import re
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import psutil

from load_tests.generator.wires import Endpoint
from load_tests.servers.process import ROOT, Server, Site, running
from load_tests.workload import MOUNTS, Json

TOKENS = {role: secrets.token_urlsafe(32) for role in ("engine", "administrator")}
_READY = re.compile(r"serving gRPC on \S+:(\d+) and HTTP on \S+:(\d+)\n")


class Doors(NamedTuple):
    grpc: Endpoint
    http: Endpoint


@dataclass
class Gateway:
    server: Server
    doors: Doors
    """As an engine."""
    administrator: Endpoint
    start_seconds: float
    policy_file: Path

    def policies_loaded(self) -> int:
        return self.server.log().count(" is in force, with ")

    def await_query_process(self) -> None:
        """If one is starting. It builds its own index, which is no part of any one query."""
        if "query process is starting" in self.server.log():
            self.server.wait_until(lambda: "query process has pid" in self.server.log())

    def pid_of(self, name: str) -> int:
        return int(re.findall(rf"{name} has pid (\d+)", self.server.log())[-1])

    def serves(self, pid: int) -> bool:
        sockets = psutil.Process(pid).net_connections("tcp")
        return any(
            each.status == psutil.CONN_LISTEN and self.doors.grpc.port in each.laddr for each in sockets
        )


def made_up_mounts(**options: object) -> Json:
    """The workload's 100,000 tables."""
    return {f"m{number}": {"adapter": "made-up", **options} for number in range(MOUNTS)}


@contextmanager
def gateway(site: Site, policy: bytes, *, workers: int = 1, **settings: object) -> Iterator[Gateway]:
    entries = [
        {"name": role, "role": role, "sha256": hashlib.sha256(token.encode()).hexdigest()}
        for role, token in TOKENS.items()
    ]
    config = {
        "server": {"grpc": 0, "http": 0, "workers": workers},
        "policy": "policy.json",
        "auth": {"tokens": entries},
        **settings,
    }
    if isinstance(mounts := config.get("mounts"), dict):
        # A crawl would disturb every scenario that does not ask for one.
        config["mounts"] = {name: {"crawl": "off"} | options for name, options in mounts.items()}
    (site.folder / "policy.json").write_bytes(policy)
    (site.folder / "metagate.yaml").write_text(json.dumps(config))
    _install_adapter(site.folder)
    began = time.monotonic()
    command = [sys.executable, "-m", "metagate", "serve", "--config", "metagate.yaml"]
    with running(command, site, PYTHONPATH=str(ROOT)) as server:
        ports = server.wait_until(lambda: _READY.search(server.log())).groups()
        doors = Doors(*(Endpoint("127.0.0.1", int(port), bearer(TOKENS["engine"])) for port in ports))
        administrator = replace(doors.grpc, headers=bearer(TOKENS["administrator"]))
        seconds = time.monotonic() - began
        yield Gateway(server, doors, administrator, seconds, site.folder / "policy.json")


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def _install_adapter(folder: Path) -> None:
    """`python -m` finds distributions in its working folder."""
    (info := folder / "made_up-1.dist-info").mkdir(exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: made-up\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[metagate.adapters]\nmade-up = load_tests.servers.made_up:MadeUp\n"
    )
