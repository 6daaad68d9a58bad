import pytest

from metagate.compatibility import schemas
from metagate.compatibility.modes import Mode
from metagate.compatibility.schemas import violations
from metagate.model.errors import InvalidArgument
from tests.compatibility.schema_cases import field, parsed, record, under_full


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("none", set()),
        ("backward", {("backward", "c", 2)}),
        ("forward", {("forward", "d", 2)}),
        ("full", {("backward", "c", 2), ("forward", "d", 2)}),
        ("backward_transitive", {("backward", "c", 2), ("backward", "b", 1)}),
        ("forward_transitive", {("forward", "d", 2), ("forward", "a", 1)}),
        (
            "full_transitive",
            {("backward", "c", 2), ("backward", "b", 1), ("forward", "d", 2), ("forward", "a", 1)},
        ),
    ],
)
def test_a_mode_picks_the_directions_and_the_versions(mode, expected):
    first, second, third = (
        parsed("avro", record(*map(field, names)), version=version)
        for version, names in enumerate(["a", "bd", "bc"], 1)
    )
    found = violations(Mode(mode), third, [first, second])
    assert sorted((each.rule, each.field, each.version) for each in found) == sorted(expected)


def test_a_first_version_breaks_nothing():
    assert violations(Mode.FULL_TRANSITIVE, parsed("avro", '"string"'), []) == []


def test_a_change_of_format_is_rejected():
    found = under_full(parsed("avro", '"string"'), parsed("json_schema", {"type": "string"}))
    assert [each.rule for each in found] == ["backward", "forward"]
    assert "from Avro to JSON Schema" in found[0].cause


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("xml", "<a/>", '"xml" is no schema format'),
        ("protobuf", " \n", "it is empty"),
        ("avro", '{\n"type": }', "line 2, column 9"),
        ("avro", '"\\ud800"', "broken Unicode escape"),
        ("json_schema", "[" * 100_000, "nests more than 400 levels"),
        ("json_schema", '{"not":' * 500 + "{}" + "}" * 500, "nests more than 400 levels"),
        ("json_schema", '{"enum": [' + "0," * 300_000 + "0]}", "more than 300,000 JSON values"),
        ("avro", " " * 4_000_001, "the limit is 4,000,000"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_with_the_cause(format, text, cause):
    with pytest.raises(InvalidArgument, match=cause):
        parsed(format, text)


def test_a_byte_order_mark_and_windows_line_ends_change_nothing():
    assert parsed("avro", '\ufeff{\r\n"type": "int"}\r\n').canonical == parsed("avro", '"int"').canonical


def test_changing_the_columns_of_one_result_leaves_the_next_alone():
    parsed("avro", record(field("a"))).columns[0].name = "b"
    assert parsed("avro", record(field("a"))).columns[0].name == "a"


def test_a_comparison_past_the_limit_is_unjudged(monkeypatch):
    monkeypatch.setattr(schemas, "STEPS", 1_000)
    choices = [{"anyOf": [{"required": [f"a{n}"]}, {"required": [f"b{n}"]}]} for n in range(30)]
    old = parsed("json_schema", {"allOf": choices})
    [found] = under_full(old, parsed("json_schema", {"allOf": choices, "minProperties": 40}))
    assert found.unjudged
    assert "1,000 steps" in found.cause


def test_at_most_two_hundred_violations_are_given():
    wide = parsed("avro", record(*(field(f"f{n}") for n in range(300))))
    assert len(under_full(parsed("avro", record()), wide)) == 200
