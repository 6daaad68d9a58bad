"""What each team owns, as far as one principal may see. Everything here blocks."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from metagate.catalog.lineage.sight import Sight
from metagate.catalog.ownership.effective import DECLARED, SUBJECT, Holding, flagged, granting
from metagate.catalog.ownership.teams import GROUP, Teams, read_teams
from metagate.catalog.queries.ground import Ground
from metagate.catalog.selection import Selection
from metagate.catalog.side_work import Pace
from metagate.model.kinds import CONTAINERS
from metagate.model.names import parse_name
from metagate.policy.question import Subject
from metagate.store.inventory import id_of
from metagate.store.ownership import pages_of_kinds
from metagate.store.view import View
from metagate.v1 import ownership_pb2 as api

MOST_NAMES = 1_000
MOST_FLAGGED = 1_000


def list_teams(view: View) -> api.ListTeamsResponse:
    teams = read_teams(view)
    reply = api.ListTeamsResponse(enforced=teams.enforced)
    for owner in sorted({*teams.listed, *(GROUP + team.name for team in teams.reorganized)}):
        shown = reply.teams.add(name=owner, successor=teams.successor(owner))
        if found := teams.listed.get(owner):
            team, source = found
            shown.MergeFrom(
                api.Team(contact=team.contact, aliases=team.aliases, source=source.partition(" ")[0])
            )
    reply.warnings.extend(
        f'the mount "{mount}" has not finished its first crawl, so teams are missing and nothing is flagged'
        for mount in teams.awaited
    )
    return reply


def take_census(
    mounts: Mapping[str, Selection], subject: Subject | None, ground: Ground
) -> api.ListTeamsResponse:
    sight, pace = Sight(ground.picture, ground.layout, mounts, subject), Pace()

    def shows(one: Holding) -> bool:
        if subject is None or one.origin == SUBJECT:
            return subject is None
        path = parse_name(one.name)
        return not ground.layout.lacks_tags(ground.picture, path) and sight.lens.describes(path)

    with ground.store.view() as view:
        reply, teams = list_teams(view), read_teams(view)
        assets, seen = Counter[str](), set[int]()
        strays = flagged(view, teams)
        wanted = {id_of(one.name) for one in strays if one.origin == DECLARED}
        for page in pages_of_kinds(view, CONTAINERS, others=True):
            seen.update(wanted.intersection(sight.look(view, [row.id for row in page], pace)))
            assets.update(owner for _, _, owner in sight.shown.values() if owner)
            sight.forget()
        held = Counter((one.owner, one.origin == SUBJECT) for one in pace(granting(view)) if shows(one))
    if not teams.enforced:
        used = {*assets, *(owner for owner, _ in held)} - {team.name for team in reply.teams}
        reply.teams.extend(api.Team(name=owner) for owner in used)
        reply.teams.sort(key=lambda team: team.name)
    for team in reply.teams:
        team.assets, team.placements = assets[team.name], held[team.name, False]
        team.subjects = held[team.name, True]
    visible = [
        one for one in pace(strays) if (id_of(one.name) in seen if one.origin == DECLARED else shows(one))
    ]
    _write_flagged(reply, teams, visible, pace)
    return reply


def _write_flagged(reply: api.ListTeamsResponse, teams: Teams, found: list[Holding], pace: Pace) -> None:
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for one in found:
        names[one.owner, one.origin].append(one.name)
    for (owner, origin), some in pace(list(names.items())[:MOST_FLAGGED], 1):
        cause = teams.fault(owner)
        reply.flagged.add(owner=owner, origin=origin, cause=cause, count=len(some), names=some[:MOST_NAMES])
    if len(names) > MOST_FLAGGED:
        reply.warnings.append(f"{len(names) - MOST_FLAGGED:,} more owners are flagged")
