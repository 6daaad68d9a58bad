"""What a principal may know to exist."""

from collections.abc import Iterator, Mapping, Sequence

from metagate.model.names import Path
from metagate.policy.facts import Facts
from metagate.policy.index import PolicyIndex
from metagate.policy.links import targets_of
from metagate.policy.matching import in_force, match
from metagate.policy.question import Question, Subject
from metagate.policy.rules import ALLOW, ALLOWING, DENY, NO_RANK, OWNER, Rule


def permits(index: PolicyIndex, subject: Subject, action: str, path: Path, now: float) -> bool:
    """The `allowed` of a decision without columns, without the cost of its SQL."""
    return _rank(Facts(index, path), subject, action, now) in ALLOWING


def permitted_columns(
    index: PolicyIndex, subject: Subject, action: str, path: Path, types: Mapping[str, str], now: float
) -> Sequence[str]:
    """Those of the columns in `types` that the action is allowed on."""
    question = Question(subject, action, path, list(types), types)
    matches = match(Facts(index, path), question, now)
    if not (column_ranks := matches.column_ranks()):
        return question.columns if matches.rank in ALLOWING else []
    return [name for name in types if column_ranks.get(name, matches.rank) in ALLOWING]


def describes_column(index: PolicyIndex, subject: Subject, path: Path, column: str, now: float) -> bool:
    """Or the asset, for no column. Lineage may spell a field as `column.field`, so each part counts too."""
    names = dict.fromkeys(filter(None, (column, *column.split("."))), "")
    visible = permitted_columns(index, subject, "describe", path, names, now)
    return len(visible) == len(names) and permits(index, subject, "describe", path, now)


def may_list(index: PolicyIndex, subject: Subject, path: Path, now: float) -> bool:
    """Whether a container may be described, or an allow could match below it."""
    facts = Facts(index, path)
    rank = _rank(facts, subject, "describe", now)
    if rank in ALLOWING:
        return True
    if not facts.cover.links:
        return _could_allow_below(facts, subject, rank, now)
    # A target's deny is beaten lower down only by an override on both sides.
    sides = [facts, *(Facts(index, target) for target in targets_of(index, path))]
    denies = [_highest_deny(side, subject, now) for side in sides]
    return _could_allow_below(facts, subject, max(denies), now) and all(
        _could_allow_below(side, subject, deny, now)
        for side, deny in zip(sides[1:], denies[1:], strict=True)
        if deny
    )


def _highest_deny(facts: Facts, subject: Subject, now: float) -> int:
    matches = match(facts, Question(subject, "describe", facts.path), now, alone=True)
    return max((rule.rank for rule in matches.wide if rule.effect == DENY), default=NO_RANK)


def _could_allow_below(facts: Facts, subject: Subject, rank: int, now: float) -> bool:
    summaries = facts.cover.summaries()
    names = facts.names_of(subject)
    reachable = names
    if any(not below.owners.keys().isdisjoint(names) for below in summaries):
        reachable = names | {OWNER}
    placed = {tag for _, entry in facts.placements(()) if facts.grants_by_tags(entry) for tag in entry.reach}

    def candidates() -> Iterator[Rule]:
        for name in reachable:
            for below in summaries:
                yield from below.allows.get(name, ())
            # A rule from above can still come to match lower down, through a tag or an owner there.
            yield from facts.cover.rules_of(name)

    return any(
        rule.effect == ALLOW
        and rule.rank > rank
        # Someone else may be the owner lower down, so an `except` of the owner does not rule it out.
        and in_force(rule, subject.names, now)
        and facts.grants_by(rule)
        and (not rule.tag or rule.tag in placed or any(rule.tag in below.tags for below in summaries))
        for rule in candidates()
    )


def _rank(facts: Facts, subject: Subject, action: str, now: float) -> int:
    matches = match(facts, Question(subject, action, facts.path), now)
    return max(matches.column_ranks().values(), default=matches.rank) if matches.narrow else matches.rank
