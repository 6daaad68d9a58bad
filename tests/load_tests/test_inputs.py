"""The files that a team writes for the load tests."""

from pathlib import Path

import pytest

import load_tests
from load_tests.inputs import read_requests, read_slos
from metagate.model.errors import InvalidFile

RATES = "rates: {unary: 500}\n"


def test_the_slo_file_holds_the_design_targets():
    slos = read_slos(Path(load_tests.__file__).with_name("slos.yaml"))
    assert slos.rates == {"unary": 500, "http": 2000, "stream": 3000, "batch": 10_000}
    assert (slos.limits["cost.http_to_opa"], slos.limits["steady.batch_p99"]) == (0.8, 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", 'the key "rates" is missing'),
        (RATES + "limits: {}", "2: limits: is empty"),
        (RATES + "limits:\n  steady.unary_p9: 10", 'did you mean "steady.unary_p99"'),
        (RATES + "limits: {steady.unary_p99: fast}", "valid number"),
        (RATES + "limits: {steady.unary_p99: .inf}", "number"),
        ("rates: {unary: 0}\nlimits: {start.first: 1}", "greater than 0"),
        ("rates: {unray: 5}\nlimits: {start.first: 1}", 'rates.unray: unknown door .*mean "unary"'),
    ],
)
def test_a_bad_slo_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "slos.yaml").write_text(text)
    with pytest.raises(InvalidFile, match=message):
        read_slos(tmp_path / "slos.yaml")


@pytest.mark.parametrize("start", ["", "requests:\n"])
def test_requests_are_a_list_or_a_batch(tmp_path, start):
    (file := tmp_path / "requests.yaml").write_text(start + "- {resource: a.b, column_types: {c: int}}\n")
    assert read_requests(file) == [{"resource": "a.b", "columnTypes": {"c": "int"}}]
    file.write_text(start + "- {resource: a.b}\n- {resorce: a.b}\n")
    with pytest.raises(InvalidFile, match=rf"yaml:{2 + bool(start)}: .*resorce"):
        read_requests(file)
