import pytest

from metagate.adapters.testing import AdapterConformance
from tests.servers.delta import DeltaFolder, delta_adapter, s3_storage


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Copying one table's log is much faster than writing each."""
    folder = DeltaFolder(tmp_path_factory.mktemp("template"))
    folder.add_table("table")
    return folder.root / "table"


class DeltaConformance(AdapterConformance):
    # A folder's name cannot hold a slash.
    awkward_names = tuple(name for name in AdapterConformance.awkward_names if "/" not in name)

    @pytest.fixture
    def adapter(self, lake):
        return lake.adapter()

    @pytest.fixture
    def create(self, lake, template):
        def create(names):
            for name in names:
                lake.copy_log(template, f"shop/{name}")
            return ("shop",)

        return create


class TestDeltaFolder(DeltaConformance):
    @pytest.fixture
    def lake(self, delta_folder):
        return delta_folder

    def adapter_at(self, port):
        return None


@pytest.mark.real
class TestDeltaBucket(DeltaConformance):
    many = 1010

    @pytest.fixture
    def lake(self, delta_bucket):
        return delta_bucket

    def adapter_at(self, port):
        return delta_adapter("s3://bucket/lake", s3_storage(f"http://127.0.0.1:{port}"))
