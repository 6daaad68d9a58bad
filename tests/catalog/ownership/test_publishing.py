"""What a start does to the directory that is in the store."""

import pytest

from metagate.catalog.ownership.publishing import load_teams
from metagate.catalog.ownership.teams import read_teams
from metagate.gateway.config import read_config
from metagate.store.records import Intent
from tests.servers.stores import open_store


@pytest.mark.parametrize("off", ["off", "false"])
def test_only_a_replica_that_says_off_removes_the_directory(store_url, tmp_path, caplog, off):
    def start(replica, section):
        (path := tmp_path / "metagate.yaml").write_text(f"mounts: {{}}\n{section}")
        settings = read_config(path).settings.teams
        load_teams(store, settings, tmp_path / replica)
        with store.view() as view:
            return read_teams(view).enforced

    (tmp_path / "teams.yaml").write_text("teams: [payments]")
    with open_store(store_url) as store:
        store.set_up()
        with store.write(Intent("test")) as transaction:
            transaction.remark("policy", ["{}"])
        assert not start("a", "")
        assert not caplog.text
        assert start("a", "teams: teams.yaml")
        assert all(start(replica, section) for replica in "ab" for section in ("", "teams:", "teams: {}"))
        assert 'write "teams: off" to remove them' in caplog.text
        assert not start("b", f"teams: {off}")
        assert start("a", "teams: teams.yaml")
