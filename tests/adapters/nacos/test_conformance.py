from contextlib import closing

import pytest

from metagate.adapters.nacos import NacosAdapter, NacosConfig
from metagate.adapters.testing import AdapterConformance
from tests.servers.nacos import GROUP, PASSWORD, USERNAME


class TestNacos(AdapterConformance):
    many = 1100

    @pytest.fixture(params=["1.4", "2.4", "3.2"])
    def adapter(self, nacos, request):
        nacos.release = request.param
        nacos.secured = ("/",)
        config = NacosConfig(url=f"{nacos.url}/nacos", username=USERNAME, password=PASSWORD)
        with closing(NacosAdapter(config)) as adapter:
            yield adapter

    @pytest.fixture
    def create(self, nacos):
        def create(names):
            for name in names:
                nacos.add_service(name, namespace="staging")
            return ("staging", GROUP)

        return create

    def adapter_at(self, port):
        return NacosAdapter(NacosConfig(url=f"http://127.0.0.1:{port}/nacos"))
