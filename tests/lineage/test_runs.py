"""Which of a job's runs count."""

import json
import random
from functools import reduce

import pytest

from metagate.lineage.openlineage import read_event
from metagate.lineage.runs import MOST_RUNS, with_run
from metagate.model.errors import InvalidArgument
from tests.lineage.statements import statement_of
from tests.servers.lineage_events import BEGINNING, by_column, dataset, event, source

NOW = BEGINNING + 1_000
YEAR = 365 * 86_400


def fold(events):
    return reduce(with_run, (read_event(json.dumps(one).encode(), NOW) for one in events), [])


def ends(events):
    said = statement_of(fold(events))
    return tuple("".join(node.ref.name for node in nodes) for nodes in (said.inputs, said.outputs))


def of(run, kind, at, inputs="", outputs=""):
    return event("j", inputs, outputs, kind, run, at)


GOOD = of("good", "COMPLETE", 10, "a", "b")


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([of("new", "COMPLETE", 20, "c", "d")], ("c", "d")),
        ([of("old", "COMPLETE", 5, "c", "d")], ("a", "b")),
        ([of("good", "START", 9, "c")], ("ac", "b")),
        ([of("new", "START", 20, "c"), of("new", "COMPLETE", 21, "", "d")], ("c", "d")),
        ([of("new", "START", 20, "c", "d"), of("new", "COMPLETE", 21)], ("c", "d")),
        ([of("new", "START", 20, "c")], ("ac", "b")),
        ([of("new", "START", 20, "c"), of("new", "FAIL", 21, "", "d")], ("a", "b")),
        ([of("new", "ABORT", 21, "c", "d")], ("a", "b")),
        ([of("new", "START", 20), of("new", "COMPLETE", 21)], ("a", "b")),
        ([of("long", "START", 5, "c"), of("long", "COMPLETE", 30, "", "d")], ("c", "d")),
        ([of("lost", "START", 5, "c")], ("a", "b")),
    ],
    ids=[
        "a newer run replaces",
        "an older one does not",
        "events add up",
        "before they replace",
        "also when the last is empty",
        "an open run adds",
        "until it fails",
        "or is aborted",
        "an empty run changes nothing",
        "a run that overlaps keeps its start",
        "an older open run does not count",
    ],
)
def test_the_newest_good_run_holds_in_either_order(more, expected):
    assert ends([GOOD, *more]) == ends([*reversed(more), GOOD]) == expected


def test_a_failed_run_counts_while_nothing_else_is_known():
    assert ends([of("only", "FAIL", 1, "a", "b")]) == ("a", "b")


def test_a_job_event_replaces_like_a_run():
    declared = of("", "", 20, "c", "d")
    del declared["run"]
    assert ends([GOOD, declared]) == ("c", "d")


def test_many_empty_runs_take_bounded_room_and_never_push_out_the_good_one():
    events = [GOOD, *(of(f"r{at}", "COMPLETE", 20 + at) for at in range(100))]
    assert (len(fold(events)), ends(events)) == (MOST_RUNS + 1, ("a", "b"))


def test_an_event_from_a_wrong_clock_does_not_outrank_later_runs():
    wrong = of("wrong", "COMPLETE", 50 * YEAR, "x", "y")
    assert ends([wrong, of("later", "COMPLETE", 1_001, "c", "d")]) == ("c", "d")
    assert ends([wrong, of("sooner", "COMPLETE", 49 * YEAR, "c", "d")]) == ("x", "y")


def test_the_order_and_the_number_of_deliveries_never_matter():
    rng = random.Random(7)
    for _ in range(150):
        events = []
        for run in range(rng.randint(1, 4)):
            start = rng.randrange(50)
            # Runs overlap, and each has its last word at its end.
            for kind, at in (
                ("START", start),
                ("RUNNING", start + 1),
                (rng.choice(["COMPLETE", "FAIL", "OTHER"]), start + rng.randint(2, 30)),
            ):
                facet = by_column(**{rng.choice("yz"): [source(rng.choice("ab"), rng.choice("wx"))]})
                outputs = [dataset(name, columnLineage=facet) for name in rng.sample("pq", rng.randint(0, 2))]
                events.append(event("j", rng.sample("abc", rng.randint(0, 2)), outputs, kind, str(run), at))
        shuffled = events + rng.choices(events, k=4)
        rng.shuffle(shuffled)
        assert statement_of(fold(shuffled)) == statement_of(fold(events))


def test_the_shortest_run_past_a_limit_is_refused_each_time():
    named = [dataset(chr(33 + at % 90), "ab"[at // 90]) for at in range(142)]
    halves = [event("j", named, [], "START", "r", 1), event("j", [], named[:141], "COMPLETE", "r", 2)]
    for _ in range(2):
        with pytest.raises(InvalidArgument, match="20,022 pairs"):
            fold(halves)
