"""`python -m load_tests` as a team runs it. No test here depends on how fast anything is."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from load_tests.measures import MEASURES
from load_tests.workload import make_policy
from tests.servers.certificates import write_certificates
from tests.servers.gateway import token_entry
from tests.servers.postgres import is_running
from tests.servers.processes import Process, missing

pytestmark = pytest.mark.real

RATES = {"unary": 200, "http": 200, "stream": 200, "batch": 500}


def load(folder, *arguments, token="secret-of-trino"):
    result = subprocess.run(
        [sys.executable, "-m", "load_tests", "--out", folder / "out", *map(str, arguments)],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"METAGATE_TOKEN": token},
        capture_output=True,
        text=True,
    )
    file = folder / "out/results.json"
    return result, json.loads(file.read_text()) if file.exists() else None


@pytest.mark.timeout(900)
def test_every_scenario_runs_and_every_answer_is_right(tmp_path):
    result, results = load(tmp_path, "--smoke")
    if "is not installed" in result.stderr:
        missing(f"a peer ({result.stderr})")
    assert (result.returncode, results["problems"]) == (0, []), result.stdout + result.stderr
    assert [figure["measure"] for figure in results["figures"]] == list(MEASURES)
    checked = {each["traffic"] for each in results["loads"] if each["checked"]}
    assert {"OPA, HTTP", "Cerbos, gRPC", "The metastore directly", "Metagate, gRPC stream"} <= checked
    assert "![Latency against load](latency.png)" in (tmp_path / "out/report.md").read_text()
    assert (tmp_path / "out/latency.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture(scope="module")
def deployment(serve_for_module, tmp_path_factory):
    """The options that point at a server with TLS, a token and the seeded policy of 500 rules."""
    write_certificates(folder := tmp_path_factory.mktemp("deployment"))
    settings = {
        "server": {"grpc": 0, "http": 0, "tls": {"certificate": "server.pem", "key": "server.key"}},
        "auth": {"tokens": [token_entry("trino", "engine")]},
    }
    gateway = serve_for_module(policy=make_policy(500), folder=folder, settings=settings)
    return ["--grpc", gateway.address, "--http", gateway.url[7:], "--ca-file", folder / "ca.pem"]


def against(deployment, folder, limit, *arguments, rates=RATES, **options):
    """With the seeded requests, it is a smoke run, since making all of them takes long."""
    (folder / "slos.json").write_text(json.dumps({"rates": rates, "limits": {"steady.unary_p99": limit}}))
    brief = ["--seconds", 0.2, "--rounds", 1, "--slos", folder / "slos.json"]
    return load(folder, *deployment, *brief, *arguments, **options)


@pytest.mark.parametrize(
    ("limit", "rates", "status", "outcome"),
    [(1e9, RATES, 0, "met"), (0, RATES, 1, "missed"), (1e9, {"http": 50}, 1, "not measured")],
)
def test_the_exit_status_says_whether_a_deployment_meets_its_slos(
    deployment, tmp_path, limit, rates, status, outcome
):
    (tmp_path / "own.yaml").write_text(
        "- {principal: {user: ann}, action: select, resource: lake.sales.orders}"
    )
    result, results = against(deployment, tmp_path, limit, "--requests", tmp_path / "own.yaml", rates=rates)
    assert (result.returncode, results["problems"]) == (status, [])
    assert results["figures"][0]["outcome"] == outcome


def test_answers_from_another_policy_are_found_wrong(deployment, tmp_path):
    assert against(deployment, tmp_path, 1e9, "--smoke", "--rules", 500)[0].returncode == 0
    result, results = against(deployment, tmp_path, 1e9, "--smoke", "--rules", 50_000)
    assert result.returncode == 1
    assert any("wrong answer" in problem for problem in results["problems"])


def test_refused_calls_fail_the_run_and_the_token_is_written_nowhere(deployment, tmp_path):
    result, results = against(deployment, tmp_path, 1e9, "--smoke", token="revoked-secret")
    assert result.returncode == 1
    assert all(kind in str(results["problems"]) for kind in ("unauthenticated", "HTTP 401"))
    assert "revoked-secret" not in result.stdout + result.stderr + str(results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stedy"], 'did you mean "steady"'),
        (["--grpc", "127.0.0.1:1"], 'a rate for "http"; give --http'),
        (["--grpc", "127.0.0.1:1", "--http", "127.0.0.1:1", "reload"], "no scenario for a deployment"),
        (["--rules", "5"], "--rules must be from 500"),
    ],
)
def test_bad_options_are_refused_before_any_load(tmp_path, arguments, message):
    result, results = load(tmp_path, *arguments)
    assert (result.returncode, results) == (2, None)
    assert message in result.stderr


def test_the_seeded_policy_is_written_whatever_the_slos_and_replaces_no_file(tmp_path):
    (slos := tmp_path / "slos.yaml").write_text("rates: {http: 5}\nlimits: {steady.http_p99: 10}")
    file = tmp_path / "policy.json"
    assert load(tmp_path, "--write-policy", file, "--rules", 500, "--slos", slos)[0].returncode == 0
    again, _ = load(tmp_path, "--write-policy", file, "--rules", 600)
    assert (again.returncode, "exists already" in again.stderr) == (2, True)
    assert json.loads(file.read_text()) == make_policy(500)


def test_a_run_that_is_ended_stops_its_servers_and_keeps_its_findings(tmp_path):
    command = [
        sys.executable,
        "-m",
        "load_tests",
        "--smoke",
        "--seconds",
        "60",
        "--out",
        tmp_path,
        "stampede",
        "writes",
    ]
    run = Process(command, tmp_path / "log", cwd=Path(__file__).parents[2])
    try:
        run.wait_until(lambda: "writes ..." in run.output())
        servers = run.wait_until(
            lambda: len(found := psutil.Process(run.popen.pid).children(True)) > 2 and found
        )
    finally:
        assert run.stop() == 1
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["problems"], len(results["figures"])) == (["writes: interrupted"], 1)
    assert not any(is_running(server.pid) for server in servers)
