from contextlib import closing
from uuid import uuid4

import pytest

from metagate.adapters import Call, NotFound
from metagate.adapters.iceberg import IcebergAdapter, IcebergConfig
from metagate.adapters.testing import AdapterConformance
from tests.servers.iceberg import Lake, iceberg_adapter

pytestmark = pytest.mark.real

AWS = {"client.region": "ap-south-1"}


class IcebergConformance(AdapterConformance):
    many = 25
    parents = ()
    stored = staticmethod(str)

    @pytest.fixture
    def adapter(self, lake):
        with iceberg_adapter(lake.mount()) as adapter:
            yield adapter

    @pytest.fixture
    def create(self, lake, tmp_path):
        def create(names):
            namespace = (*self.parents, f"iceberg_{uuid4().hex}")
            for number, name in enumerate(names):
                lake.create_table((*namespace, self.stored(name)), location=f"file://{tmp_path}/{number}")
            return namespace

        return create


class TestSqlite(IcebergConformance):
    parents = ("outer",)

    @pytest.fixture
    def lake(self, iceberg_lake):
        return iceberg_lake

    def adapter_at(self, port):
        return None


class TestRest(IcebergConformance):
    parents = ("outer space",)

    @pytest.fixture
    def lake(self, iceberg_rest):
        return iceberg_rest

    def adapter_at(self, port):
        return IcebergAdapter(IcebergConfig(type="rest", uri=f"http://127.0.0.1:{port}"))


class MetastoreConformance(IcebergConformance):
    def test_a_table_of_another_format_is_not_shown(self, lake, adapter, create):
        (database,) = create(["frozen"])
        self.create_plain_table(lake, database, "plain")
        assert adapter.list_children((database,), Call(60)).children == [("frozen", "table")]
        with pytest.raises(NotFound):
            adapter.get_asset((database, "plain"), Call(60))


@pytest.mark.real
class TestGlue(MetastoreConformance):
    # Glue stores names in lower case. Moto does not.
    stored = staticmethod(str.lower)

    @pytest.fixture
    def lake(self, moto_url):
        from pyiceberg.catalog.glue import GlueCatalog

        catalog = GlueCatalog("writer", **AWS, **{"glue.endpoint": moto_url})
        with closing(catalog.glue):
            yield Lake(catalog, type="glue", uri=moto_url, properties=AWS)

    def adapter_at(self, port):
        return IcebergAdapter(IcebergConfig(type="glue", uri=f"http://127.0.0.1:{port}", properties=AWS))

    def create_plain_table(self, lake, database, name):
        lake.catalog.glue.create_table(DatabaseName=database, TableInput={"Name": name})


@pytest.mark.real
class TestHive(MetastoreConformance):
    awkward_names = ("2024_01", "_first", "select")

    @pytest.fixture
    def lake(self, metastore):
        from pyiceberg.catalog.hive import HiveCatalog

        catalog = HiveCatalog("writer", uri=metastore.uri)
        before = set(catalog.list_namespaces())
        yield Lake(catalog, type="hive", uri=metastore.uri)
        with metastore.client() as client:
            for (database,) in set(catalog.list_namespaces()) - before:
                client.drop_database(database, deleteData=False, cascade=True)

    def adapter_at(self, port):
        return IcebergAdapter(IcebergConfig(type="hive", uri=f"thrift://127.0.0.1:{port}"))

    def create_plain_table(self, lake, database, name):
        with lake.catalog._client as client:
            table = client.get_table(database, "frozen")
            table.tableName, table.parameters = name, {"EXTERNAL": "TRUE"}
            client.create_table(table)
