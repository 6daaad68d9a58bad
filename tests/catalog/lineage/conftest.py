import pytest

from tests.catalog.lineage.graphs import HIVE, Graph, configured
from tests.servers.stores import open_store


@pytest.fixture
def graph(store_url):
    with open_store(store_url) as store:
        yield Graph(store, configured({"lake": HIVE}))
