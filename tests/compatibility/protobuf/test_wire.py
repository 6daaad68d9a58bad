import base64

import pytest
from google.protobuf import descriptor_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from grpc_tools import protoc

from metagate.model.errors import InvalidArgument
from tests.compatibility.schema_cases import parsed, under_full, verdict

PROTO2, PROTO3 = 'syntax = "proto2";', 'syntax = "proto3";'
EVERYTHING = r"""
    syntax = "proto2";
    package shop.v1;
    import "google/protobuf/descriptor.proto";
    import public "money.proto";
    option java_package = "a\"é";
    extend google.protobuf.FieldOptions { repeated string tag = 5000; }
    message Order {
      message First {}
      map<string, First> by_name = 1;
      message Second { extensions 10 to max; }
      optional float rate = 2 [default = 0.1, (tag) = "a", (tag) = "b", (confluent.field_meta).doc = "Rate"];
      oneof how { int32 code = 3; group Card = 4 { optional bytes last = 1 [default = "\001\""]; } }
      optional State state = 5 [default = DONE, json_name = "STATE"];
      required Money total = 6;  // What is owed.
      reserved 20 to 30, 40;
      reserved "gone";
    }
    enum State { option allow_alias = true; NEW = 0; DONE = 0 [deprecated = true]; reserved 5 to max; }
    service Orders { rpc Place(stream Order) returns (Order); }
"""


def encoded(file):
    return base64.b64encode(file.SerializeToString()).decode()


@pytest.fixture
def compiled(tmp_path):
    """As a serializer sends it. Such a file, with no imports, is parsed without a child process."""

    def compile(text):
        (tmp_path / "a.proto").write_text(text)
        assert protoc.main(["", f"-I{tmp_path}", f"-o{tmp_path / 'out'}", "a.proto"]) == 0
        return parsed(
            "protobuf", encoded(FileDescriptorSet.FromString((tmp_path / "out").read_bytes()).file[0])
        )

    return compile


@pytest.mark.parametrize(
    ("syntax", "old", "new", "passes"),
    [
        (PROTO3, "int32 a = 1;", "string b = 2;", "both"),
        (PROTO3, "int32 a = 1;", "optional uint64 renamed = 1;", "both"),
        (PROTO3, "bool a = 1;", "enum E { X = 0; } E a = 1;", "both"),
        (PROTO3, "enum E { X = 0; Y = 1; } E a = 1;", "enum E { X = 0; Z = 2; } E a = 1;", "both"),
        (PROTO3, "string a = 1;", "repeated bytes a = 1;", "both"),
        (PROTO3, "fixed32 a = 1; sint32 b = 2;", "sfixed32 a = 1; sint64 b = 2;", "both"),
        (PROTO3, "int32 a = 1;", "sint32 a = 1;", "none"),
        (PROTO3, "float a = 1;", "double a = 1;", "none"),
        (PROTO3, "int32 a = 1;", "repeated int32 a = 1;", "none"),
        (PROTO3, "map<string, int32> a = 1;", "map<string, int64> b = 1;", "both"),
        (PROTO3, "map<string, int32> a = 1;", "map<string, string> a = 1;", "none"),
        (PROTO3, "message A {} message B {} A a = 1;", "message A {} message B {} B a = 1;", "none"),
        (PROTO3, "", "message A {}", "backward"),
        (PROTO3, "", "message A {} map<string, A> a = 1;", "both"),
        (PROTO3, "message A {} A a = 1;", "", "forward"),
        (PROTO3, "oneof o { int32 a = 1; }", "oneof o { int32 a = 1; int32 b = 2; }", "backward"),
        (PROTO3, "oneof o { int32 a = 1; int32 b = 2; }", "oneof p { int32 a = 1; int32 b = 2; }", "both"),
        (PROTO3, "optional int32 a = 1;", "oneof o { int32 a = 1; int32 b = 2; }", "both"),
        (PROTO3, "int32 a = 1; int32 b = 2;", "oneof o { int32 a = 1; int32 b = 2; }", "forward"),
        (PROTO3, "oneof o { int32 a = 1; } int32 b = 2;", "oneof o { int32 a = 1; int32 b = 2; }", "none"),
        (PROTO3, "Order next = 1; int32 a = 2;", "Order next = 1; int64 a = 2;", "both"),
        (PROTO2, "", "required int32 a = 1;", "none"),
        (PROTO2, "optional string a = 1;", "required string a = 1;", "forward"),
        ('edition = "2023";', "", "int32 a = 1 [features.field_presence = LEGACY_REQUIRED];", "none"),
    ],
)
def test_a_change_is_judged_by_what_is_on_the_wire(compiled, syntax, old, new, passes):
    old, new = (compiled(f"{syntax} message Order {{ {body} }}") for body in (old, new))
    assert verdict(old, new) == passes
    assert compiled(new.text).canonical == new.canonical


def test_a_change_of_package_is_one_violation_each_way(compiled):
    old, new = (compiled(f"{PROTO3} package {name}; message A {{ A a = 1; }}") for name in "ab")
    assert ['from "a" to "b"' in each.cause for each in under_full(old, new)] == [True, True]


def test_a_violation_has_the_path_the_cause_and_the_fix(compiled):
    old, new = (
        compiled(
            f"{PROTO3} message A {{ repeated L lines = 1; }} message L {{ {kind} n = 4; }}"
            f"message B {{ {kind} m = 1; }}"
        )
        for kind in ("int32", "string")
    )
    found = under_full(old, new)
    assert [each.field for each in found] == ["lines.n", "B.m"] * 2
    assert "number 4 changes from int32 to string" in found[0].cause
    assert "unused number" in found[0].fix


def test_a_file_of_enums_alone_has_no_columns(compiled):
    assert compiled(f"{PROTO3} enum E {{ X = 0; }}").columns == []


def test_a_descriptor_with_short_type_names_is_the_same_schema(compiled):
    file = FileDescriptorProto(package="shop", syntax="proto3")
    file.message_type.add(name="A").field.add(name="a", number=1, label="LABEL_OPTIONAL", type_name="A")
    assert (
        parsed("protobuf", encoded(file)).canonical
        == compiled(f"{PROTO3} package shop; message A {{ A a = 1; }}").canonical
    )


def test_protobufs_own_descriptor_survives_being_printed(compiled):
    sent = parsed("protobuf", base64.b64encode(descriptor_pb2.DESCRIPTOR.serialized_pb).decode())
    assert compiled(sent.text).canonical == sent.canonical


def test_a_broken_descriptor_is_refused_with_the_cause():
    file = FileDescriptorProto()
    file.message_type.add(name="A").field.add(name="a", number=1, type="TYPE_MESSAGE", type_name=".Gone")
    with pytest.raises(InvalidArgument, match="Gone"):
        parsed("protobuf", encoded(file))
    with pytest.raises(InvalidArgument, match=r"neither \.proto text nor"):
        parsed("protobuf", "nonsense")


@pytest.mark.real
def test_text_and_descriptor_are_one_schema_and_each_gives_the_other(compiled):
    money = f"{PROTO3} message Money {{ optional int64 cents = 1; }}"
    written = parsed("protobuf", EVERYTHING, {"money.proto": money})
    sent = parsed("protobuf", written.serialized, {"money.proto": compiled(money).serialized})
    printed = parsed("protobuf", sent.text, {"money.proto": money})
    assert written.canonical == sent.canonical == printed.canonical
    assert (written.text, sent.serialized) == (EVERYTHING, written.serialized)
    assert '(confluent.field_meta) = { doc: "Rate" }' in sent.text
    assert [column.type for column in sent.columns] == [column.type for column in written.columns]
    order = FileDescriptorProto.FromString(base64.b64decode(printed.serialized)).message_type[0]
    assert [each.name for each in order.nested_type] == ["First", "ByNameEntry", "Second", "Card"]


@pytest.mark.real
def test_a_change_in_a_reference_is_found():
    text = f'{PROTO3} import "a/money.proto"; message Order {{ Money total = 1; }}'
    old, new = (
        parsed("protobuf", text, {"a/money.proto": f"{PROTO3} message Money {{ {kind} cents = 1; }}"})
        for kind in ("int64", "double")
    )
    assert {each.field for each in under_full(old, new)} == {"total.cents"}


@pytest.mark.real
def test_wrong_text_is_refused_with_the_line():
    with pytest.raises(InvalidArgument, match=r':2:\d+: "strng" is not defined'):
        parsed("protobuf", f"{PROTO3}\nmessage A {{ strng a = 1; }}")


def test_a_change_inside_a_map_is_told_of_its_values():
    old, new = (
        parsed("protobuf", f'syntax = "proto3"; message M {{ map<string, {kind}> a = 7; }}')
        for kind in ("int32", "string")
    )

    assert "the map's values changes from int32 to string" in under_full(old, new)[0].cause
