import pytest

from metagate.model.errors import InvalidArgument
from tests.compatibility.schema_cases import field, parsed, record, under_full, verdict


def avro(*fields, references=None, **more):
    return parsed("avro", record(*fields, **more), references)


def enum(symbols, **more):
    return {"type": "enum", "name": "State", "symbols": list(symbols), **more}


def decimal(precision, scale):
    return {"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}


def logical(name):
    return {"type": "long", "logicalType": name}


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        ("int", "long", "backward"),
        ("double", "float", "forward"),
        ("string", "bytes", "both"),
        ("string", "int", "none"),
        ("string", ["null", "string"], "backward"),
        (["null", "int"], ["long", "null"], "backward"),
        (["int", "long"], "long", "both"),
        ({"type": "array", "items": "int"}, {"type": "array", "items": "long"}, "backward"),
        ({"type": "map", "values": "int"}, {"type": "array", "items": "int"}, "none"),
        (enum("AB"), enum("BAC"), "backward"),
        (enum("AB", default="A"), enum("AC", default="A"), "both"),
        ({"type": "fixed", "name": "F", "size": 4}, {"type": "fixed", "name": "F", "size": 8}, "none"),
        (record(name="a.Inner"), record(name="b.Inner"), "both"),
        (record(name="Inner"), record(name="Other"), "none"),
        (record(name="a.Inner"), record(name="a.Other", aliases=["Inner"]), "backward"),
        ("long", logical("timestamp-nanos"), "both"),
        (logical("timestamp-millis"), logical("timestamp-micros"), "none"),
        (decimal(9, 2), decimal(9, 3), "none"),
        (decimal(9, 2), decimal(12, 2), "backward"),
    ],
)
def test_a_change_of_type_is_judged_by_avros_resolution(old, new, passes):
    assert verdict(avro(field("a", old)), avro(field("a", new))) == passes


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        ([], [field("a")], "forward"),
        ([], [field("a", default="")], "both"),
        ([], [field("a", ["null", "string"])], "forward"),
        ([], [field("a", ["null", "string"], default=None)], "both"),
        ([], [field("a", default=None)], "forward"),
        ([], [field("a", "int", default="0")], "forward"),
        ([], [field("a", ["null", "long"], default="null")], "forward"),
        ([], [field("a", enum("AB"), default="C")], "forward"),
        ([field("a", "boolean", default=0)], [], "backward"),
        ([], [field("a", ["null", "double"], default=1)], "both"),
        ([], [field("a", record(name="Inner"), default={})], "both"),
        ([], [field("a", "double", default=float("nan"))], "both"),
        ([field("a")], [], "backward"),
        ([field("a")], [field("b", aliases=["a"])], "backward"),
        ([field("a"), field("b")], [field("b"), field("a")], "both"),
    ],
)
def test_a_field_that_only_the_reader_has_needs_a_default(old, new, passes):
    assert verdict(avro(*old), avro(*new)) == passes


def test_a_violation_has_the_path_the_cause_and_the_fix():
    def order(name):
        return avro(field("lines", ["null", {"type": "array", "items": record(field(name), name="Line")}]))

    added, removed = under_full(order("sku"), order("code"))
    assert (added.field, added.rule, removed.field, removed.rule) == (
        "lines.code",
        "backward",
        "lines.sku",
        "forward",
    )
    assert "is added with no default" in added.cause
    assert '"default": ""' in added.fix
    assert '"aliases": ["sku"]' in added.fix
    assert "give it a default in this version" in removed.fix


def test_references_are_followed_in_any_order_and_through_a_diamond():
    def order(kind):
        references = {
            "a": record(field("city", "geo.City"), name="geo.Home"),
            "b": record(field("city", "City"), name="Work", namespace="geo"),
            "z": record(field("code", kind), name="geo.City"),
        }
        return avro(field("home", "geo.Home"), field("work", "geo.Work"), references=references)

    assert order("int").columns[1].type == "struct<city struct<code int32>>"
    assert [(each.field, each.rule) for each in under_full(order("int"), order("long"))] == [
        ("home.city.code", "forward")
    ]


def test_a_union_of_references_can_gain_an_event():
    references = {name: record(name=name) for name in ("shop.Paid", "Sent")}
    old, new = (parsed("avro", names, references) for names in (["shop.Paid"], ["shop.Paid", "Sent"]))
    assert verdict(old, new) == "backward"


def test_a_type_in_no_namespace_can_be_used_inside_one():
    schema = avro(
        field("a", "Plain"),
        field("b", "Plain"),
        namespace="shop",
        references={"p": record(field("x"), name="Plain")},
    )
    assert [column.type for column in schema.columns] == ["struct<x string>"] * 2


def test_recursive_and_doubling_types_are_compared_once():
    def tree(kind):
        inner = record(field("leaf", kind), field("top", ["null", "Order"]), name="T0")
        for level in range(1, 60):
            inner = record(field("l", inner), field("r", f"T{level - 1}"), name=f"T{level}")
        return avro(field("tree", inner))

    [found] = under_full(tree("int"), tree("long"))
    assert found.field == "tree" + ".l" * 59 + ".leaf"


def test_spellings_of_one_schema_are_one_but_a_default_or_a_doc_makes_another():
    plain = avro(field("a"), field("b", enum("A")), name="shop.Order").canonical
    assert (
        avro(
            field("a", {"type": "string"}), field("b", enum("A", namespace="shop")), namespace="shop"
        ).canonical
        == plain
    )
    for more in ({"default": ""}, {"doc": "Who"}):
        assert avro(field("a", **more), field("b", enum("A")), name="shop.Order").canonical != plain


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (record(field("a", "strng")), 'in the field "a" .* did you mean "string"'),
        (record({"name": "a"}), 'needs a "name" and a "type"'),
        (record(field("a"), field("a")), "a already in use"),
        (record(field("a", {"type": "array"})), 'has no "items"'),
        (record(field("a", ["int", "int"])), "int type already in Union"),
        (record(field("a", enum("A")), field("b", enum("A"))), "defined twice"),
        (record(field("a", enum("A", default="B"))), "not a valid member"),
        (record(field("a", aliases="b")), "must be a list of names"),
        (record(name="no-dashes"), "not a valid Avro name"),
        (record(*[field("a")] * 10_001), "more than 10,000 fields"),
        ({"type": "fixed", "name": "F"}, "size"),
        ({"type": "record", "name": "R"}, 'a list of "fields"'),
        (7, "is not a type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_schema_is_refused_with_the_cause(schema, cause):
    with pytest.raises(InvalidArgument, match=cause):
        parsed("avro", schema)


def test_comments_are_left_out_but_not_what_looks_like_one_in_a_string():
    commented = parsed("avro", '/* Licence\n */ {"type": "int", // Count\n "doc": "a \\" // b"}')
    assert commented.canonical == parsed("avro", {"type": "int", "doc": 'a " // b'}).canonical
    assert "Licence" not in commented.text
