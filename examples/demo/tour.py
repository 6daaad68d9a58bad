"""What the demo shows and suggests. It runs the very commands that it prints."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

from rich.console import Console

from examples.demo.pipeline import MART, ORDERS, TOPIC
from examples.demo.server import Server
from metagate.client import Client, make_principal
from metagate.client.connection import DEFAULT_ADDRESS
from metagate.v1.policy_pb2 import DecideRequest

_CUSTOMERS = "shop.main.customers"
_ANALYST = ["--group", "analysts"]
_SUPPORT = ["--group", "support", "--attribute", "region=EU"]

_console = Console(highlight=False)


class Tour:
    def __init__(self, server: Server, folder: Path) -> None:
        self._server = server
        self._folder = folder
        self._program = _short(Path(sysconfig.get_path("scripts"), "metagate"))
        usual = server.grpc_address == DEFAULT_ADDRESS and "METAGATE_ADDRESS" not in os.environ
        self._address = [] if usual else ["--address", server.grpc_address]

    def show(self) -> None:
        _heading(
            "One namespace: SQLite, and local stand-ins for Glue (aws), Dataplex (gcp) and Eureka (services)"
        )
        _run(self._metagate("tree"))
        _heading("One table in DuckDB, as an analyst sees it: every row, personal data masked, no card")
        _run(self._engine(*_ANALYST))
        _heading("The same table as EU support sees it: their region only, with contact details")
        _run(self._engine(*_SUPPORT))
        _heading("What breaks if the topic's email field changes, and whom to tell")
        _run(self._metagate("impact", TOPIC, "--column", "email"))
        _heading("The mart calls its copy `contact`. The tag has followed it there, and so has the mask")
        _run(self._metagate("decide", MART, *_ANALYST))
        _heading("The gate, asked about a migration that drops a column")
        _run(
            self._metagate(
                "check", "aws.marts.daily_revenue", "--schema", _short(self._folder / "change.sql")
            )
        )
        _heading("Decision latency on this machine, just now: gRPC round trips from Python, one at a time")
        self._measure()

    def suggest(self) -> None:
        _heading("Try these in another terminal")
        policy, tests = _short(self._folder / "policy.yaml"), _short(self._folder / "policy-tests.yaml")
        question = {"principal": {"groups": ["analysts"]}, "action": "select", "resource": _CUSTOMERS}
        for command in (
            self._metagate("mounts"),
            self._metagate("tree", *_ANALYST),
            self._metagate("show", "aws.web.page_views"),
            self._metagate("show", "aws.web.page_views", "--filter", "year = 2025"),
            self._metagate("decide", "aws.web.signups", *_ANALYST, "--dialect", "spark"),
            self._metagate("decide", "gcp.marketing.subscribers", *_ANALYST),
            self._metagate("show", "services.default.CHECKOUT"),
            self._metagate("explain", _CUSTOMERS, *_SUPPORT),
            self._metagate("search", "revenue", "--facets"),
            self._metagate("impact", "services.default.CHECKOUT"),
            self._metagate("impact", "bi.revenue", "--upstream", "--format", "mermaid"),
            self._metagate("show", MART),
            self._metagate("tag", "add", ORDERS, "pii.location", "--column", "country", "--dry-run"),
            self._metagate("history", ORDERS),
            self._metagate("show", ORDERS, "--trust"),
            self._metagate("definition", "list", "--pending"),
            self._metagate("team", "list"),
            self._engine("--group", "finance"),
            [self._program, "policy", "test", tests],
            self._curl("PolicyService/Decide", json.dumps(question)),
        ):
            _console.out(f"  {shlex.join(command)}")
        _console.out(f"\nEdit {policy} and ask again: the server reloads it.")

    def _metagate(self, *arguments: str) -> list[str]:
        return [self._program, *arguments, *self._address]

    def _engine(self, *principal: str) -> list[str]:
        script = Path(__file__).parents[1] / "duckdb_engine.py"
        database = _short(self._folder / "shop.db")
        elsewhere = [] if database == ".demo/shop.db" else ["--database", database]
        return [
            _short(Path(sys.executable)),
            _short(script),
            _CUSTOMERS,
            *principal,
            *elsewhere,
            *self._address,
        ]

    def _curl(self, method: str, body: str) -> list[str]:
        url = f"http://{self._server.http_address}/metagate.v1.{method}"
        return ["curl", "-sS", "--noproxy", "*", url, "-H", "Content-Type: application/json", "-d", body]

    def _measure(self) -> None:
        principal = make_principal(groups=["support"], attributes={"region": "EU"})
        with Client(self._server.grpc_address) as client:
            types = {column.name: column.type for column in client.get_asset(_CUSTOMERS).asset.columns}
            request = DecideRequest(
                principal=principal, action="select", resource=_CUSTOMERS, columns=types, column_types=types
            )
            _time(
                f"Decide, {len(types)} columns",
                1000,
                lambda: client.decide(principal, "select", _CUSTOMERS, columns=types, column_types=types),
            )
            _time("DecideBatch of 100", 100, lambda: client.decide_batch([request] * 100))


def _time(label: str, count: int, call: Callable[[], object]) -> None:
    call()  # The first call renders the masks' SQL, which the server then keeps.
    milliseconds = []
    for _ in range(count):
        start = time.perf_counter()
        call()
        milliseconds.append(1000 * (time.perf_counter() - start))
    percentiles = statistics.quantiles(milliseconds, n=100, method="inclusive")
    _console.out(f"{label:20}median {percentiles[49]:.2f} ms, p99 {percentiles[98]:.2f} ms ({count:,} calls)")


def _heading(text: str) -> None:
    _console.out(f"\n{text}", style="bold")


def _run(command: list[str]) -> None:
    _console.out(f"$ {shlex.join(command)}", style="dim")
    # An edited policy may refuse a step. The command says so, and the tour goes on.
    subprocess.run(command, check=False)


def _short(path: Path) -> str:
    path = path.absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
