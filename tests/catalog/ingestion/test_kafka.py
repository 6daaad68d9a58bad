"""Events from Kafka."""

import json
import signal

import pytest

from metagate.gateway.config import read_plan
from metagate.model.errors import InvalidFile
from tests.servers.lineage_events import affected, ask, backlog, emit_with_stock_client, event, trino_event
from tests.servers.processes import eventually, free_port
from tests.servers.stores import listed, run_sql

QUICK = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 300}


def consuming(kafka, name, **more):
    section = {"brokers": kafka.address, "topics": name, "group": name, "properties": QUICK}
    return {"ingestion": {"kafka": section | more}}


def as_json(*events):
    return [json.dumps(one).encode() for one in events]


@pytest.mark.real
def test_the_stock_clients_events_and_trinos_arrive_and_poison_is_set_aside(kafka, serve):
    from openlineage.client.transport.kafka import KafkaConfig, KafkaTransport

    kafka.produce("stock", b"not JSON", None)
    kafka.produce(
        "queries", *as_json({"eventPayload": trino_event("a", "b")}, {"metadata": {"queryState": "QUEUED"}})
    )
    gateway = serve(settings=consuming(kafka, "stock", trino_topics=["queries"]))
    config = KafkaConfig.from_dict({"config": {"bootstrap.servers": kafka.address}, "topic": "stock"})
    emit_with_stock_client(KafkaTransport(config), "orders")
    expected = {"jobs.etl.orders": [], "external.db.orders_mart": ["who"], "jobs.etl.orders_declared": []}
    eventually(lambda: affected(gateway, "external.db.orders", "email") == expected, 90)
    eventually(lambda: affected(gateway, 'external.trino://test."lake.s.a"'), 60)
    [letter] = eventually(lambda: ask(gateway, "IngestionService/ListDeadLetters"), 60)["deadLetters"]
    assert (letter["sender"], "not JSON" in letter["reason"]) == ("kafka stock/0/0", True)
    eventually(lambda: kafka.committed("stock", "queries") == 2, 60)


@pytest.mark.real
def test_no_offset_is_committed_while_the_backlog_is_full_and_a_kill_loses_nothing(kafka, serve):
    settings = consuming(kafka, "held")
    settings["ingestion"]["max_backlog"] = 1
    kafka.produce("held", *as_json(event("first", ["a"])))
    gateway = serve(settings=settings)
    url = f"sqlite:///{gateway.folder / 'metagate.db'}"
    eventually(lambda: affected(gateway, "external.db.a") and kafka.committed("held", "held") == 1, 90)

    def hold_back(name, offset):
        """The graph cannot be written, so one event fills the backlog and the next must wait."""
        run_sql(url, "ALTER TABLE metagate_runs RENAME TO away")
        pauses = gateway.process.output().count("the backlog is full")
        kafka.produce("held", *as_json(event(f"{name}_accepted", ["a"])))
        eventually(lambda: kafka.committed("held", "held") == offset, 60)
        kafka.produce("held", *as_json(event(f"{name}_waiting", ["a"])), *[b"poison"] * 600)
        eventually(lambda: gateway.process.output().count("the backlog is full") > pauses, 60)
        assert kafka.committed("held", "held") == offset

    hold_back("paused", 2)
    eventually(lambda: "\nmetagate_ingestion_backlog 1.0" in gateway.request("/metrics")[1].decode())
    assert "\nmetagate_ingestion_lag_seconds 0.0\n" not in gateway.request("/metrics")[1].decode()
    run_sql(url, "ALTER TABLE away RENAME TO metagate_runs")
    eventually(lambda: len(affected(gateway, "external.db.a")) == 3, 60)
    eventually(lambda: kafka.committed("held", "held") == 603 and not backlog(gateway), 60)
    hold_back("killed", 604)
    gateway.process.send(signal.SIGKILL)
    run_sql(url, "ALTER TABLE away RENAME TO metagate_runs")
    gateway.stop()
    gateway = serve(folder=gateway.folder, settings=settings)
    eventually(lambda: len(affected(gateway, "external.db.a")) == 5, 90)
    eventually(lambda: kafka.committed("held", "held") == 1_205 and not backlog(gateway), 60)
    letters = listed(gateway, "IngestionService/ListDeadLetters", "deadLetters")
    assert len({letter["sender"] for letter in letters}) == 1_200


@pytest.mark.real
@pytest.mark.parametrize("more", [{}, {"ssl.key.password": "Hunter-2000", "acks.typo": "Hunter-2000"}])
def test_a_broker_that_is_down_or_a_bad_property_is_logged_without_secrets_and_stops_nothing(serve, more):
    login = {"security.protocol": "sasl_plaintext", "sasl.mechanism": "PLAIN", "sasl.username": "ann"}
    properties = login | {"sasl.password": "Hunter-2000", "debug": "all"} | more
    section = {"brokers": f"127.0.0.1:{free_port()}", "topics": "t", "properties": properties}
    gateway = serve(settings={"ingestion": {"kafka": section}})
    gateway.wait_for_log("the job kafka failed")
    assert ("acks.typo" if more else "Connection refused") in gateway.process.output()
    assert gateway.request("/readyz")[0] == 200
    assert gateway.stop() == 0
    assert "Hunter-2000" not in gateway.process.output()


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"topics": "t"}, "brokers"),
        ({"brokers": "b"}, "needs topics"),
        ({"brokers": "b", "topics": "a b"}, "a topic's name"),
        ({"brokers": "b", "topics": "t", "trino_topics": "t"}, "also in topics"),
        ({"brokers": "b", "topics": "t", "properties": {"enable.auto.commit": True}}, "is set by Metagate"),
    ],
)
def test_a_bad_section_is_refused_with_its_cause(tmp_path, section, cause):
    (file := tmp_path / "metagate.yaml").write_text(json.dumps({"ingestion": {"kafka": section}}))
    with pytest.raises(InvalidFile, match=cause):
        read_plan(file)
