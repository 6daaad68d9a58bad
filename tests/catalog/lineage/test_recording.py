"""Statements, crawls and changes of mounts, applied to a real store."""

import random
from functools import partial

from sqlalchemy import func, select

from metagate.catalog.inventory.sightings import GONE
from metagate.lineage.statements import Statement
from metagate.store import tables
from metagate.store.inventory import id_of
from metagate.v1.model_pb2 import Asset
from tests.catalog.lineage.graphs import HIVE, configured, job, link, node

ORDERS, PATH, TABLE = "lake.sales.orders", "s3://b wh/orders", "hive://metastore:9083 sales.orders"


def table(name, location):
    return {name: Asset(name=name, kind="table", location=location)}


def test_a_newer_statement_replaces_edges_and_an_older_one_does_not(graph):
    graph.record(job("j", ["x.a"], ["x.b"], time=1))
    graph.record(job("j", ["x.c"], ["x.b"], time=3))
    graph.record(job("j", ["x.d"], ["x.b"], time=2))
    assert graph.edges() == {("x.c", "jobs.etl.j"), ("jobs.etl.j", "x.b")}
    assert graph.assets().keys() == {"x.b", "x.c", "jobs.etl.j"}


def test_a_repetition_gives_followers_nothing_and_still_outranks_what_is_older(graph):
    graph.record(job("j", ["x.a"], time=1))
    before = graph.sequences()
    graph.record(job("j", ["x.a"], time=3))
    graph.record(job("j", ["x.b"], time=2))
    assert graph.sequences() == before


def test_what_is_said_of_nodes_reaches_the_inventory_and_the_maker_knows_best(graph):
    made = node("x.a", kind="view", description="Made", columns=(("id", "BIGINT"), ("odd", "?")))
    read = node("x.a", description="A reader's longer word", owner="group:a", columns=(("id", "int"),) * 3)
    graph.record(job("w", [], [made], owner="user:bo"), job("r", [read, "kafka://k:1 t"]))
    assets = graph.assets()
    asset = assets["x.a"]
    assert (asset.kind, asset.comment, asset.declared_owner) == ("view", "Made", "group:a")
    assert [(one.name, one.type) for one in asset.columns] == [("id", "int64"), ("odd", "unknown")]
    assert (assets["jobs.etl.w"].kind, assets["jobs.etl.w"].declared_owner) == ("job", "user:bo")
    assert assets["external.kafka://k:1.t"].kind == "topic"
    graph.record(Statement("w", 2))
    assert graph.assets()["x.a"].comment == "A reader's longer word"


def test_withdrawn_reporters_leave_nothing_and_stay_withdrawn(graph):
    said = [
        job("a", [node(PATH, "other t")], ["x.b"]),
        job("b", ["x.b"]),
        Statement("d", 1, outputs=(node("x.d"),)),
    ]
    graph.record(*said)
    graph.record(Statement("a", 2))
    assert graph.assets().keys() == {"x.b", "x.d", "jobs.etl.b"}
    graph.record(Statement("b", 2), Statement("d", 2))
    graph.record(*said)
    assert graph.assets() == {}
    with graph.store.view() as view:
        for one in (tables.graph.edges, tables.graph.facts, tables.graph.lookups):
            assert view.connection.scalar(select(func.count()).select_from(one)) == 0


def test_a_nul_in_any_text_is_stored(graph):
    said = node("n\x00 a\x00", kind="t\x00", owner="o\x00", columns=(("c\x00", "\x00"),))
    graph.record(job("j", [said], ["x.b"], (link("n\x00 a\x00", "x.b", "c\x00>d", "why\x00"),)))
    assert graph.read_by("j") == "external.n\ufffd.a\ufffd"


def test_two_names_of_one_table_in_a_statement_give_one_edge_with_all_flows(graph):
    graph.record(Statement("s", 1, links=(link(TABLE, "x.b", "a>a"), link(ORDERS, "x.b", "b>b"))))
    assert [edge.flows for edge in graph.rows()] == ['[["a","a","copy"],["b","b","copy"]]']


def test_a_path_becomes_the_table_once_that_is_crawled(graph):
    paths = {
        "same": "s3a://b /wh/orders/",
        "partition": "s3://b wh/orders/day=1/hour=2",
        "file": "s3n://b wh/orders/2024/part-0.parquet",
        "nested": "s3://b wh/orders/returns/day=1",
        "beside": "s3://b wh/orders2",
        "local": "file /data/my%20table",
    }
    graph.record(*(job(name, [path]) for name, path in paths.items()))
    assert graph.read_by("partition") == "external.s3://b.wh/orders"
    graph.crawl(
        table(ORDERS, "s3a://b/wh/orders/")
        | table("lake.sales.returns", "s3://b/wh/orders/returns")
        | table("lake.sales.local", "file:/data/my table")
        | table("lake.sales.everything", "s3://b/")
        | {"lake.sales": Asset(name="lake.sales", kind="namespace", location="s3://b/wh")}
    )
    graph.settle()
    assert {name: graph.read_by(name) for name in paths} == {
        "same": ORDERS,
        "partition": ORDERS,
        "file": ORDERS,
        "nested": "lake.sales.returns",
        "beside": "external.s3://b.wh/orders2",
        "local": "lake.sales.local",
    }
    assert [name for name in graph.assets() if "external" in name] == ["external.s3://b.wh/orders2"]


def test_a_dropped_table_keeps_its_path_until_another_takes_it_and_a_moved_one_does_not(graph):
    graph.record(job("j", [PATH]))
    for crawled, expected in [
        (table(ORDERS, "s3://b/wh/orders"), ORDERS),
        ({ORDERS: GONE}, ORDERS),
        (table("lake.sales.renamed", "s3://b/wh/orders"), "lake.sales.renamed"),
        (table(ORDERS, "s3://b/1") | table("lake.sales.renamed", "s3://b/2"), "external.s3://b.wh/orders"),
    ]:
        graph.crawl(crawled)
        graph.settle()
        assert graph.rows()[0].source == id_of(expected)


def test_a_later_symlink_joins_the_path_and_the_warehouse_name_to_the_table(graph):
    graph.record(job("path", [PATH]), job("folder", ["s3://b/wh sales.orders"]))
    graph.record(job("spark", [node(PATH, "s3://b/wh sales.orders")]))
    graph.settle()
    assert {graph.read_by(name) for name in ("path", "folder", "spark")} == {"external.s3://b.wh/orders"}
    graph.record(job("hive", [node(TABLE, PATH)]))
    graph.settle()
    assert {graph.read_by(name) for name in ("path", "folder", "spark", "hive")} == {ORDERS}


def test_a_symlink_cannot_take_a_mounted_name_or_a_crawled_location_for_another_table(graph):
    graph.crawl(table(ORDERS, "s3://b/wh/orders"))
    graph.record(job("path", [PATH]), job("name", [TABLE]), job("odd", [node("lake.a.a", PATH, TABLE)]))
    graph.settle()
    assert (graph.read_by("path"), graph.read_by("name")) == (ORDERS, ORDERS)


def test_nodes_follow_a_mount_as_it_comes_and_goes(graph):
    mounted, graph.names = graph.names, configured({})
    graph.record(job("j", [node(PATH, TABLE)]), job("other", ["x.a"]))
    external = 'external.hive://metastore:9083."sales.orders"'
    for names, expected in [(graph.names, external), (mounted, ORDERS), (graph.names, external)]:
        graph.names, before = names, graph.sequences()[0]
        graph.settle()
        assert graph.assets().keys() == {expected, "x.a", "jobs.etl.j", "jobs.etl.other"}
        assert graph.sequences()[0] <= before + 1


def test_any_order_with_repetitions_gives_the_same_graph(graph):
    final = configured({"lake": HIVE})
    for seed in range(4):
        dice, results = random.Random(seed), []
        said = [_statement(dice) for _ in range(14)]
        crawls = [table(f"lake.s.t{n}", f"s3://b/t{dice.randrange(4)}") for n in range(2)]
        for turn in range(3):
            graph.clear()
            graph.names = configured({}) if turn else final
            steps = [partial(graph.crawl, one) for one in crawls] + [graph.settle]
            if turn:
                steps += [partial(graph.record, one, *dice.sample(said, dice.randrange(2))) for one in said]
                steps += [graph.settle, graph.settle, partial(setattr, graph, "names", final)]
                dice.shuffle(steps)
            else:
                steps.append(partial(graph.record, *said))
            for step in (*steps, graph.settle):
                step()
            results.append((graph.rows(), graph.assets()))
        assert results[0][0]
        assert results == [results[0]] * 3, seed


def _statement(dice):
    def name():
        forms = ["lake.s.t{}", "hive://metastore s.t{}", "s3://b t{}", "s3a://b t{}/day=1", "other t{}"]
        return dice.choice(forms).format(dice.randrange(4))

    def some():
        return [
            node(name(), *(name() for _ in range(dice.randrange(2))), owner=dice.choice(["", "a", "b"]))
            for _ in range(dice.randrange(3))
        ]

    reporter, time = f"j{dice.randrange(6)}", dice.randrange(3)
    links = tuple(link(name(), name(), dice.choice([None, "", "a>b"])) for _ in range(dice.randrange(3)))
    if dice.random() < 0.3:
        return Statement(reporter, time, links=links)
    return job(reporter, some(), some(), links, time)
