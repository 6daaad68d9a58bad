import pytest

from metagate.catalog.ingestion import drain
from tests.servers.stores import open_store


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(drain, "_REST_SECONDS", 0)
    with open_store(f"sqlite:///{tmp_path / 'store.db'}") as opened:
        opened.set_up()
        yield opened
