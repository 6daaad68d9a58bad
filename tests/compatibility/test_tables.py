import pytest

from metagate.compatibility.modes import Mode
from metagate.compatibility.tables import table_violations
from metagate.v1.model_pb2 import Asset, Column

BOTH = {"backward", "forward"}


def table(*columns: str, **facts) -> Asset:
    """Each column is `name type`, with a `!` at the end for NOT NULL."""
    parts = [(*one.rstrip("!").split(" ", 1), not one.endswith("!")) for one in columns]
    return Asset(columns=[Column(name=name, type=kind, nullable=free) for name, kind, free in parts], **facts)


def broken(old: Asset, new: Asset, mode: Mode = Mode.FULL) -> set[tuple[str, str]]:
    found = table_violations(mode, new, [old])
    assert all(one.field and one.cause and one.fix for one in found)
    return {(one.field, one.rule) for one in found}


@pytest.mark.parametrize("mode", list(Mode))
def test_removing_a_column_breaks_old_readers_and_requiring_a_new_one_breaks_old_rows(mode):
    old = table("id int64", "note string")
    assert broken(old, table("id int64"), mode) == ({("note", "forward")} if mode.forward else set())
    required = table("id int64", "note string", "region string!")
    assert broken(old, required, mode) == ({("region", "backward")} if mode.backward else set())


def test_a_new_column_passes_if_it_is_nullable_or_has_a_default():
    new = table("id int64", "note string", "region string!", properties={"default.region": "'EU'"})
    assert not broken(table("id int64"), new)


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("int32", "int64"),
        ("int32", "float64"),
        ("int32", "decimal(12,2)"),
        ("float32", "float64"),
        ("decimal(10,2)", "decimal(12,3)"),
        ("decimal(10,2)", "decimal"),
        ("varchar(10)", "varchar(11)"),
        ("char(2)", "string"),
        ("timestamp(3)", "timestamp(6)"),
        ("list<int8>", "list<int16>"),
        ("map<string,float32>", "map<string,float64>"),
        ("union<int32,string>", "union<int64,string,date>"),
        ("int64!", "int64"),
    ],
)
def test_widening_is_backward_only_and_narrowing_forward_only(narrow, wide):
    assert broken(table(f"a {narrow}"), table(f"a {wide}")) == {("a", "forward")}
    assert broken(table(f"a {wide}"), table(f"a {narrow}")) == {("a", "backward")}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int64", "string"),
        ("int64", "float64"),
        ("decimal(10,2)", "decimal(10,4)"),
        ("timestamp", "timestamptz"),
        ("list<int32>", "int32"),
    ],
)
def test_other_changes_of_type_break_both_ways(old, new):
    assert broken(table(f"a {old}"), table(f"a {new}")) == {("a", rule) for rule in BOTH}


def test_nested_fields_are_judged_under_their_dotted_names():
    old = table("a list<struct<zip string,geo struct<x float32>>>")
    new = table("a list<struct<geo struct<x float64,y float64>>>")
    assert broken(old, new) == {("a.zip", "forward"), ("a.geo.x", "forward")}


def test_the_sources_own_types_count_where_they_share_a_canonical_one():
    def typed(kind: str, native: str) -> Asset:
        return Asset(columns=[Column(name="a", type=kind, native_type=native)])

    assert broken(typed("string", "enum('a','b')"), typed("string", "enum('a')")) == {("a", "backward")}
    assert broken(typed("string", "text"), typed("string", "longtext")) == {("a", "forward")}
    assert not broken(typed("unknown", "tsvector"), typed("unknown", "TSVECTOR"))
    found = table_violations(Mode.BACKWARD, typed("unknown", "hstore"), [typed("unknown", "tsvector")])
    assert [one.unjudged for one in found] == [True]


def test_new_partition_keys_break_both_ways_except_in_iceberg():
    def keyed(key: str, kind: str) -> Asset:
        return table("day date", "region string", partition_keys=[key], format=kind)

    assert {rule for _, rule in broken(keyed("day", "orc"), keyed("region", "orc"))} == BOTH
    assert not broken(keyed("day", "iceberg"), keyed("region", "iceberg"))


def test_order_counts_only_in_files_that_are_read_by_position():
    moved = table("b string", "a string")
    assert not broken(table("a string", "b string", format="parquet"), moved)
    assert broken(table("a string", "b string", format="csv"), moved) == {("a", "backward")}
    assert not broken(table("b string", format="csv"), moved)


def test_a_transitive_mode_remembers_a_column_that_comes_back_as_another_type():
    history = [table("id int64", "a int64"), table("id int64", "filled string!")]
    proposal = table("id int64", "filled string!", "a string")
    assert not table_violations(Mode.BACKWARD, proposal, history)
    assert [one.field for one in table_violations(Mode.BACKWARD_TRANSITIVE, proposal, history)] == ["a"]
