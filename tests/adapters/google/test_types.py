from contextlib import closing

from examples.demo.google import field
from metagate.adapters import Call
from tests.servers.google import google_adapter


def test_types_with_parameters_keep_bigquerys_meaning(dataplex):
    expected = {
        "BIGNUMERIC(40,2)": "decimal(40,2)",
        "STRING(10)": "varchar(10)",
        "BYTES(10)": "binary",
        "ARRAY<TIMESTAMP>": "list<timestamptz>",
    }
    dataplex.add_table("sales", "t", [field(f"c{number}", text) for number, text in enumerate(expected)])
    with closing(google_adapter(dataplex.mount())) as adapter:
        columns = adapter.get_asset(("sales", "t"), Call(30)).columns
    assert {column.native_type: column.type for column in columns} == expected
