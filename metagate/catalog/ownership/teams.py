"""The directory of teams, as the store has it."""

import difflib
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

import msgspec

from metagate.model.errors import InvalidArgument, Unavailable
from metagate.model.names import fold
from metagate.policy.question import Subject
from metagate.store.ownership import lists_of
from metagate.store.records import digest
from metagate.store.view import View

GROUP = "group:"
FILE, REORGANIZED, REGISTRY = "file", "reorganized", "registry "
"""The sources of lists. A registry's goes on with its mount's folded name."""
UNREAD = b"null"
"""A registry's list until its first crawl has finished."""

NAME_LENGTH = 200

_SHOWN_TEAMS = 8
_PRINCIPAL = re.compile(r"(^|[,;\s])(user|group):", re.IGNORECASE)


class Team(msgspec.Struct, frozen=True, omit_defaults=True):
    """Stored, so every later release must read it. Names are without `group:`."""

    name: str
    contact: str = ""
    aliases: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    successor: str = ""


write_list = msgspec.json.Encoder().encode
read_list = msgspec.json.Decoder(list[Team] | None).decode


def bare(owner: str) -> str:
    text = owner.strip()
    return text[len(GROUP) :].strip() if text[: len(GROUP)].lower() == GROUP else text


def team_key(owner: str) -> str:
    # Spellings that look alike could not be told apart in a refusal.
    return fold(unicodedata.normalize("NFC", " ".join(bare(owner).split())))


def team_name(text: str) -> str:
    """Without `group:`. Raises `ValueError`."""
    name = bare(text)
    if not (name.isprintable() and 0 < len(name) <= NAME_LENGTH):
        raise ValueError(f"a team's name has 1 to {NAME_LENGTH} characters that can be printed")
    if name == "*" or _PRINCIPAL.search(name):
        raise ValueError(f'"{name}" cannot name a team, which is one group: write NAME or "group:NAME"')
    return name


class Teams:
    """Never changed, and shared between threads. Owners come out as `group:NAME`."""

    def __init__(self, lists: Mapping[str, bytes]) -> None:
        self.lists = lists
        self.version = digest(repr(sorted(lists.items()))) if lists else ""
        self.awaited = sorted(one.removeprefix(REGISTRY) for one, data in lists.items() if data == UNREAD)
        """The registries that were never read. While there is one, nobody can be said to be no team."""
        self.listed: dict[str, tuple[Team, str]] = {}
        """By owner, with its source. Those that have a successor are here too."""
        self._named: dict[str, str] = {}
        # The file comes first: whoever can register a service must not redefine one of its teams.
        for source in sorted(lists.keys() - {REORGANIZED}, key=lambda one: (one != FILE, one)):
            for team in read_list(lists[source]) or ():
                if team_key(team.name) not in self._named:
                    self.listed[owner := GROUP + team.name] = team, source
                    self._named |= dict.fromkeys(map(team_key, (team.name, *team.aliases)), owner)
        self.enforced = bool(self.listed or self.awaited)
        # The file was checked for circles when it was read.
        self._next = {
            team_key(one.name): GROUP + one.successor for one, _ in self.listed.values() if one.successor
        }
        self.reorganized: list[Team] = []
        """Those by command, but for any that the file has since contradicted."""
        for team in read_list(lists.get(REORGANIZED, UNREAD)) or ():
            old = team_key(team.name)
            if old == self._key(old) and old not in self._next and old not in self._chain(team.successor):
                self._next[old] = GROUP + team.successor
                self.reorganized.append(team)

    def named(self, owner: str) -> str:
        """The listed team, of today or not, that has this name or alias. Empty if there is none."""
        return self._named.get(team_key(owner), "")

    def knows(self, owner: str) -> bool:
        """Whether it is a team of today, spelled exactly. With no directory, any that has no successor."""
        return (owner in self.listed or not self.enforced) and not self.successor(owner)

    def successor(self, owner: str) -> str:
        """The end of its chain, as an administrator spelled it. Empty if it has none."""
        end = ""
        while later := self._next.get(self._key(end or owner)):
            end = later
        return end

    def team_of(self, owner: str) -> str:
        """The team of today that a name, an alias or a former name stands for. Empty if there is none."""
        end = self.successor(owner)
        return self.named(end or owner) if self.enforced else end or owner

    def settled(self, owner: str) -> str:
        """For an owner that cannot be refused: what is no team stays as it was stated."""
        return owner and (self.team_of(owner) or owner)

    def of_subject(self, subject: Subject) -> list[str]:
        """A former team's members do not act for its successor, which owns more than they did."""
        if not self.enforced:
            return sorted({GROUP + one for one in subject.groups if not self.successor(one)})
        groups = set(subject.groups)
        return sorted(
            owner
            for owner, (team, _) in self.listed.items()
            if (subject.user in team.members or not groups.isdisjoint((team.name, *team.groups)))
            and not self.successor(owner)
        )

    def fault(self, owner: str) -> str:
        """Why it is not known, and what to give instead."""
        text = f'"{owner[:100]}"'
        if end := self.successor(owner):
            lost = "" if self.team_of(owner) else ", which is no team"
            return f"{text} was succeeded by {end}{lost}"
        close = difflib.get_close_matches(team_key(owner[:100]).removeprefix("user:"), self._named, n=1)
        if meant := self.team_of(owner) or (close and self.team_of(close[0])):
            return f'{text} is not a team; did you mean "{meant}"?'
        teams = sorted(filter(self.knows, self.listed))
        if 0 < len(teams) <= _SHOWN_TEAMS:
            return f"{text} is not a team; expected one of: {', '.join(teams)}"
        return f"{text} is not a team; `metagate team list` shows the teams"

    def require_read(self, owner: str) -> None:
        """Before an owner is refused."""
        if self.awaited and not self.successor(owner):
            raise Unavailable(
                f'"{owner[:100]}" cannot be checked yet: the mount "{self.awaited[0]}" names teams, '
                "and has not finished its first crawl"
            )

    def require(self, owner: str, field: str = "owner") -> None:
        """For an owner that the policy will match, which must be the very group that was asked for."""
        if not self.knows(owner):
            self.require_read(owner)
            raise InvalidArgument(f"{field}: {self.fault(owner)}")

    def _key(self, owner: str) -> str:
        return team_key(self.named(owner) or owner)

    def _chain(self, owner: str) -> list[str]:
        keys = [self._key(owner)]
        while later := self._next.get(keys[-1]):
            keys.append(self._key(later))
        return keys


def read_teams(view: View) -> Teams:
    return _teams(tuple(sorted(lists_of(view).items())))


@lru_cache(maxsize=4)
def _teams(lists: tuple[tuple[str, bytes], ...]) -> Teams:
    return Teams(dict(lists))
