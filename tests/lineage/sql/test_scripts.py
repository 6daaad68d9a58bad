"""Flows are written `table.column>column:how`, where `?` is any column and `*` the whole table."""

import random

import pytest

from metagate.lineage.sql import read_sql
from metagate.lineage.statements import Ref

SCHEMAS = {"t": ["id", "email", "n"], "s": ["id", "city"], "out": ["a", "b"], "nest": ["id", "tags", "home"]}


def read(text, dialect="trino", **options):
    return read_sql(
        text,
        dialect,
        name_table=lambda parts: Ref("test", ".".join(parts)),
        columns_of=lambda ref: SCHEMAS.get(ref.name.lower()),
        **options,
    )


def flows(text, dialect="trino", **options):
    found = set()
    for link in read(text, dialect, target=Ref("test", "x"), **options).links:
        if link.flows is None:
            found.add(f"{link.source.name}.?>*")
        for one in link.flows or ():
            how = "" if one.how == "copy" or not one.target else f":{one.how}"
            found.add(f"{link.source.name}.{one.source or '?'}>{one.target or '*'}{how}")
    return found


def pairs(lineage):
    return {(link.source.name, link.target.name) for link in lineage.links}


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        ("trino", "select email as mail, upper(email) up from t", "t.email>mail t.email>up:transform"),
        ("trino", "select EMAIL from T where n > 1 order by id", "t.email>email t.n>* t.id>*"),
        ("trino", "select city from t join s on t.id = s.id", "s.city>city t.id>* s.id>*"),
        ("trino", "select * from s join out on true", "s.id>id s.city>city out.a>a out.b>b"),
        ("trino", "select id from t join s using (id)", "t.id>id s.id>id t.id>* s.id>*"),
        ("postgres", "select city from t natural join s", "s.city>city t.id>* s.id>*"),
        ("trino", "select n, count(distinct email) c from t group by 1", "t.n>n t.n>* t.email>c:count"),
        ("duckdb", "select n, max(email) c from t group by all", "t.n>n t.n>* t.email>c:transform"),
        ("trino", "select to_hex(sha256(to_utf8(email))) h from t", "t.email>h:mask"),
        ("trino", "select concat(email, md5(email)) h from t", "t.email>h:transform"),
        ("spark", "select mask(email) h, mask(n, null, null) m from t", "t.email>h:mask t.n>m:transform"),
        ("postgres", "select mine.md5(email) h from t", "t.email>h:transform"),
        ("trino", "select case when email = 'a' then 1 end f from t", "t.email>f:transform"),
        ("trino", "select count(*) filter (where n > 0) c from t", "t.n>c:indirect"),
        (
            "trino",
            "select lag(email) over (partition by n order by id) p from t",
            "t.email>p:transform t.n>p:indirect t.id>p:indirect",
        ),
        ("postgres", "select mode() within group (order by email) m from t", "t.email>m:transform"),
        ("mysql", "select e, city from ((select email e from t) q join s on (1))", "t.email>e s.city>city"),
        (
            "postgres",
            "select e, a from (((select email e from t) q join s on (e = city)) join out on (true))",
            "t.email>e out.a>a t.email>* s.city>*",
        ),
        (
            "postgres",
            "select city from ((select email e from t) q join s on true) j",
            "s.city>city t.email>*",
        ),
        ("spark", "select a from (select transform(email) using 'cat' as (a) from t)", "t.email>a:transform"),
        ("postgres", "\\set x 1\ncreate materialized view v as select n from t with no data", "t.n>n"),
        ("tsql", "create view v as select n from t\nGO\ncreate view w as select id from s", "t.n>n s.id>id"),
        ("postgres", "begin insert into out (a) select n from t; end", "t.n>a"),
        (["trino", "spark"], "select `email` from t", "t.email>email"),
        ("trino", "select rank() over w r from t window w as (order by n)", "t.n>r:indirect"),
        ("trino", "with a as (select * from t), b(m) as (select email from a) select m from b", "t.email>m"),
        ("trino", "with t as (select email e from t) select e from t", "t.email>e"),
        ("trino", "select e from (select email e, n from t)", "t.email>e t.n>*"),
        ("trino", "select upper(h) u from (select md5(email) h from t)", "t.email>u:mask"),
        ("trino", "select email v from t union all select city from s", "t.email>v s.city>v"),
        ("trino", "select email v from t except select city from s", "t.email>v s.city>*"),
        ("duckdb", "select n, id from t union by name select id from s", "t.n>n t.id>id s.id>id"),
        (
            "trino",
            "select (select max(city) from s where s.id = t.id) c from t",
            "s.city>c:transform s.id>c:indirect t.id>c:indirect",
        ),
        (
            "trino",
            "select n from t where exists (select * from s where city = email)",
            "t.n>n s.city>* t.email>*",
        ),
        ("trino", "select n from t where id in (select id from s)", "t.n>n t.id>* s.id>*"),
        (
            "postgres",
            "with recursive r(a, b, c) as (select email, '', '' from t union select '', a, b from r) "
            "select c from r",
            "t.email>c",
        ),
        ("duckdb", "select upper(email) u, u || 'x' v from t", "t.email>u:transform t.email>v:transform"),
        ("postgres", "select to_json(s) j from s", "s.id>j:transform s.city>j:transform"),
        ("duckdb", "select * exclude (id, n) replace (md5(email) as email) from t", "t.email>email:mask"),
        ("duckdb", "select * rename (city as town) from s", "s.id>id s.city>town"),
        (
            "trino",
            "select home.street, n.home.zip z from nest n",
            "nest.home>street:transform nest.home>z:transform",
        ),
        (
            "trino",
            "select tag from nest cross join unnest(tags) u(tag)",
            "nest.tags>tag:transform nest.tags>*",
        ),
        (
            "spark",
            "select tag from nest lateral view explode(tags) u as tag",
            "nest.tags>tag:transform nest.tags>*",
        ),
        ("bigquery", "select g.label from nest, unnest(tags) g", "nest.tags>label:transform nest.tags>*"),
        (
            "snowflake",
            'select f.value v from "nest", lateral flatten(input => tags) f',
            "nest.tags>V:transform nest.tags>*",
        ),
        ("postgres", "select l.e from t, lateral (select email e) l", "t.email>e"),
        ("spark", "select transform(tags, id -> id + 1) v from nest", "nest.tags>v:transform"),
        ("spark", "select v from t unpivot (v for k in (email, n))", "t.email>v:transform t.n>v:transform"),
        (
            "spark",
            "select one from t pivot (max(email) for n in (1 as one))",
            "t.email>one:transform t.n>one:indirect t.id>*",
        ),
        ("trino", "select a.b.t.email from a.b.t", "a.b.t.email>email"),
        ("trino", "select added from t", "t.added>added"),
        ("trino", "with c as (select * from unknown) select v w from c", "unknown.v>w"),
        ("trino", "select v, city from one, two, s", "one.v>v two.v>v s.city>city"),
        ("trino", "select * from unknown", "unknown.?>*"),
        ("trino", "select *, upper(v) u from unknown", "unknown.?>* unknown.v>u:transform"),
        ("trino", "create view v (p, q) as select * from s", "s.id>p s.city>q"),
        ("trino", "insert into out select email, n from t", "t.email>a t.n>b"),
        ("trino", "insert into out (b, a) select email, n from t", "t.email>b t.n>a"),
        ("trino", "insert into unknown select email from t", "t.email>email t.email>*"),
        ("hive", "insert overwrite table out partition (a = 1) select email from t", "t.email>b"),
        (
            "hive",
            "from t insert into out select n, id insert into s select id, email",
            "t.n>a t.id>b t.id>id t.email>city",
        ),
        (
            "postgres",
            "insert into out (a) select email from t on conflict (a) do update set b = excluded.a",
            "t.email>a t.email>b",
        ),
        (
            "mysql",
            "insert into out (a) select n from t on duplicate key update a = t.email, b = values(a)",
            "t.n>a t.email>a t.n>b",
        ),
        ("mysql", "replace into out select n, email from t", "t.n>a t.email>b"),
        (
            "duckdb",
            "select email.lower() a, t.n.abs().sign() b, trim(id).upper() c, mine.f(n) d from t",
            "t.email>a:transform t.n>b:transform t.id>c:transform t.n>d:transform",
        ),
        ("duckdb", "select mail.lower() a from unknown", "unknown.mail>a:transform"),
        ("postgres", "update out set a = email from t where b = t.id", "t.email>a t.id>*"),
        ("postgres", "update out set (a, b) = (select email, n from t)", "t.email>a t.n>b"),
        ("postgres", "update out set a = b, b = b + 1", "out.b>a"),
        ("mysql", "update out o join t on o.b = t.id set o.a = t.email", "t.email>a t.id>*"),
        ("tsql", "update o set a = email from [out] o join t on o.b = t.id", "t.email>a t.id>*"),
        ("postgres", "delete from out using t where a = email", "t.email>*"),
        (
            "trino",
            "merge into out o using t on o.a = t.id when matched then update set b = md5(email) "
            "when not matched then insert (a) values (n)",
            "t.id>* t.email>b:mask t.n>a",
        ),
        ("spark", "merge into t using s on false when not matched then insert *", "s.id>id s.city>city"),
        ("snowflake", 'create table c clone "s"', "s.id>id s.city>city"),
        ("tsql", "select email into #m from t; insert into [out] (a) select * from #m", "t.email>a"),
        (
            "postgres",
            "create temp table m (v text); insert into m select email from t where n = 1; "
            "insert into out (a) select v from m; drop table m",
            "t.email>a t.n>*",
        ),
        ("nonesuch", "\ufeffselect email\r\nfrom t;\r\n", "t.email>email"),
    ],
)
def test_columns_are_followed(dialect, text, expected):
    assert flows(text, dialect) == set(expected.split())


def test_a_script_knows_the_tables_that_it_has_made():
    lineage = read(
        "use lake.mart; create table a as select email e from raw.t; create view b as select * from a"
    )
    made = Ref("test", "lake.mart.b")
    assert pairs(lineage) == {("lake.raw.t", "lake.mart.a"), ("lake.mart.a", "lake.mart.b")}
    assert (lineage.columns[made], lineage.kinds[made], lineage.note) == (("e",), "view", "")


def test_a_table_built_aside_and_renamed_has_its_last_name():
    lineage = read(
        "create table m.aside as select email from t; alter table m.aside rename to done", "postgres"
    )
    assert pairs(lineage) == {("t", "m.done")}


def test_counting_rows_reads_a_table_and_no_column():
    assert [link.flows for link in read("create table c as select count(*) n from t").links] == [()]


def test_a_query_that_writes_nothing_tells_the_columns_that_it_reads():
    lineage = read("select email, u.* from t, u where n = 1")
    assert (lineage.links, lineage.read) == ((), {Ref("test", "t"): ("email", "n"), Ref("test", "u"): None})


def test_a_view_takes_its_own_names_by_position():
    [link] = read("select n b, email a from t", target=Ref("test", "out"), by_position=True).links
    assert {(flow.source, flow.target) for flow in link.flows} == {("n", "a"), ("email", "b")}


def test_what_is_assumed_is_said():
    assert "assumed" in read("create table c as select * from unknown").links[0].note
    assert "assumed" in read("insert into unknown select email from t").note


@pytest.mark.parametrize(
    "text",
    [
        "insert into m.c selec ?? from t, \"s\" x where 'secret' !! 'from quoted' -- from comment",
        "create table if not exists m.c as with w as (select ! from t) "
        "select extract(day from d) from w join s on",
        "insert overwrite table m.c select 'secret from t join s",
        "merge into m.c using t on ((( when matched then update set a = (select 1 from s)",
        "create table m.c as select * from t match_recognize (pattern (a) define a as true), s",
        "create table m.c as select " + "(" * 3000 + "1" + ")" * 3000 + " from t, s",
        "create table m.c as select " + "array[" * 40 + "1" + "]" * 39 + " from t, s",
        "create table m.c as select 1 /*" + " " * 600_000 + "*/ from t, s",
    ],
    ids=range(8),
)
def test_what_cannot_be_parsed_falls_back_to_tables_and_says_so(text):
    lineage = read(text)
    assert pairs(lineage) == {("t", "m.c"), ("s", "m.c")}
    assert all(link.flows is None and "by table" in link.note for link in lineage.links)
    assert "by table" in lineage.note
    assert "secret" not in lineage.note


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("bigquery", "begin insert into c select n from t; end"),
        ("postgres", "with gone as (delete from t returning *) insert into c select * from gone"),
        ("postgres", "create function f() returns void as $$ insert into c select n from t $$ language sql"),
        ("trino", "create table d as select 1 create table c as select n from t"),
    ],
)
def test_a_write_inside_something_else_is_not_lost(dialect, text):
    lineage = read(text, dialect)
    assert (pairs(lineage), "by table" in lineage.note) == ({("t", "c")}, True)


def test_one_bad_statement_costs_only_its_own_columns():
    text = "grant select on t to u;\ninsert into c selec from s;\ninsert into out (a) select email from t"
    assert flows(text) == {"s.?>*", "t.email>a"}
    assert read(text).note == "the SQL from line 2 could not be parsed, so its lineage is by table"


def test_long_chains_are_followed():
    ctes = ", ".join(f"c{n + 1} as (select a.v || b.v v from c{n} a, c{n} b)" for n in range(200))
    assert flows(f"with c0 as (select email v from t), {ctes} select v from c200") == {"t.email>v:transform"}
    assert flows(" union all ".join(["select email from t"] * 1100)) == {"t.email>email"}
    assert flows("select " + " || ".join(["email"] * 1100) + " v from t") == {"t.email>v:transform"}


def test_columns_that_double_at_each_step_fall_back():
    ctes = ", ".join(f"c{n + 1} as (select * from c{n} a, c{n} b)" for n in range(60))
    lineage = read(f"create table c as with c0 as (select * from t), {ctes} select * from c60")
    assert pairs(lineage) == {("t", "c")}
    assert "too complex" in lineage.note


def test_no_damage_to_a_statement_raises():
    chance = random.Random(7)
    whole = (
        "with c ( v ) as ( select * from t ) merge into out o using c on o . a = v when matched then update "
        "set b = ( select max ( n ) over ( ) from s , unnest ( x ) ) ; "
        'create table "" as select \' \x00 \ud800 from t'
    )
    words = whole.split()
    for _ in range(300):
        text = " ".join(word for word in words if chance.random() > 0.06)
        lineage = read(text, chance.choice(["trino", "spark", "bigquery", "tsql"]))
        assert {link.source for link in lineage.links} <= set(lineage.inputs)
        repr(lineage).encode()
