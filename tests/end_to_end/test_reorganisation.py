import sqlite3
from contextlib import closing

import pytest

from metagate.client import Client, make_principal
from metagate.model.errors import PermissionDenied
from metagate.v1.registration_pb2 import Registration
from tests.catalog.events.feed import listed, now
from tests.catalog.ownership.firm import Firm
from tests.servers.gateway import token_entry
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

MOUNTED = [f"shop.main.t{number}" for number in range(400)]
POLICY = "rules: [{id: own, effect: allow, actions: '*', principals: owner}]"


def test_a_team_that_owns_400_tables_is_reorganised_and_all_400_follow(serve, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        tables = "".join(f"create table t{number} (id int);" for number in range(400))
        database.executescript(f"begin; {tables} commit;")
    mounts = {"shop": {"adapter": "sql", "url": "sqlite:///shop.db", "crawl": "on", "crawl_rate": 10_000}}
    auth = {"tokens": [token_entry("root", "administrator"), token_entry("ann", groups=["billing"])]}
    teams = {"billing": {}, "payments": {}, "finance": {}}
    firm = Firm.open(serve, tmp_path, teams, POLICY, mounts, auth=auth)
    annotated, declared = MOUNTED[:40], MOUNTED[40:]
    deploy = [
        Registration(asset={"name": name, "kind": "table", "declared_owner": "billing"}) for name in declared
    ]

    with Client(firm.gateway.address, token="secret-of-root") as client:

        def owners(names):
            assets = (client.get_asset(name).asset for name in names)
            return {asset.owner or asset.declared_owner for asset in assets}

        def counts():
            return {team.name: team.assets for team in client.list_teams(counted=True).teams if team.assets}

        client.register_assets(deploy, deploy="billing")
        for name in annotated:
            client.annotate(name, owner="group:billing")
        eventually(lambda: counts() == {"group:billing": 400})
        with Client(firm.gateway.address, token="secret-of-ann") as member, pytest.raises(PermissionDenied):
            member.reorganize("billing", "finance")

        cursor, reply = now(client), client.reorganize("billing", "payments")
        assert (reply.annotations, reply.declared) == (40, 360)
        assert (owners(MOUNTED), counts()) == ({"group:payments"}, {"group:payments": 400})
        for group, allowed in (("billing", False), ("payments", True)):
            assert (
                client.decide(make_principal("u", groups=[group]), "select", annotated[0]).allowed == allowed
            )
        eventually(
            lambda: {one.name for one in listed(client, cursor) if one.type == "owner_changed"} >= {*MOUNTED}
        )

        firm.edit(payments={"successor": "finance"})
        eventually(lambda: counts() == {"group:finance": 400})
        client.register_assets(deploy, deploy="billing")
        assert owners(MOUNTED[::20]) == {"group:finance"}
        assert not client.list_teams(counted=True).flagged
