"""Giving what `ingest` registers the owners that the server will take."""

from collections.abc import Container, Iterable, Iterator

from metagate.catalog.ownership.teams import team_key
from metagate.catalog.registration.owners import needs_owner
from metagate.cli import output
from metagate.model.errors import InvalidArgument
from metagate.model.names import parse_name
from metagate.v1.model_pb2 import Asset
from metagate.v1.ownership_pb2 import ListTeamsResponse
from metagate.v1.registration_pb2 import Registration

_SHOWN = 5


def give_owners(
    assets: Iterable[Registration],
    teams: ListTeamsResponse,
    mounts: Container[str],
    fallback: str,
    deploy: str,
) -> list[str]:
    """Gives warnings. `fallback` is the value of `--owner`."""
    known = {team_key(name) for team in teams.teams for name in (team.name, *team.aliases)}
    replaced, ownerless = dict[str, None](), list[Asset]()
    for one in assets:
        asset, mounted = one.asset, parse_name(one.asset.name)[0] in mounts
        if asset.declared_owner and teams.enforced:
            team = next((name for name in _stated(asset) if team_key(name) in known), "")
            if fallback and not team:
                replaced[asset.declared_owner] = None
            asset.declared_owner = team or fallback or asset.declared_owner
        elif not asset.declared_owner and needs_owner(asset.kind, one.reads, mounted=False):
            asset.declared_owner = fallback
            ownerless += [] if fallback or mounted else [asset]
    warnings = [f"{fallback} stands in for owners that are no team: {_some(replaced)}"] if replaced else []
    if ownerless:
        lack = f"{output.counted(len(ownerless), 'asset')} ({_some(one.name for one in ownerless)})"
        if teams.enforced:
            raise InvalidArgument(f"no owner is stated for {lack}; state one, or give --owner TEAM")
        # Not spelled as a group, whose members would get an owner's rights.
        for asset in ownerless:
            asset.declared_owner = f"deploy:{deploy}"
        warnings.append(f'no owner is stated for {lack}, so it is "deploy:{deploy}"; give --owner TEAM')
    return warnings


def _stated(asset: Asset) -> Iterator[str]:
    yield asset.declared_owner
    if "owner_email" in asset.attributes.fields:
        yield asset.attributes.fields["owner_email"].string_value


def _some(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:_SHOWN]) + (", ..." if ordered[_SHOWN:] else "")
