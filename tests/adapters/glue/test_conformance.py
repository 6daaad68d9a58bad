from contextlib import closing
from itertools import count

import pytest

from metagate.adapters.glue import GlueAdapter, GlueConfig
from metagate.adapters.testing import AdapterConformance
from tests.servers.glue import glue_client
from tests.servers.glue_fake import REGION, FakeGlue

STORAGE = {"Columns": [{"Name": "id", "Type": "bigint"}, {"Name": "email", "Type": "varchar(80)"}]}
NUMBERS = count()


def mount(url, **options):
    return GlueAdapter(GlueConfig(region=REGION, endpoint_url=url, **options))


@pytest.fixture(scope="module")
def fake():
    fake = FakeGlue()
    yield fake
    fake.stop()


@pytest.fixture(scope="module")
def on_fake(fake):
    with closing(mount(fake.url)) as adapter:
        yield adapter


class TestFakeGlue(AdapterConformance):
    @pytest.fixture
    def adapter(self, on_fake):
        return on_fake

    @pytest.fixture
    def create(self, fake):
        def create(names):
            database = f"conformance{next(NUMBERS)}"
            for name in names:
                fake.add_table(database, name.lower(), StorageDescriptor=STORAGE)
                fake.add_tags(database, name.lower(), "email", pii="email")
            return (database,)

        return create

    def adapter_at(self, port):
        return mount(f"http://127.0.0.1:{port}")


@pytest.mark.real
class TestMoto(TestFakeGlue):
    @pytest.fixture
    def adapter(self, moto_url):
        with closing(mount(moto_url, lake_formation_tags=False)) as adapter:
            yield adapter

    @pytest.fixture
    def create(self, moto_url):
        def create(names):
            database = f"glue_conformance{next(NUMBERS)}"
            with closing(glue_client(moto_url)) as client:
                client.create_database(DatabaseInput={"Name": database})
                for name in names:
                    # Glue stores names in lower case; moto keeps them as they come.
                    table = {"Name": name.lower(), "StorageDescriptor": STORAGE}
                    client.create_table(DatabaseName=database, TableInput=table)
            return (database,)

        return create
