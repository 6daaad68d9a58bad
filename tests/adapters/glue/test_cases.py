import json
from pathlib import Path

import pytest

from metagate.adapters import Call
from metagate.adapters.glue import GlueAdapter, GlueConfig
from tests.servers.glue_fake import REGION, FakeGlue

CASES = json.loads((Path(__file__).parents[2] / "cases/glue-tables.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def retail():
    fake = FakeGlue()
    for case in CASES:
        fake.add_table("retail", case["table"]["Name"], **case["table"])
    adapter = GlueAdapter(GlueConfig(region=REGION, endpoint_url=fake.url, exact_schemas=False))
    yield adapter
    adapter.close()
    fake.stop()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_each_recorded_table_gives_its_expected_asset(retail, case):
    asset = retail.get_asset(("retail", case["table"]["Name"]), Call(30))
    assert {
        "kind": asset.kind,
        "format": asset.format or None,
        "columns": [[column.name, column.type] for column in asset.columns],
        "partition_keys": list(asset.partition_keys),
    } == case["expect"], case["why"]
    assert "PLACEHOLDER" not in asset.location
    assert asset.view_sql.startswith("SELECT ") == (asset.kind == "view")


def test_all_of_them_are_listed_with_their_kinds(retail):
    expected = {case["table"]["Name"]: case["expect"]["kind"] for case in CASES}
    assert dict(retail.list_children(("retail",), Call(30)).children) == expected
