"""The suite that every adapter passes, on the fake metastore and on the real one."""

import pytest

from metagate.adapters.testing import AdapterConformance
from tests.servers.hive_mount import HiveMount


class HiveConformance(AdapterConformance):
    def adapter_at(self, port):
        return HiveMount(f"thrift://127.0.0.1:{port}").adapter

    @pytest.fixture
    def adapter(self, source, mount_hive):
        return mount_hive(source.uri).adapter

    @pytest.fixture
    def create(self, source):
        def create(names):
            for name in names:
                source.add_table("conformance", name.lower())
            return ("conformance",)

        return create


class TestFakeMetastore(HiveConformance):
    @pytest.fixture
    def source(self, fake_metastore):
        return fake_metastore


@pytest.mark.real
class TestRealMetastore(HiveConformance):
    many = 110
    # Hive 2.3 takes only letters, digits, underscores and slashes.
    awkward_names = ("a/b", "2024_01", "select")

    @pytest.fixture
    def source(self, metastore):
        return metastore
