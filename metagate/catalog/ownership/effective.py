"""Whom to tell of an asset, and which owners are no team. Everything here blocks, and hides nothing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from metagate.catalog.ownership.inheritance import HEIRS, inherited, own_owner
from metagate.catalog.ownership.teams import Teams, read_teams
from metagate.catalog.registry.owning import subjects_by_owner
from metagate.catalog.state.entries import ANNOTATIONS, FILE_OWNERS
from metagate.catalog.state.pictures import Picture
from metagate.model.names import format_name
from metagate.store.graph import nodes_among
from metagate.store.ownership import declared_owners, pages_owned_by
from metagate.store.view import View

POLICY, ANNOTATION, DECLARED, SUBJECT = "policy", "annotation", "declared", "subject"


class Holding(NamedTuple):
    """One place where an owner is stated."""

    owner: str
    origin: str
    name: str
    """A full name or, for `SUBJECT`, the subject's."""


def owners_of(view: View, picture: Picture, ids: Iterable[int]) -> dict[int, str]:
    """For those that have one: the policy's, else the declared one, else what is inherited."""
    owners, heirs = {}, []
    for node, name, kind, declared in nodes_among(view, ids):
        if owner := own_owner(picture.index, name, declared):
            owners[node] = owner
        elif kind in HEIRS:
            heirs.append(node)
    return owners | {node: one.owner for node, one in inherited(view, picture.index, heirs).items()}


def granting(view: View) -> Iterator[Holding]:
    """The owners that give rights: to the policy's `owner`, or over a subject of the registry."""
    for _, text in view.values(FILE_OWNERS.name):
        one = FILE_OWNERS.read(text).compile()
        yield Holding(one.owner, POLICY, format_name(one.resource))
    for _, text in view.values(ANNOTATIONS.name):
        if (note := ANNOTATIONS.read(text)).owner:
            yield Holding(note.owner, ANNOTATION, note.name)
    for owner, subjects in subjects_by_owner(view).items():
        yield from (Holding(owner, SUBJECT, subject) for subject in subjects if owner)


def flagged(view: View, teams: Teams | None = None) -> list[Holding]:
    """Where the owner is no team of today, sorted. `Teams.fault` says why."""
    teams = teams or read_teams(view)
    if not teams.version or teams.awaited:
        return []
    found = [one for one in granting(view) if not teams.knows(one.owner)]
    strangers = [owner for owner in declared_owners(view) if not teams.team_of(owner)]
    for page in pages_owned_by(view, strangers):
        found += [Holding(row.owner, DECLARED, row.name) for row in page]
    return sorted(found)
