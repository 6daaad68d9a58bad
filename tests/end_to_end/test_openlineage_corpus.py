"""Events that real Spark, Airflow and others sent. The folder METAGATE_CORPUS has them."""

import json
import os
import random
from pathlib import Path

import pytest

from metagate.model.names import format_name, parse_name
from tests.servers.lineage_events import affected, ask, drained, ingest, push

pytestmark = [
    pytest.mark.real,
    pytest.mark.skipif("METAGATE_CORPUS" not in os.environ, reason="METAGATE_CORPUS is not set"),
]


@pytest.fixture(scope="module")
def files():
    found = sorted(Path(os.environ["METAGATE_CORPUS"], "openlineage-events").rglob("*.json"))
    assert found
    return found


def spellings(dataset):
    symlinks = dataset.get("facets", {}).get("symlinks", {}).get("identifiers", [])
    return {one["name"].strip("/") for one in [dataset, *symlinks]}


def node_of(dataset, nodes):
    [found] = [name for name in nodes if parse_name(name)[-1].strip("/") in spellings(dataset)]
    return found


def test_each_event_alone_gives_the_edges_that_it_states(serve, files):
    gateway = serve()
    events = [json.loads(file.read_bytes()) for file in files]
    jobs = {f"jobs.corpus.j{at}": one for at, one in enumerate(events) if "job" in one}
    for name, one in jobs.items():
        one["job"] |= {"namespace": "corpus", "name": parse_name(name)[-1]}
    ingest(gateway, *events)
    assert ask(gateway, "IngestionService/ListDeadLetters") == {}
    assert affected(gateway, "external.my-dataset-namespace.my-dataset-name", "col_a") == {}
    columns = 0
    for job, one in jobs.items():
        read, written = (affected(gateway, job, upstream=way, max_depth=1) for way in (True, False))
        outputs = one.get("outputs", [])
        stated = [
            (source, output, column)
            for output in outputs
            for column, field in output.get("facets", {}).get("columnLineage", {}).get("fields", {}).items()
            for source in field["inputFields"]
        ]
        inputs = {
            each["name"]: each for each in [*(source for source, _, _ in stated), *one.get("inputs", [])]
        }
        assert {node_of(each, read) for each in inputs.values()} == read.keys(), job
        assert {node_of(each, written) for each in outputs} == written.keys(), job
        for source, output, column in stated:
            reached = affected(gateway, node_of(inputs[source["name"]], read), source["field"], max_depth=2)
            assert job in reached
            assert column in reached[node_of(output, written)], (job, source)
            columns += 1
    assert columns > 50


def test_the_files_as_they_are_shuffled_and_twice_give_each_pipeline(serve, files):
    gateway = serve()
    for file in random.Random(1).sample(files * 2, 2 * len(files)):
        assert push(gateway, file.read_bytes()) == (200, {}), file
    drained(gateway)
    assert ask(gateway, "IngestionService/ListDeadLetters") == {}

    def reached(namespace, name, column=""):
        found = affected(gateway, format_name(("external", namespace, name)), column)
        return {parse_name(one)[-1].rpartition("/")[2]: columns for one, columns in found.items()}

    assert reached("gs://mock-bucket", "test.csv", "b") == {
        **{f"BQ.{task}": [] for task in ("upload", "copy", "download")},
        **{name: ["b"] for name in ("mock-project.test.upload", "mock-project.test.upload_cp", "result.csv")},
    }
    assert reached("gs://mock-bucket", "uploaded_data.txt").keys() == {
        *(f"gcs_hook.{task}" for task in ("copy_task", "download_to_data", "compose_task")),
        *("copy_of_uploaded_data.txt", "compose_result.txt"),
    }
    assert reached("hive://dataproc-producer-test-m:9083", "default.t1", "a")["default.t2"] == ["a"]
    assert reached("file", "/tmp/cll_test/cll_source2", "c")["tbl1"] == ["agg"]
    assert reached("bigquery", "bigquery-public-data.samples.shakespeare", "word_count")["1729097570970"] == [
        "sum(word_count)",
        "word",
    ]
