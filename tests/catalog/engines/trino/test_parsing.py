import json

import msgspec
import pytest

from metagate.catalog.engines.trino.parsing import read_request
from metagate.catalog.engines.trino.requests import Request
from metagate.model.errors import InvalidArgument
from tests.servers.opa_requests import body, table

TABLES = [table(f"lake.s{number % 7}.t{number}") for number in range(5_001)]


@pytest.mark.parametrize(
    "fields",
    [
        {"filterResources": TABLES},
        {"filterResources": [], "unknown": TABLES},
        {"resource": table("lake.s.t", columns=[f"column_{number}" for number in range(30_000)])},
    ],
)
async def test_a_large_request_is_read_as_a_small_one_is(fields):
    sent = body("ann analysts", "FilterTables", **fields)
    assert await read_request(json.dumps(sent).encode()) == msgspec.convert(sent["input"], Request)


@pytest.mark.parametrize("item", [{"table": {}}, 5, None])
async def test_a_fault_in_a_large_request_is_named_by_its_place(item):
    sent = body("ann", "FilterTables", filterResources=[*TABLES, item])
    with pytest.raises(InvalidArgument, match=r"filterResources\[5001\]"):
        await read_request(json.dumps(sent).encode())
