import time
from contextlib import closing

import pytest

from metagate.catalog.gate.overrides import LIFETIME_SECONDS, honour, record_override
from metagate.compatibility.proposals import assess
from metagate.compatibility.verdicts import conclude
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import Baseline, Consumer


def table(names):
    return Asset(columns=[Column(name=name, type="string", nullable=True) for name in names])


def keeping(names, name="lake.sales.orders"):
    """The verdict on leaving these of the columns a, b and c, or on a drop."""
    verdict = assess(Baseline(name=name, shapes=[table("abc")]), table(names) if names else None)
    conclude(verdict, [Consumer(name="bi.board")])
    return verdict


@pytest.fixture(scope="module")
def at_the_door(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("store") / "store.db")) as store:
        store.set_up()
        with store.write(Intent("override")) as transaction:
            record_override(transaction, keeping("a"), "agreed with BI")

        def outcome(verdict):
            with store.view() as view:
                honour(view, verdict)
            return verdict.outcome

        yield outcome


def test_an_override_lets_its_change_through_whole_or_in_steps(at_the_door):
    assert at_the_door(keeping("a")) == at_the_door(keeping("ab")) == "overridden"


def test_it_lets_no_other_change_through(at_the_door):
    others = [keeping("bc"), keeping("ad"), keeping(""), keeping("a", "lake.sales.Orders")]
    assert [at_the_door(one) for one in others] == ["rejected"] * 4


def test_it_runs_out(at_the_door, monkeypatch):
    later = time.time() + LIFETIME_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    assert at_the_door(keeping("a")) == "rejected"
