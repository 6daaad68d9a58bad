"""A gateway with a file of teams."""

import json

from tests.catalog.registration.deploys import Deploys
from tests.servers.processes import eventually


class Firm(Deploys):
    @classmethod
    def open(cls, serve, folder, teams, policy="", mounts=None, **settings):
        (folder / "teams.yaml").write_text(json.dumps({"teams": teams}))
        firm = cls(serve(mounts, policy, folder=folder, settings={"teams": "teams.yaml"} | settings))
        firm.written = dict(teams)
        return firm

    def edit(self, **changes):
        """None removes a team. Returns once the file is in force."""
        self.written = {name: body for name, body in (self.written | changes).items() if body is not None}
        loaded = self.gateway.process.output().count("the file of teams is in force")
        (self.gateway.folder / "teams.yaml").write_text(json.dumps({"teams": self.written}))
        eventually(lambda: self.gateway.process.output().count("the file of teams is in force") > loaded)

    def census(self, who=None):
        return self.call("OwnershipService/ListTeams", who, counted=True)

    def teams(self, who=None):
        return {team["name"].removeprefix("group:"): team for team in self.census(who).get("teams", ())}

    def flags(self, owner, who=None):
        """The names, by origin."""
        flagged = self.census(who).get("flagged", ())
        return {one["origin"]: one["names"] for one in flagged if one["owner"] == owner}

    def owner(self, name):
        asset = self.asset(name)
        return asset.get("owner") or asset.get("declaredOwner")

    def annotate(self, name, owner):
        return self.call("GovernanceService/Annotate", name=name, owner=owner)

    def reorganize(self, team, successor, **more):
        return self.call("OwnershipService/Reorganize", team=team, successor=successor, **more)

    def may_select(self, who, name):
        reply = self.call("PolicyService/Decide", who, action="select", resource=name)
        return reply["decision"].get("allowed", False)
