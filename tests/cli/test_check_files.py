from pathlib import Path

import pytest

from metagate.cli.check_files import MOST_BYTES, SchemaFormat, read_schema
from metagate.model.errors import InvalidArgument

RECORD = '{"type": "record", "name": "A", "fields": []}'


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.AVSC", '{"type": "string"}', "avro"),
        ("a.json", RECORD, "avro"),
        ("a.json", f"/* ours */ {RECORD}", "avro"),
        ("a.json", f'["null", {RECORD}]', "avro"),
        ("a.json", f'{{"type": "array", "items": {RECORD}}}', "avro"),
        ("a.json", '{"type": "array", "items": [{"type": "string"}]}', "json_schema"),
        ("a.json", '{"type": ["object"], "properties": {"type": {"const": "record"}}}', "json_schema"),
        ("a.json", "true", "json_schema"),
        ("a", '// ours\nsyntax = "proto3";', "protobuf"),
        ("a.txt", "-- ours\n/* too */ alter table a drop b", "sql"),
    ],
)
def test_the_format_is_told_from_the_suffix_or_the_text(name, text, expected):
    assert read_schema(saved(name, text), None, [], []).format == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(encoding):
    schema = read_schema(saved("a.json", f"{RECORD}\r\n", encoding), None, [], [])
    assert (schema.format, schema.text) == ("avro", f"{RECORD}\n")


def test_a_format_and_references_may_be_given():
    schema = read_schema(saved("a.json", "{}"), SchemaFormat.AVRO, [], [f"A={saved('b.avsc', RECORD)}"])
    assert (schema.format, schema.references) == ("avro", {"A": RECORD})


def test_imports_are_followed_from_the_roots_and_nowhere_else():
    saved("protos/common/money.proto", "import public 'vendor.proto'; import \"common/money.proto\";")
    for other in ("third/vendor.proto", "protos/shop/old.proto", "protos/above.proto", "protos/shop/key.pem"):
        saved(other, "message Other {}")
    text = """
        // import "old.proto";
        option note = "see http://example.com"; import "common/money.proto";
        /* import "old.proto"; */ import "../above.proto"; import "key.pem"; import "google/type/date.proto";
    """
    schema = read_schema(saved("protos/shop/order.proto", text), None, [Path("third")], [])
    assert set(schema.references) == {"common/money.proto", "vendor.proto"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "no schema in it"),
        ("id,name", "give --schema-format"),
        ("x" * (MOST_BYTES + 1), "limit of 8 MiB"),
    ],
    ids=["empty", "unknown", "large"],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read_schema(saved("a.txt", text), None, [], [])
