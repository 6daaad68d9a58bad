"""Apicurio's verdicts. The folder METAGATE_CORPUS has them."""

import json
import os
from pathlib import Path

import pytest

from tests.compatibility.schema_cases import parsed, verdict

pytestmark = pytest.mark.skipif("METAGATE_CORPUS" not in os.environ, reason="METAGATE_CORPUS is not set")

# By the case's name and Apicurio's verdict: ours.
DIFFERENT = {
    # Both sides ask for a string that equals a list, so both accept nothing.
    ("Const", "none"): "both",
    # A string fits the first branch and anything else fits "maxLength", so both sides accept everything.
    ("Complex: anyOf 1", "backward"): "both",
    # A string of seven letters fitted one branch and now fits two, so the new schema refuses it.
    ("Complex: oneOf 1", "backward"): "none",
}


@pytest.mark.parametrize(
    ("format", "name", "different"), [("avro", "avro", {}), ("json_schema", "json", DIFFERENT)]
)
def test_the_verdicts_are_apicurios_but_for_those_listed(format, name, different):
    path = Path(
        os.environ["METAGATE_CORPUS"], "schema-compat", f"apicurio-{name}-compatibility-test-data.json"
    )
    cases = json.loads(path.read_text())["tests"]
    ours = [verdict(parsed(format, case["original"]), parsed(format, case["updated"])) for case in cases]
    assert ours
    assert different == {
        (case["id"], case["compatibility"]): found
        for case, found in zip(cases, ours, strict=True)
        if found != case["compatibility"]
    }
