"""Whether a caller is in a subject's team, and for which team it claims a new one. Everything here blocks."""

from metagate.catalog.caller import LOCAL_ADMINISTRATOR, Role
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.ownership.teams import GROUP, read_teams, team_name
from metagate.catalog.registry.naming import family_of
from metagate.catalog.registry.topics import ADMINISTRATORS
from metagate.catalog.registry.visit import Visit
from metagate.model.errors import InvalidArgument, PermissionDenied
from metagate.store import registry
from metagate.store.inventory import id_of
from metagate.store.view import View

_MOST_NAMED = 10


class Foreign(PermissionDenied):
    """The subject is another team's."""


def holder_of(view: View, subject: str) -> str:
    """A topic's key and value have one. Empty until somebody has registered either."""
    rows = (registry.subject(view, one) for one in family_of(subject) if registry.versions_of(view, one))
    return next((row.owner for row in rows if row and row.owner), "")


def teams_of(view: View, visit: Visit) -> list[str]:
    """Without a directory, its groups."""
    return [] if visit.identity is LOCAL_ADMINISTRATOR else read_teams(view).of_subject(visit.member)


def belongs(view: View, visit: Visit, owner: str) -> bool:
    """What has no team is the administrators'."""
    if owner in ("", ADMINISTRATORS) or visit.identity is LOCAL_ADMINISTRATOR:
        return visit.identity.role is Role.ADMINISTRATOR
    return owner == f"user:{visit.identity.name}" or owner in teams_of(view, visit)


def require_member(view: View, visit: Visit, subject: str, owner: str) -> None:
    if not belongs(view, visit, owner):
        whose = "the administrators" if owner in ("", ADMINISTRATORS) else owner
        raise Foreign(
            f'the subject "{subject}" belongs to {whose}, and only they may change it. '
            "Fix: ask them to make the change or to hand the subject over, or use a topic of your own."
        )


def claim(view: View, visit: Visit, subject: str) -> str:
    """The owner that the subject has once the caller has registered under it."""
    if holder := holder_of(view, subject):
        require_member(view, visit, subject, holder)
        return holder
    own, is_administrator = teams_of(view, visit), visit.identity.role is Role.ADMINISTRATOR
    if visit.team:
        if (team := read_team(view, visit.team)) not in own and not is_administrator:
            raise PermissionDenied(f'"{visit.identity.name}" is not in {team}')
        return team
    if len(own) > 1:
        return _one_of(view, visit, subject, own)
    if own or is_administrator:
        return own[0] if own else ADMINISTRATORS
    if read_teams(view).enforced:
        raise PermissionDenied(
            f'a subject needs a team, and "{visit.identity.name}" is in none that the directory has'
        )
    return f"user:{visit.identity.name}"


def read_team(view: View, text: str) -> str:
    """`NAME` or `group:NAME`."""
    try:
        owner = GROUP + team_name(text)
    except ValueError as error:
        raise InvalidArgument(f"owner: {error}") from None
    read_teams(view).require(owner)
    return owner


def _one_of(view: View, visit: Visit, subject: str, own: list[str]) -> str:
    """A guess could fall on a group that everybody is in, which would leave the subject open to all."""
    name = visit.asset(subject)
    declared = [asset.declared_owner for asset in read_assets(view, [id_of(name)]).values()]
    for owner in (visit.rights.lens.focus(visit.path(subject)).facts.owner, *declared):
        if owner in own:
            return owner
    raise PermissionDenied(
        f'"{visit.identity.name}" is in several teams ({", ".join(own[:_MOST_NAMED])}), so the subject\'s is '
        f"not clear. Fix: make one of them the owner of {name}, or add ?team=NAME to this request."
    )
