"""Reading the file of teams."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from metagate.catalog.directory_file import Names
from metagate.catalog.ownership.teams import Team, team_key, team_name
from metagate.formats.documents import MAX_PROBLEMS, Document, Place
from metagate.formats.fields import Many, Section, suggest
from metagate.model import limits
from metagate.model.errors import InvalidFile

MOST_TEAMS = 10_000


def _line(text: str) -> str:
    line = " ".join(text.split())
    if not (line.isprintable() and 0 < len(line) <= limits.FACT_LENGTH):
        raise ValueError(f"must have 1 to {limits.FACT_LENGTH:,} characters that can be printed")
    return line


def _or_pair(value: Any) -> Any:
    # YAML reads `group: payments` as a mapping.
    return value["group"] if isinstance(value, dict) and list(value) == ["group"] else value


_Name = Annotated[str, BeforeValidator(_or_pair), AfterValidator(team_name)]
_Lines = Annotated[
    Many[Annotated[str, AfterValidator(_line)]], BeforeValidator(lambda value: () if value is None else value)
]


class _Body(Section):
    contact: _Lines = ()
    aliases: _Lines = ()
    members: Names = ()
    groups: Names = ()
    successor: _Name | None = None


class _Named(_Body):
    name: _Name


class _File(Section):
    teams: Any = None


def read_team_file(path: Path, *, alone: bool = True) -> list[Team]:
    """Raises `InvalidFile`. Unless it is the directory `alone`, a successor may be a team from elsewhere."""
    document = Document(path)
    given = document.validate(_File, {} if document.data is None else document.data).teams
    if not given:
        # It may be halfway through a save, and would have every owner flagged.
        raise InvalidFile([f'{path}:1: the file has no teams; list them under "teams:"'])
    if not isinstance(given, dict | list):
        raise InvalidFile([document.problem(("teams",), "expected a mapping or a list of teams")])
    if len(given) > MOST_TEAMS:
        raise InvalidFile(
            [document.problem(("teams",), f"has over {MOST_TEAMS:,} teams, which is the limit")]
        )
    entries, problems = list(_entries(document, given)), list[str]()
    named: dict[str, _Named] = {}
    for place, entry in entries:
        for name in (entry.name, *entry.aliases):
            if (first := named.setdefault(team_key(name), entry)) is not entry:
                problems.append(document.problem(place, f'"{name}" already stands for the team {first.name}'))
    sound: set[str] = set()
    for place, entry in entries:
        if entry.successor and (fault := _succession_fault(entry, named, sound, alone=alone)):
            problems.append(document.problem((*place, "successor"), fault))
        if len(problems) >= MAX_PROBLEMS:
            break
    if problems:
        raise InvalidFile(problems[:MAX_PROBLEMS])
    return sorted((_team(entry, named) for _, entry in entries), key=lambda team: team.name)


def _entries(document: Document, given: dict[Any, Any] | list[Any]) -> Iterator[tuple[Place, _Named]]:
    if isinstance(given, list):
        for position, item in enumerate(given):
            place = ("teams", position)
            yield place, document.validate(_Named, {"name": item} if isinstance(item, str) else item, place)
        return
    for key, item in given.items():
        at = ("teams", str(key))
        body = document.validate(_Body, {} if item is None else item, at)
        try:
            yield at, _Named.model_construct(name=team_name(str(key)), **dict(body))
        except ValueError as error:
            raise InvalidFile([document.problem(at, str(error))]) from None


def _succession_fault(entry: _Named, named: Mapping[str, _Named], sound: set[str], *, alone: bool) -> str:
    """`sound` remembers the teams whose chains are known to end."""
    if alone and team_key(entry.successor or "") not in named:
        return f'"{entry.successor}" is not in this file; {suggest(entry.successor or "", named)[:300]}'
    chain, last = {entry.name: None}, entry
    while last.name not in sound and (later := named.get(team_key(last.successor or ""))):
        if later.name in chain:
            return f"the successors go in a circle: {' -> '.join([*chain, later.name])[:300]}"
        chain[later.name], last = None, later
    sound.update(chain)
    return ""


def _team(entry: _Named, named: Mapping[str, _Named]) -> Team:
    later = named.get(team_key(entry.successor or ""))
    successor = later.name if later else entry.successor or ""
    return Team(entry.name, ", ".join(entry.contact), entry.aliases, entry.members, entry.groups, successor)
