"""A reorganisation that an administrator asks for. Everything here blocks."""

import json
from collections.abc import Iterator

from metagate.catalog.ownership.moving import Moves, find_moves
from metagate.catalog.ownership.publishing import change_lists
from metagate.catalog.ownership.teams import (
    GROUP,
    REORGANIZED,
    Team,
    Teams,
    bare,
    read_teams,
    team_key,
    team_name,
    write_list,
)
from metagate.catalog.state.entries import FILE_OWNERS, FILE_RULES, RULES
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, InvalidArgument, NotFound
from metagate.store.transaction import Transaction
from metagate.store.view import View


class Succession:
    def __init__(self, team: str, successor: str) -> None:
        limits.require_within(
            "characters in a team's name", max(len(team), len(successor)), limits.FACT_LENGTH
        )
        if not team_key(team):
            raise InvalidArgument("team: is required")
        self._old, self._given = bare(team), team.strip()
        self._is_reversal = team_key(team) == team_key(successor)
        try:
            self._new = "" if self._is_reversal else team_name(successor)
        except ValueError as error:
            raise InvalidArgument(f"successor: {error}") from None

    def plan(self, view: View) -> tuple[Moves, list[str]]:
        """What would move, and warnings."""
        before = read_teams(view)
        after = Teams({**before.lists, REORGANIZED: self._list(before)})
        if self._is_reversal:
            return Moves([], [], [], {}), [f"{GROUP}{self._old} is a team again; what was moved stays moved"]
        moves, warnings = find_moves(view, after, thorough=False), list(self._left_behind(view))
        if not (any(moves) or warnings or before.named(self._old) or before.successor(self._old)):
            hint = f", and {before.fault(self._given)}" if before.enforced else ""
            raise NotFound(f'nothing is owned by "{self._given[:100]}"{hint}')
        return moves, warnings

    def record(self, transaction: Transaction) -> None:
        change_lists(transaction, {REORGANIZED: self._list(read_teams(transaction))})

    def _list(self, teams: Teams) -> bytes:
        """The reorganisations with this one. Raises if it cannot be."""
        named, present = teams.named(self._old), teams.successor(self._old)
        if named and team_key(named) != team_key(self._old):
            raise InvalidArgument(
                f'"{self._old}" is only an alias of {named}; change the file, or name the team'
            )
        others = [team for team in teams.reorganized if team_key(team.name) != team_key(self._old)]
        if present and present == GROUP + self._new:
            return write_list(teams.reorganized)
        if present and len(others) == len(teams.reorganized):
            raise FailedPrecondition(f"the file of teams gives {named} a successor; change it there")
        if self._is_reversal:
            if not present:
                raise InvalidArgument(f'"{self._old}" has no successor to take back; name another team')
            return write_list(others)
        if present:
            raise FailedPrecondition(
                f"{teams.fault(self._given)}, which has all it owned; reorganize that team"
            )
        if team_key(teams.successor(self._new)) == team_key(self._old):
            raise FailedPrecondition(
                f"{teams.fault(GROUP + self._new)}, so the successors would go in a circle; "
                "first make it a team again, by reorganizing it to itself or in the file"
            )
        teams.require(GROUP + self._new, "successor")
        return write_list([*others, Team(bare(named) or self._old, successor=self._new)])

    def _left_behind(self, view: View) -> Iterator[str]:
        stated = (FILE_OWNERS.read(text) for _, text in view.values(FILE_OWNERS.name))
        if names := sorted(one.resource for one in stated if team_key(one.owner) == team_key(self._old)):
            more = f" and {len(names) - 1:,} more" if names[1:] else ""
            yield f"a policy file makes it the owner of {names[0]}{more}, which is flagged; change it there"
        principal = json.dumps(GROUP + self._old, ensure_ascii=False)
        if count := sum(
            principal in text for kind in (RULES, FILE_RULES) for _, text in view.values(kind.name)
        ):
            yield f"{principal} is named in {count:,} of the policy's rules, which stay as they are"
