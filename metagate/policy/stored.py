"""A checked policy in the form that is stored. Every later release must read these as JSON."""

import sys
from datetime import datetime
from functools import lru_cache

from msgspec import Struct, field

from metagate.model.names import Path, fold
from metagate.policy import rules
from metagate.policy.patterns import parse_pattern
from metagate.policy.rules import Part
from metagate.policy.sql import MASKS, compile_predicate

_RANKS = {
    ("allow", False): rules.ALLOWED,
    ("deny", False): rules.DENIED,
    ("allow", True): rules.ALLOWED_BY_OVERRIDE,
    ("deny", True): rules.DENIED_BY_OVERRIDE,
}


class Stored(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A field that this release does not know could narrow an allow, so it is an error."""


class StoredRule(Stored, frozen=True):
    id: str
    effect: str
    principals: tuple[str, ...]
    actions: tuple[str, ...] = ()
    resource: str = ""
    """Empty for everywhere."""
    columns: tuple[str, ...] = ()
    tag: str = ""
    excepted: tuple[str, ...] = field(default=(), name="except")
    override: bool = False
    expires: str = ""
    mask: str = ""
    where: str = ""
    description: str = ""

    def compile(self) -> rules.Rule:
        resource = _pattern(self.resource)
        return rules.Rule(
            id=self.id,
            effect=rules.EFFECTS.index(self.effect),
            rank=_RANKS.get((self.effect, self.override), rules.NO_RANK),
            actions=_action_bits(self.effect, self.actions),
            resource=resource,
            cased=rules.is_cased(resource),
            principals=tuple(dict.fromkeys(self.principals)),
            excepted=frozenset(self.excepted) if self.excepted else None,
            columns=frozenset(self.columns) if self.columns else None,
            folded_columns=frozenset(map(fold, self.columns)) if self.columns else None,
            tag=self.tag or None,
            expires=datetime.fromisoformat(self.expires).timestamp() if self.expires else None,
            strength=MASKS.index(self.mask or MASKS[-1]),
            where=compile_predicate(self.where) if self.where else None,
        )


def _pattern(text: str) -> Path:
    """With one copy of each segment: a copy for each rule would be a fifth of the index."""
    return tuple(map(sys.intern, parse_pattern(text)))


@lru_cache(maxsize=1_024)
def _action_bits(effect: str, actions: tuple[str, ...]) -> int:
    if not actions or "*" in actions or (effect == "deny" and "describe" in actions):
        return rules.EVERY_ACTION
    implied = ["describe"] if effect == "allow" else []
    return sum(rules.ACTION_BITS[action] for action in {*actions, *implied})


class StoredTags(Stored, frozen=True):
    resource: str
    tags: tuple[str, ...]
    column: str = ""

    def compile(self) -> rules.Placement:
        return rules.place(_pattern(self.resource), self.column, self.tags, rules.FROM_FILE)


class StoredClassifier(Stored, frozen=True):
    tag: str
    columns: tuple[str, ...]
    builtin: str = ""

    def compile(self) -> rules.Classifier:
        return rules.Classifier(self.tag, self.columns, self.builtin)


class StoredPropagation(Stored, frozen=True):
    """A tag that follows column lineage, as do those below it."""

    tag: str


class StoredOwner(Stored, frozen=True):
    resource: str
    owner: str

    def compile(self) -> rules.Ownership:
        resource = _pattern(self.resource)
        return rules.Ownership(resource, rules.is_cased(resource), self.owner, rules.FROM_FILE)


class StoredPolicy(Struct):
    rules: list[StoredRule] = []
    tags: list[StoredTags] = []
    classifiers: list[StoredClassifier] = []
    owners: list[StoredOwner] = []
    warnings: list[str] = []
    propagate: list[StoredPropagation] = []

    def compile(self) -> list[Part]:
        return [
            each.compile() for some in (self.rules, self.tags, self.classifiers, self.owners) for each in some
        ]
