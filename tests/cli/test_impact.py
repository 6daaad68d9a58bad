from contextlib import closing

import pytest

from metagate.lineage.statements import Statement
from metagate.store.store import Store
from tests.catalog.lineage.graphs import Graph, configured, job, link, node

ODD = '"]-->x<b>[red]`%%\x1b[2J\nend'


@pytest.fixture(scope="module")
def gateway(serve_for_module):
    policy = {"owners": [{"resource": "bi", "owner": "group:bi"}]}
    gateway = serve_for_module({}, policy, settings={"store": "sqlite:///store.db"})
    links = (link("a.mart", "bi.board", "who>"), link("a.mart", "a.copy", note="unparsed"))
    with closing(Store(gateway.folder / "store.db")) as store:
        Graph(store, configured({})).record(
            job("load", ["a.orders"], ["a.mart"], (link("a.orders", "a.mart", "email>who"),)),
            Statement("links", 1, outputs=(node("bi.board", kind="dashboard"),), links=links),
            job("odd", ["a.plain"], owner=ODD),
        )
    return gateway


@pytest.fixture
def impact(metagate, gateway):
    return lambda *arguments: metagate("impact", *arguments, "--address", gateway.address)


def test_the_tree_shows_the_way_the_columns_the_doubts_and_whom_to_tell(impact):
    outcome = impact("a.orders", "--column", "email")
    assert outcome.out.splitlines() == [
        "a.orders (email)",
        "└── jobs.etl.load  (job)",
        "    └── a.mart  (table; columns who)",
        "        ├── a.copy  (table; assumed: unparsed)",
        "        └── bi.board  (dashboard; group:bi)",
        "",
        "downstream: 2 tables, 1 job, 1 dashboard",
        "owners: group:bi (1), 3 without an owner",
    ]
    assert "1 asset is assumed to be affected" in outcome.err


def test_json_has_paths_and_edges(impact):
    reply = impact("a.mart", "--upstream", "--json").json
    assert reply["affected"][-1]["path"] == ["a.mart", "jobs.etl.load", "a.orders"]
    assert reply["edges"][0] == {"source": "a.orders", "target": "jobs.etl.load"}


def test_mermaid_dots_what_is_assumed(impact):
    lines = impact("a.mart", "--column", "who", "--format", "mermaid").lines
    assert (lines[0], lines[-2:]) == ("flowchart LR", ["n0 -.-> n1", "n0 --> n2"])


def test_users_text_stays_text(impact):
    tree = impact("a.plain").out
    assert "<b>[red]" in tree
    assert "\x1b" not in tree
    assert len(tree.splitlines()) == 5
    label = impact("a.plain", "--format", "mermaid").lines[2].removeprefix('n1["').removesuffix('"]')
    assert set(label.replace("<br>", "")).isdisjoint('"<>[]`%\x1b')


@pytest.mark.parametrize("shape", ["tree", "mermaid"])
def test_truncation_is_stated_in_the_output_itself(impact, shape):
    outcome = impact("a.orders", "--limit", 1, "--format", shape)
    assert "more that was left out" in outcome.out
    assert "truncated" in outcome.err


def test_an_end_of_the_graph_is_no_error_and_an_unknown_name_is(impact):
    end, unknown = impact("bi.board"), impact("bi.nothing")
    assert (end.code, end.lines[-1]) == (0, "nothing is known to be downstream")
    assert unknown.code != 0
    assert "bi.nothing was not found" in unknown.err
