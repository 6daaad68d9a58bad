"""The lineage of views, from a real server's crawls."""

import base64
import json
import sqlite3
from contextlib import closing

import grpc
import pytest

from metagate.v1.crawl_pb2 import StartCrawlRequest
from metagate.v1.lineage_pb2 import GetImpactRequest
from tests.servers.processes import eventually

ON = {"crawl": "on"}


def reached(gateway, name, column="", **options):
    """The columns that are known to be reached, by asset. `?` where they are assumed."""
    try:
        reply = gateway.lineage.GetImpact(GetImpactRequest(name=name, column=column, **options))
    except grpc.RpcError as error:
        if error.code() is not grpc.StatusCode.NOT_FOUND:
            raise
        return None
    return {one.name: "?" if one.assumed else " ".join(sorted(one.columns)) for one in reply.affected}


def await_reach(gateway, name, column, expected):
    try:
        eventually(lambda: reached(gateway, name, column) == expected, 60)
    finally:
        assert reached(gateway, name, column) == expected


def test_views_are_followed_as_they_and_their_tables_change(serve, store_url, tmp_path):
    def change(script):
        with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
            database.executescript(script)

    change(
        "create table people (id int, email text, city text);"
        "create view everyone as select * from people;"
        "create view contacts (who) as select lower(email) from everyone"
    )
    mounts = {"shop": {"adapter": "sql", "url": f"sqlite:///{tmp_path}/shop.db"} | ON}
    # On PostgreSQL, a second replica competes for the lease.
    replicas = [
        serve(mounts, settings={"store": store_url})
        for _ in range(1 if store_url.startswith("sqlite") else 2)
    ]
    gateway, people = replicas[-1], "shop.main.people"
    await_reach(gateway, people, "email", {"shop.main.everyone": "email", "shop.main.contacts": "who"})

    change(
        "alter table people add phone text; drop view contacts;"
        "create view contacts (who) as select phone from everyone"
    )
    gateway.crawl.StartCrawl(StartCrawlRequest())
    await_reach(gateway, people, "phone", {"shop.main.everyone": "phone", "shop.main.contacts": "who"})
    assert reached(gateway, people, "email") == {"shop.main.everyone": "email"}

    change("drop view contacts; create table contacts (who text); drop view everyone")
    gateway.crawl.StartCrawl(StartCrawlRequest(accept_losses=True))
    await_reach(gateway, people, "", {})
    eventually(lambda: reached(gateway, "shop.main.contacts", upstream=True) == {})


def trino_view(sql, *columns, **more):
    view = {"originalSql": sql, "columns": [{"name": name, "type": "varchar"} for name in columns]} | more
    return f"/* Presto View: {base64.b64encode(json.dumps(view).encode()).decode()} */"


@pytest.mark.real
def test_the_views_of_hive_trino_athena_and_bigquery_are_followed(
    serve, fake_metastore, fake_glue, datacatalog
):
    def add_view(name, text, columns="v", **parameters):
        typed = [(column, "string") for column in columns.split()]
        fields = {"tableType": "VIRTUAL_VIEW", "viewOriginalText": text, "parameters": parameters}
        fake_metastore.add_table("mart", name, typed, **fields)

    people = [("id", "int"), ("email", "string")]
    fake_metastore.add_table("raw", "people", people)
    add_view("hive", 'select concat(`email`, "id") from raw.people')
    add_view("older_than_email", "select * from raw.people", "id")
    add_view("spark", "select email from people", **{"view.default.database": "raw"})
    add_view("broken", "selec ?? from raw.people")
    add_view("late", "select * from raw.later", "a b")
    text = trino_view('select "email" from people', "v", catalog="hive", schema="raw")
    add_view("trino", text, "dummy", presto_view="true")
    stored = {"Columns": [{"Name": name, "Type": kind} for name, kind in people]}
    fake_glue.add_table("raw", "people", StorageDescriptor=stored)
    text = trino_view("select a.email, b.email from awsdatacatalog.raw.people a, lake.raw.people b", "a", "b")
    fake_glue.add_table("raw", "athena", ViewOriginalText=text, Parameters={"presto_view": "true"})
    fields, project = [{"name": "email", "type": "STRING"}], datacatalog.mount()["project"]
    datacatalog.add_table("raw", "people", fields)
    datacatalog.add_table("mart", "v", fields, view_sql=f"select * from `{project}.raw.people`")
    sources = {"lake": fake_metastore, "aws": fake_glue, "gcp": datacatalog}
    gateway = serve({name: source.mount() | ON for name, source in sources.items()})

    by_column = {f"lake.mart.{name}": "v" for name in ("hive", "spark", "trino")}
    await_reach(
        gateway, "lake.raw.people", "email", by_column | {"lake.mart.broken": "?", "aws.raw.athena": "b"}
    )
    assert reached(gateway, "lake.raw.people", "id") == {
        "lake.mart.older_than_email": "id",
        "lake.mart.broken": "?",
    }
    await_reach(gateway, "aws.raw.people", "email", {"aws.raw.athena": "a"})
    await_reach(gateway, "gcp.raw.people", "email", {"gcp.mart.v": "email"})

    fake_metastore.add_table("raw", "later", people)
    gateway.crawl.StartCrawl(StartCrawlRequest(mount="lake"))
    await_reach(gateway, "lake.raw.later", "email", {"lake.mart.late": "b"})


@pytest.mark.real
@pytest.mark.parametrize("database", ["postgres", "mariadb"])
def test_a_view_is_followed_as_its_database_writes_it_back(serve, request, database):
    server = request.getfixturevalue(database)
    with server.connect(url := server.create_database()) as connection, connection.cursor() as cursor:
        cursor.execute("create table people (id int, email varchar(99))")
        cursor.execute("create table orders (id int, buyer int, total int)")
        cursor.execute(
            "create view spent as select upper(e) who, sum(total) total "
            "from (select id, email e from people) p left join orders o on o.buyer = p.id group by upper(e) "
            "union all select 'none', total from orders where buyer in (1, 2)"
        )
    gateway = serve({"db": {"adapter": "sql", "url": url} | ON})
    schema = "db.public" if database == "postgres" else f"db.{url.rpartition('/')[2]}"
    await_reach(gateway, f"{schema}.orders", "total", {f"{schema}.spent": "total"})
    assert reached(gateway, f"{schema}.orders", "id") == {}
    assert list(reached(gateway, f"{schema}.people", "email")) == [f"{schema}.spent"]


@pytest.mark.real
def test_a_view_that_spark_made_is_followed(serve, spark_tables):
    gateway = serve({"lake": spark_tables.mount() | ON})
    expected = {"lake.sales.orders": "id total"}
    eventually(lambda: reached(gateway, "lake.sales.large_orders", "id", upstream=True) == expected, 90)
