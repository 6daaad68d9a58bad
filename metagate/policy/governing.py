"""What a principal governs."""

from metagate.model.names import Path, fold
from metagate.policy.facts import Facts
from metagate.policy.index import PolicyIndex
from metagate.policy.links import targets_of
from metagate.policy.matching import in_force, match
from metagate.policy.patterns import agrees
from metagate.policy.question import Question, Subject
from metagate.policy.rules import ACTION_BITS, ALLOWED, ALLOWING, DENY, with_parents


def governs_all(
    index: PolicyIndex, subject: Subject, path: Path, column: str, now: float, *, unseen: bool = False
) -> bool:
    """Whether `govern` is allowed on a name or one column, and no deny of it could match a part of that.

    With `unseen`, a name is taken to have columns with every tag that a classifier can give.
    """
    facts = Facts(index, path)
    question = Question(subject, "govern", path, [column] if column else [])

    def rank_on(side: Facts, *, alone: bool) -> int:
        matches = match(side, question, now, alone)
        return matches.column_ranks().get(column, matches.rank)

    rank = rank_on(facts, alone=False)
    if rank not in ALLOWING or _denied_in_part(facts, subject, column, rank, now, unseen):
        return False
    for target in targets_of(index, path) if facts.cover.links else ():
        side = Facts(index, target)
        on_both = min(rank, max(ALLOWED, rank_on(side, alone=True)))
        if _denied_in_part(side, subject, column, on_both, now, unseen):
            return False
    return True


def _denied_in_part(facts: Facts, subject: Subject, column: str, rank: int, now: float, unseen: bool) -> bool:
    columns = [column] if column else []
    summaries = facts.cover.summaries()
    names = facts.names_of(subject)
    # A deny that excepts the owner still counts where someone else is the owner.
    if any(not below.owners.keys() <= names for below in summaries):
        names = subject.names
    placed = {tag for _, entry in facts.placements(columns) for tag in entry.reach}
    placed.update(*(tags for below in summaries for tags in (below.tags, below.inferred_tags)))
    if unseen and not column:
        placed.update(with_parents(classifier.tag for classifier in facts.index.classifiers.all))
    return any(
        rule.effect == DENY
        and rule.actions & ACTION_BITS["govern"]
        and rule.rank > rank
        and in_force(rule, names, now)
        and (not rule.tag or rule.tag in placed)
        and not (column and rule.folded_columns and fold(column) not in rule.folded_columns)
        for name in facts.names_of(subject)
        for rules in (facts.cover.rules_of(name), *(below.govern_denies.get(name, ()) for below in summaries))
        for rule in rules
    )


def lifts_restrictions(index: PolicyIndex, path: Path, lever: str) -> bool:
    """Whether a tag, or `OWNER_LEVER`, could set aside a deny, a mask or a filter at or below a name."""
    folded = tuple(map(fold, path))
    return any(what == lever and agrees(pattern, folded) for what, pattern in index.levers)
