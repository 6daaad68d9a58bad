"""Pushing events over HTTP."""

import gzip
import json
import os
import signal
import urllib.error
import urllib.request
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers.gateway import bearer, token_entry
from tests.servers.lineage_events import (
    JSON,
    affected,
    ask,
    backlog,
    by_column,
    dataset,
    drained,
    emit_with_stock_client,
    event,
    push,
    source,
    trino_event,
)
from tests.servers.processes import eventually
from tests.servers.stores import pause_outside_a_write

ROOT, ENGINE, READER = (dict(bearer(name)) for name in ("root", "spark", "ann"))
SINGLE, BATCH, TRINO = "/api/v1/lineage", "/api/v1/lineage/batch", "/api/v1/trino/events"
MAX_BACKLOG = 300
POLICY = {
    "rules": [
        {
            "id": "own",
            "effect": "allow",
            "actions": ["insert"],
            "resource": "jobs.etl.ann*",
            "principals": ["user:ann"],
        }
    ]
}


@pytest.fixture(scope="module")
def gateway(serve_for_module):
    tokens = [token_entry("root", "administrator"), token_entry("spark", "engine"), token_entry("ann")]
    settings = {"auth": {"tokens": tokens}, "ingestion": {"max_backlog": MAX_BACKLOG}}
    return serve_for_module(policy=POLICY, settings=settings)


def downstream(gateway, name, column=""):
    drained(gateway, ROOT)
    return affected(gateway, f"external.db.{name}", column, ROOT)


def test_one_event_becomes_edges_by_column(gateway):
    mart = dataset(
        "mart", columnLineage=by_column(who=[source("orders", "email")], n=[source("orders", "id")])
    )
    assert push(gateway, event("build", ["orders"], [mart]), headers=ENGINE) == (200, {})
    assert downstream(gateway, "orders", "email") == {"jobs.etl.build": [], "external.db.mart": ["who"]}


def test_a_batch_keeps_its_good_events_and_names_the_others(gateway):
    batch = [event("first", ["b1"]), 5, {"job": {"name": "x"}}, {}, event("second", ["b1"])]
    status, reply = push(gateway, batch, BATCH, ENGINE)
    assert (status, reply["status"]) == (200, "partial_success")
    assert reply["summary"] == {
        "received": 5,
        "successful": 2,
        "failed": 3,
        "retriable": 0,
        "non_retriable": 3,
    }
    assert [(one["index"], one["retriable"]) for one in reply["failed_events"]] == [
        (1, False),
        (2, False),
        (3, False),
    ]
    assert "`namespace`" in reply["failed_events"][1]["reason"]
    assert downstream(gateway, "b1").keys() == {"jobs.etl.first", "jobs.etl.second"}
    assert push(gateway, [], BATCH, ENGINE)[1]["status"] == "success"


@pytest.mark.parametrize(
    ("name", "encoding", "encode"),
    [
        ("gzip", "gzip", lambda text: gzip.compress(text.encode())),
        ("members", "GZIP", lambda text: gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode())),
        ("deflate", "deflate", lambda text: zlib.compress(text.encode())),
        ("bare", "deflate", lambda text: zlib.compress(text.encode(), wbits=-15)),
        ("marked", "identity", lambda text: text.encode("utf-8-sig")),
        ("wide", "identity", lambda text: text.encode("utf-16")),
    ],
)
def test_a_body_may_be_compressed_or_saved_by_an_editor(gateway, name, encoding, encode):
    body = encode("\r\n" + json.dumps([event(name, [name])]))
    assert (
        push(gateway, body, BATCH, ENGINE | {"Content-Encoding": encoding})[1]["summary"]["successful"] == 1
    )
    assert downstream(gateway, name) == {f"jobs.etl.{name}": []}


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b"", {}, 400, "not JSON"),
        (b'{"job": ', {}, 400, "not JSON"),
        (b'{"eventType": "START"}', {}, 400, "neither a job nor a dataset"),
        (b"[" + b"{}," * 10_000 + b"{}]", {}, 400, "too many events in a batch: 10,001"),
        (b"{}", {"Content-Encoding": "gzip"}, 400, "cannot be decoded"),
        (gzip.compress(b"{}")[:-4], {"Content-Encoding": "gzip"}, 400, "cannot be decoded"),
        (gzip.compress(bytes(17 << 20), 1), {"Content-Encoding": "gzip"}, 413, "limit of 16 MiB"),
        (b"{}", {"Content-Encoding": "br"}, 415, "gzip"),
        (b"{}", {"Content-Type": "text/plain"}, 415, "application/json"),
        (b"{}", {"Authorization": "Bearer wrong"}, 401, "token"),
    ],
    ids=range(10),
)
def test_what_is_refused_says_why(gateway, body, headers, status, cause):
    found, reply = push(gateway, body, SINGLE, ENGINE | headers)
    assert (found, cause in reply["message"]) == (status, True), reply


def test_events_are_only_posted(gateway):
    assert gateway.request(SINGLE, None, ENGINE)[0] == 405


def test_a_reader_may_report_only_the_jobs_that_it_may_insert_into(gateway):
    status, reply = push(gateway, event("other", ["r1"]), headers=READER)
    assert (status, reply["message"]) == (403, "this needs insert on jobs.etl.other, or the engine role")
    batch = [event("ann_daily", ["r1"]), event("other", ["r1"]), {"dataset": dataset("r1")}]
    assert [one["index"] for one in push(gateway, batch, BATCH, READER)[1]["failed_events"]] == [1, 2]
    assert downstream(gateway, "r1") == {"jobs.etl.ann_daily": []}
    assert push(gateway, trino_event("a", "b"), TRINO, READER)[0] == 403
    assert gateway.post("IngestionService/ListDeadLetters", {}, ENGINE)[0] == 403


def test_trinos_writes_link_tables_without_a_job(gateway):
    assert push(gateway, trino_event("a", "b"), TRINO, ENGINE) == (200, {})
    assert push(gateway, event("j"), TRINO, ENGINE)[0] == 400
    drained(gateway, ROOT)
    found = affected(gateway, 'external.trino://test."lake.s.a"', "x", ROOT)
    assert found == {'external.trino://test."lake.s.b"': ["y"]}


def test_requests_that_arrive_together_are_all_kept(gateway):
    with ThreadPoolExecutor(20) as threads:
        replies = threads.map(
            lambda at: push(gateway, event(f"many{at}", ["m1"]), headers=ENGINE), range(100)
        )
        assert {status for status, _ in replies} == {200}
    assert len(downstream(gateway, "m1")) == 100


def metric(gateway, name):
    lines = gateway.request("/metrics", None, ROOT)[1].decode().splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(f"metagate_{name}"))


def test_a_full_backlog_pushes_back_until_it_is_worked_off(gateway):
    drained(gateway, ROOT)
    background = gateway.pid_of("background")
    pause_outside_a_write(background, gateway.folder / "metagate.db")
    try:
        assert (
            push(gateway, [event(f"full{at}", ["f1"]) for at in range(MAX_BACKLOG)], BATCH, ENGINE)[0] == 200
        )
        request = urllib.request.Request(
            gateway.url + SINGLE, json.dumps(event("late", ["f1"])).encode(), JSON | ENGINE
        )
        with pytest.raises(urllib.error.HTTPError) as caught:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        with caught.value as refusal:
            assert (refusal.code, refusal.headers["Retry-After"]) == (429, "1")
            assert "the backlog is full, with 300 events" in refusal.read().decode()
        assert push(gateway, {"metadata": {"queryState": "FINISHED"}}, TRINO, ENGINE)[0] == 200
        assert backlog(gateway, ROOT) == MAX_BACKLOG
        assert "oldestTime" in ask(gateway, "IngestionService/GetBacklog", headers=ROOT)
    finally:
        os.kill(background, signal.SIGCONT)
    assert len(downstream(gateway, "f1")) == MAX_BACKLOG
    assert push(gateway, event("late", ["f1"]), headers=ENGINE)[0] == 200


def test_calls_and_dead_letters_are_in_the_metrics(gateway):
    assert push(gateway, event("j") | {"eventTime": "soon"}, headers=ENGINE)[0] == 200
    eventually(lambda: metric(gateway, "ingestion_dead_letters") == 1)
    assert metric(gateway, 'requests_total{code="ok",method="OpenLineage"}') >= 1
    eventually(lambda: metric(gateway, "ingestion_backlog") == metric(gateway, "ingestion_lag_seconds") == 0)


@pytest.mark.real
@pytest.mark.parametrize("compression", [None, "gzip"])
def test_the_stock_python_client_is_understood(gateway, compression):
    from openlineage.client.transport.http import HttpConfig, HttpTransport

    auth = {"type": "api_key", "apiKey": "secret-of-spark"}
    transport = HttpTransport(
        HttpConfig.from_dict({"url": gateway.url, "auth": auth, "compression": compression})
    )
    name = f"stock_{compression}"
    try:
        emit_with_stock_client(transport, name)
    finally:
        transport.close()
    assert downstream(gateway, name, "email") == {
        f"jobs.etl.{name}": [],
        f"external.db.{name}_mart": ["who"],
        f"jobs.etl.{name}_declared": [],
    }
    assert downstream(gateway, f"{name}_alone") == {}
