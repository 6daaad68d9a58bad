"""One of each thing that the gate, the registry, ownership and trust store, for the test of upgrades."""

import json

from tests.servers.inventories import EVENTS, MART
from tests.servers.stores import call

TEAMS = {"teams": {"web": {"contact": "#web"}, "site": {}}}
SCHEMA = {"type": "record", "name": "Visit", "fields": [{"name": "id", "type": "long"}]}
WRAPPER = {"type": "record", "name": "Day", "fields": [{"name": "first", "type": "Visit"}]}
MEANING = "One row for each visitor."
_DROP = {"name": MART, "drop": True}


def _registry(server, path, body=None):
    data = body and json.dumps(body).encode()
    status, reply = server.request(f"/registry{path}", data, {"Content-Type": "application/json"})
    assert status == 200, reply
    return json.loads(reply)


def teams_in(folder):
    (file := folder / "teams.json").write_text(json.dumps(TEAMS))
    return str(file)


def fill_contracts(server):
    """After `fill_inventory`, on a server whose directory is `TEAMS`."""
    call(server, "OwnershipService/Reorganize", {"team": "site", "successor": "web"})
    call(server, "GateService/SetCompatibility", {"name": "web.app", "mode": "backward_transitive"})
    narrower = {"format": "sql", "text": "CREATE TABLE app.mart (other int NOT NULL)"}
    for proposal in ({"name": MART, "schema": narrower}, _DROP | {"name": EVENTS}):
        reply = call(server, "GateService/CheckChange", proposal | {"overrideReason": "being retired"})
        assert reply["verdict"]["outcome"] == "overridden"
    record = {"id": "0" * 32, "checkTime": "2030-01-01T00:00:00Z", "proposal": _DROP, "passed": True}
    record |= {"verdict": {"name": MART, "outcome": "rejected"}, "snapshotTime": record["checkTime"]}
    call(server, "SnapshotService/ReconcileChecks", {"records": [record]})
    _registry(server, "/subjects/visits-value/versions", {"schema": json.dumps(SCHEMA)})
    reference = {"name": "Visit", "subject": "visits-value", "version": 1}
    _registry(
        server, "/subjects/days-value/versions", {"schema": json.dumps(WRAPPER), "references": [reference]}
    )
    call(server, "TrustService/SetFrequency", {"name": MART, "frequency": "86400s"})
    call(server, "DefinitionService/ProposeDefinition", {"name": MART, "text": MEANING})
    for decision in ("approve", "confirm"):
        call(server, "DefinitionService/ReviewDefinition", {"name": MART, "decision": decision, "version": 1})


def check_contracts(server):
    """It needs no source."""
    teams = {team["name"]: team for team in call(server, "OwnershipService/ListTeams")["teams"]}
    assert teams["group:site"]["successor"] == "group:web"
    modes = call(server, "GateService/ListCompatibility", {"name": MART})
    assert modes["inForce"]["mode"] == "backward_transitive"
    [check] = call(server, "SnapshotService/ListOfflineChecks")["checks"]
    assert MART in json.dumps(check)
    assert json.loads(_registry(server, "/schemas/ids/1")["schema"]) == SCHEMA
    assert _registry(server, "/subjects/visits-value/versions/1/referencedby") == [2]
    [definition] = call(server, "DefinitionService/ListDefinitions", {"name": MART})["definitions"]
    assert definition["text"] == MEANING
    freshness = call(server, "TrustService/GetTrust", {"name": MART})["freshness"]
    assert freshness["frequency"] == "86400s"
    assert freshness["lastWrite"]
