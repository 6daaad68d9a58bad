"""Why a decision came out as it did."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from msgspec import Struct

from metagate.model.names import Path, format_name, parse_name
from metagate.policy.decisions import Verdict, decide
from metagate.policy.facts import Facts
from metagate.policy.index import PolicyIndex
from metagate.policy.links import targets_of
from metagate.policy.matching import match
from metagate.policy.patterns import format_pattern
from metagate.policy.question import Question
from metagate.policy.rules import ACTION_BITS, ALLOW, DENIED, DENY, EFFECTS, FILTER, MASK, Placement, Rule
from metagate.policy.scopes import Scope, Scopes
from metagate.policy.sql import MASKS
from metagate.policy.visibility import describes_column, permits
from metagate.v1.policy_pb2 import RuleTrace, TagTrace

MAX_NEAR_MISSES = 100

_OUTRANKED = {
    ALLOW: "matches, but a deny outranks it",
    DENY: "matches, but an override outranks it",
    MASK: "matches, but the column is denied or has a stronger mask",
    FILTER: "matches, but access is denied",
}


class Explanation(Struct):
    verdict: Verdict
    rules: list[RuleTrace]
    near_misses: list[RuleTrace]
    truncated: bool
    tags: list[TagTrace]
    owner: str


class _Side(Struct):
    """The name asked about, or one that it is a link to."""

    facts: Facts
    via: str
    named: bool
    """False for a target that the principal may not describe, whose name must not show."""

    def spell(self, resource: Path) -> str:
        return format_pattern(resource) if self.named else "the target"


def explain(index: PolicyIndex, question: Question, now: float) -> Explanation:
    facts = Facts(index, question.path)
    verdict = decide(index, question, now)
    deciding: list[RuleTrace] = []
    near: list[RuleTrace] = []
    sides = list(_sides(facts, question, now))
    matched: dict[str, tuple[Rule, Scope, _Side]] = {}
    for side in sides:
        for rule, scope in match(side.facts, question, now, alone=True).scoped():
            if side.via and rule.effect == ALLOW:
                continue
            _, known, first = matched.get(rule.id, (rule, scope, side))
            # A rule that matches on the link too is told by the target only if that adds to it.
            adds = known is not None and (scope is None or not set(scope) <= set(known))
            matched[rule.id] = rule, scope and known and {*scope, *known}, side if adds else first
    for _, (rule, scope, side) in sorted(matched.items()):
        decided = rule.id in verdict.rule_ids
        reason = (_describe(rule, side, question) if decided else _OUTRANKED[rule.effect]) + side.via
        covered = set(scope or ())
        columns = filter(covered.__contains__, question.columns or sorted(covered))
        trace = RuleTrace(id=rule.id, effect=EFFECTS[rule.effect], columns=columns, reason=reason)
        (deciding if decided else near).append(trace)
    near += islice(_near_misses(facts, question, set(matched), now), MAX_NEAR_MISSES + 1)
    truncated = len(near) > MAX_NEAR_MISSES
    traces = list(_tags(sides, question, now))
    return Explanation(verdict, deciding, near[:MAX_NEAR_MISSES], truncated, traces, facts.owner)


def _sides(facts: Facts, question: Question, now: float) -> Iterator[_Side]:
    yield _Side(facts, "", named=True)
    for target, link in targets_of(facts.index, facts.path).items():
        named = permits(facts.index, question.subject, "describe", target, now)
        via = f", through the link {format_name(link)}" + (f" to {format_name(target)}" if named else "")
        yield _Side(Facts(facts.index, target), via, named)


def _describe(rule: Rule, side: _Side, question: Question) -> str:
    names = side.facts.names_of(question.subject)
    verb = {
        ALLOW: "allows",
        DENY: "denies",
        MASK: f"masks with {MASKS[rule.strength]} for",
        FILTER: "filters rows for",
    }
    text = f"{verb[rule.effect]} {', '.join(name for name in rule.principals if name in names)}"
    text += f" on {side.spell(rule.resource)}" if rule.resource else " everywhere"
    if rule.tag:
        text += f", by the tag {rule.tag}"
    if rule.where:
        text += f", where {rule.where.text}"
    return text + (", with override" if rule.rank > DENIED else "")


def _near_misses(facts: Facts, question: Question, seen: set[str], now: float) -> Iterator[RuleTrace]:
    """Rules that cover the name and fail one other condition: the principal's own first."""
    names = facts.names_of(question.subject)
    scopes = Scopes(facts, question)
    others = (name for table in reversed(facts.cover.rules) for name in table if name not in names)
    for name in dict.fromkeys([*sorted(names), *others]):
        for rule in facts.cover.rules_of(name):
            if rule.id not in seen:
                seen.add(rule.id)
                if len(faults := list(_faults(rule, scopes, now))) == 1:
                    yield RuleTrace(id=rule.id, effect=EFFECTS[rule.effect], reason=faults[0])


def _faults(rule: Rule, scopes: Scopes, now: float) -> Iterator[str]:
    facts, question = scopes.facts, scopes.question
    names = facts.names_of(question.subject)
    if names.isdisjoint(rule.principals):
        yield f"is for {', '.join(rule.principals)}"
    if excepted := names.intersection(rule.excepted or ()):
        yield f"excepts {', '.join(sorted(excepted))}"
    if not rule.actions & ACTION_BITS[question.action]:
        yield f"covers only {', '.join(action for action, bit in ACTION_BITS.items() if rule.actions & bit)}"
    if rule.expires is not None and now >= rule.expires:
        yield f"expired at {datetime.fromtimestamp(rule.expires, UTC):%Y-%m-%dT%H:%M:%SZ}"
    if rule.effect == ALLOW and not facts.grants_by(rule):
        yield f"names {format_pattern(rule.resource)}, and this mount's names are case-sensitive"
    if (scope := scopes.of(rule)) is None or scope:
        return
    if rule.tag and rule.tag not in scopes.tags().every:
        yield f"needs the tag {rule.tag}"
    elif rule.columns:
        yield f"covers only the columns {', '.join(sorted(rule.columns))}"
    elif rule.effect == FILTER:
        yield f"needs the tag {rule.tag} on the asset, not on a column"
    elif question.columns:
        yield f"needs the tag {rule.tag} placed on this very name; an inferred tag grants nothing"
    else:
        yield f"covers only the columns tagged {rule.tag}, and none were asked for"


def _tags(sides: list[_Side], question: Question, now: float) -> Iterator[TagTrace]:
    facts = sides[0].facts
    own = set(facts.placements(question.columns))
    for side in sides:
        for column, placement in side.facts.placements(question.columns):
            if side.via and (column, placement) in own:
                continue
            for tag, detail in dict.fromkeys(_details(placement, side, question, now)):
                yield TagTrace(
                    tag=tag, column=column or "", source=placement.origin, detail=detail + side.via
                )
    for column in question.columns:
        for name, tag in facts.index.classifiers.infer(column, question.column_types.get(column, "")):
            yield TagTrace(tag=tag, column=column, source="classifier", detail=name)


def _details(placement: Placement, side: _Side, question: Question, now: float) -> Iterator[tuple[str, str]]:
    """Each tag, with where it was placed or where it began."""
    if not placement.arrivals:
        yield from ((tag, side.spell(placement.resource)) for tag in placement.tags)
    for tag, name, column in placement.arrivals:
        if describes_column(side.facts.index, question.subject, parse_name(name), column, now):
            yield tag, f"column {column} of {name}" if column else name
        else:
            yield tag, "an origin that the principal may not describe"
