from contextlib import closing

import pytest

from examples.demo.google import PROJECT, field
from metagate.adapters.testing import AdapterConformance
from tests.servers.google import google_adapter

pytestmark = pytest.mark.real

FIELDS = [field("id", "INTEGER"), field("email", policy_tag="1")]


class BigQueryConformance(AdapterConformance):
    # BigQuery's table names are letters, marks, digits, connectors, dashes and spaces.
    awkward_names = ("with space", "with-dash", "2024_01", "größe", "名称")

    @pytest.fixture
    def fake(self, request):
        return request.getfixturevalue(self.name)

    @pytest.fixture
    def adapter(self, fake):
        with closing(google_adapter(fake.mount())) as adapter:
            yield adapter

    @pytest.fixture
    def create(self, fake):
        def create(names):
            for name in names:
                fake.add_table("sales", name, FIELDS, location="eu")
            return ("sales",)

        return create

    def adapter_at(self, port):
        options = {"project": PROJECT, "locations": "us", "endpoint": f"127.0.0.1:{port}", "plaintext": True}
        return google_adapter({"adapter": self.name, **options})


class CustomEntryConformance(BigQueryConformance):
    @pytest.fixture
    def create(self, fake):
        def create(names):
            for name in names:
                fake.add_entry("mysql", name, FIELDS)
            return ("mysql@us",)

        return create


class TestDataplex(BigQueryConformance):
    name = "dataplex"


class TestDataplexCustomEntries(CustomEntryConformance):
    name = "dataplex"
    awkward_names = AdapterConformance.awkward_names


class TestDataCatalog(BigQueryConformance):
    name = "datacatalog"


class TestDataCatalogCustomEntries(CustomEntryConformance):
    name = "datacatalog"
    # Its entry ids are ASCII letters, digits and underscores.
    awkward_names = ("_2024_01",)
