"""Putting assets in a gateway's inventory, and searching them."""

from tests.servers.stores import call


def asset(name, *columns, kind="table", **more):
    """A column is a name, or its fields."""
    listed = [{"type": "string"} | ({"name": one} if isinstance(one, str) else one) for one in columns]
    return {"name": name, "kind": kind, "columns": listed, "declaredOwner": "group:zz", **more}


def register(server, *assets, **more):
    body = {"deploy": "tests", "assets": [{"asset": one} for one in assets], **more}
    return int(call(server, "RegistrationService/RegisterAssets", body)["revision"])


def govern(server, method, **body):
    return int(call(server, f"GovernanceService/{method}", body)["revision"])


def search(server, query="", user=None, **more):
    """Once the index has all that was written."""
    principal = {"principal": {"user": user}} if user else {}
    revision = _revision(server)
    return call(server, "CatalogService/Search", {"query": query, "minRevision": revision} | principal | more)


def _revision(server):
    question = {"principal": {"user": "nobody"}, "action": "describe", "resource": "nothing"}
    return int(call(server, "PolicyService/Decide", question)["decision"].get("revision", 0))


def names(reply):
    return [hit["name"] for hit in reply.get("hits", [])]


def found(server, query="", user=None, **more):
    return names(search(server, query, user, **more))


def facets(reply):
    return {(facet["field"], facet["value"]): facet["count"] for facet in reply.get("facets", [])}


def allow(user, resource, **more):
    rule = {"id": f"{user}-{resource}", "effect": "allow", "actions": ["select"], "resource": resource}
    return rule | {"principals": [f"user:{user}"]} | more


def hide(user, resource, **more):
    return allow(user, resource, id=f"not-{user}-{resource}", effect="deny", actions=["describe"]) | more
