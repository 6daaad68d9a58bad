import tempfile

import pytest

from metagate.adapters import Call, Unavailable
from metagate.formats.expansion import UnreadableSchema
from metagate.formats.protobuf import read_protobuf_schema
from metagate.formats.type_strings import read_type

PROTO3 = 'syntax = "proto3";\n'


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


def read(text, references=()):
    return read_protobuf_schema(text, references, Call(60).remaining)


def types(text, references=()):
    return [column.type for column in read(PROTO3 + text, references)]


def test_each_protobuf_type_has_its_canonical_type():
    expected = {
        "bool": "boolean",
        "sint32": "int32",
        "uint32": "int64",
        "fixed64": "decimal(20,0)",
        "float": "float32",
        "bytes": "binary",
        "Colour": "string",
        "Nothing": "struct<>",
        "repeated double": "list<float64>",
        "map<int32, Colour>": "map<int32,string>",
        "google.protobuf.Timestamp": "timestamptz(9)",
        "google.protobuf.Duration": "interval",
        "google.protobuf.StringValue": "string",
        "google.protobuf.Struct": "json",
        "google.type.Date": "date",
        "google.type.LatLng": "struct<latitude float64,longitude float64>",
        "confluent.type.Decimal": "decimal",
        "confluent.type.Variant": "variant",
    }
    imports = [f"google/protobuf/{name}" for name in ("timestamp", "duration", "wrappers", "struct")]
    imports += ["google/type/date", "google/type/latlng", "confluent/type/decimal", "confluent/type/variant"]
    fields = "".join(f"{native} f{number} = {number};" for number, native in enumerate(expected, 1))
    text = "".join(f'import "{name}.proto";' for name in imports)
    columns = read(
        f"{PROTO3}{text} message Top {{ {fields} }} message Nothing {{}} enum Colour {{ RED = 0; }}"
    )
    assert {column.native_type: column.type for column in columns} == expected
    assert [str(read_type(found)) for found in expected.values()] == list(expected.values())


@pytest.mark.parametrize(
    ("head", "fields", "nullable"),
    [
        (
            PROTO3,
            "int32 a = 1; optional int32 b = 2; Top c = 3; repeated Top d = 4; oneof o { int32 e = 5; }",
            "bce",
        ),
        ('syntax = "proto2";', "required int32 a = 1; optional int32 b = 2; optional group C = 3 {}", "bc"),
        ('edition = "2023";', "int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT];", "a"),
    ],
    ids=["proto3", "proto2", "editions"],
)
def test_a_field_that_can_be_unset_is_nullable(head, fields, nullable):
    assert "".join(c.name for c in read(f"{head} message Top {{ {fields} }}") if c.nullable) == nullable


@pytest.mark.parametrize("head", ['import "confluent/meta.proto";', ""])
def test_comments_and_confluents_options_describe_a_field(head):
    columns = read(f"""{PROTO3}{head} import "confluent/type/decimal.proto";
        message Top {{
          // The key,
          // never reused.
          int64 id = 1;
          string note = 2; // Größe.
          confluent.type.Decimal price = 3 [(confluent.field_meta) = {{
            doc: "Net.", params: [{{key: "precision", value: "8"}}, {{key: "scale", value: "2"}}]
          }}];
        }}""")
    assert [column.comment for column in columns] == ["The key,\nnever reused.", "Größe.", "Net."]
    assert columns[2].type == "decimal(8,2)"


def test_a_recursive_message_is_cut_where_it_refers_to_itself():
    text = "message Top { Person person = 1; Top parent = 2; }"
    text += "message Person { string email = 1; Person boss = 2; }"
    assert types(text) == ["struct<email string,boss unknown>", "unknown"]


def test_messages_that_double_or_nest_without_end_are_not_spelled_out():
    text = "message Top { D1 small = 1; D89 huge = 2; N999 deep = 3; int32 last = 4; }"
    text += "message D0 { int32 a = 1; } message N0 {}"
    text += "".join(f"message D{n} {{ D{n - 1} a = 1; D{n - 1} b = 2; }}" for n in range(1, 90))
    text += "".join(f"message N{n} {{ N{n - 1} a = 1; }}" for n in range(1, 1000))
    assert types(text) == ["struct<a struct<a int32>,b struct<a int32>>", "unknown", "unknown", "int32"]


def test_a_file_of_one_public_import_stands_for_that_file():
    assert types('import public "a/b.proto";', [("a/b.proto", PROTO3 + "message B { bool on = 1; }")]) == [
        "boolean"
    ]


@pytest.mark.parametrize(
    "name", ["../../out.proto", "{}/out.proto", "a/../../../out.proto", "", "a\\b", "a\0", "(schema)"]
)
def test_a_reference_cannot_be_written_outside_the_folder(temporary, name):
    with pytest.raises(UnreadableSchema, match="plain relative path"):
        read(PROTO3 + "message Top {}", [(name.format(temporary), PROTO3)])


@pytest.mark.parametrize("name", ["{}/outside.proto", "../../../outside.proto", "outside.proto"])
def test_an_import_cannot_read_outside_the_folder(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "outside.proto").write_text(PROTO3 + "message Outside {}")
    with pytest.raises(UnreadableSchema, match="protoc says"):
        types(f'import "{name.format(tmp_path)}"; message Top {{ Outside a = 1; }}')


@pytest.mark.parametrize(
    ("text", "references", "reason"),
    [
        ("message Top { Gone a = 1; }", [], r'protoc says: \(schema\):2:15: "Gone" is not defined'),
        ("enum Colour { RED = 0; }", [], "defines no message"),
        ("message A {" * 9_999, [], "protoc"),
        ("message Top {}", [("a", ""), ("a/b", "")], "a file and a folder"),
    ],
    ids=["undefined", "no message", "deep", "clash"],
)
def test_a_faulty_schema_is_unreadable_with_the_reason(text, references, reason):
    with pytest.raises(UnreadableSchema, match=reason):
        types(text, references)


def test_the_deadline_ends_protoc():
    with pytest.raises(Unavailable, match="no answer within"):
        read_protobuf_schema(PROTO3 + "message Top {}", [], Call(0).remaining)


def test_a_missing_temporary_folder_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(UnreadableSchema, match="TMPDIR"):
        types("message Top {}")


def test_protocs_warnings_are_not_given_as_the_reason():
    with pytest.raises(UnreadableSchema, match='"Gone" is not defined'):
        read("message Top { optional Gone a = 1; }")  # It warns that no syntax is stated.
