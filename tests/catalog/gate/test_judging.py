"""What an engine proposes has every column, those too that its user may not see."""

import pytest
from msgspec.structs import replace

from metagate.catalog.gate.judging import assess_shape
from metagate.catalog.lens import Lens
from metagate.catalog.state.pictures import blank_picture
from metagate.policy.question import Subject
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import Baseline
from tests.policy.policies import load

RULES = [
    {"id": "see", "effect": "allow", "actions": ["describe"], "principals": ["*"]},
    {"id": "ssn", "effect": "deny", "actions": ["describe"], "columns": ["ssn"], "principals": ["*"]},
]


def table(**types):
    return Asset(columns=[Column(name=name, type=text, nullable=True) for name, text in types.items()])


@pytest.mark.parametrize(
    ("proposal", "refused"),
    [
        (table(id="int64", ssn="string", note="string"), False),
        (table(id="int64", ssn="int64"), True),
        (table(id="int64"), True),
    ],
)
def test_a_hidden_column_counts_without_being_named(tmp_path, proposal, refused):
    lens = Lens(replace(blank_picture(), index=load(tmp_path, {"rules": RULES})), Subject("ana"))
    baseline = Baseline(name="lake.hr.staff", mode="backward", shapes=[table(id="int64", ssn="string")])
    verdict, blind = assess_shape(baseline, proposal, lens)
    assert bool(verdict.violations) == blind == refused
    assert "ssn" not in str(verdict)
