"""What a policy file may say, and its translation into the stored form."""

import re
from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from metagate.formats.fields import Many, Section, fault_at, is_off, keyword
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path
from metagate.policy import rules
from metagate.policy.builtin_classifiers import BUILTINS
from metagate.policy.patterns import format_pattern, has_wildcards, parse_pattern
from metagate.policy.sql import MASKS, Predicate, compile_predicate
from metagate.policy.stored import StoredClassifier, StoredOwner, StoredRule, StoredTags

_TAG = re.compile(r"[^.\s*?,]+(\.[^.\s*?,]+)*")


def read_resource(value: Any) -> Path:
    if isinstance(value, list | dict | bool):
        raise ValueError("expected one name or pattern; write an entry for each")
    try:
        if value is not None and (pattern := parse_pattern(str(value).strip())):
            return pattern
    except InvalidArgument as error:
        raise ValueError(str(error)) from None
    raise ValueError('is empty; write "*" to mean everywhere')


def read_tag(text: str) -> str:
    if not _TAG.fullmatch(tag := text.strip().lower()):
        raise ValueError(f'"{text}" is not a tag; write words joined by dots, such as pii.email')
    return tag


def _join_pair(value: Any) -> Any:
    # YAML reads `- group: analysts`, with its space, as a mapping.
    if isinstance(value, dict) and len(value) == 1:
        [(kind, name)] = value.items()
        return f"{kind}:{name}" if isinstance(name, str) else value
    return value


@lru_cache(maxsize=4096)
def read_principal(text: str) -> str:
    kind, colon, name = (part.strip() for part in text.partition(":"))
    kind = kind.lower()
    if not colon and kind in (rules.EVERYONE, rules.OWNER):
        return kind
    if kind not in ("user", "group") or not name:
        raise ValueError(f'"{text}" is not a principal; write "user:NAME", "group:NAME", "owner" or "*"')
    if name == "*":
        raise ValueError(f'"{text}" would match only that very name; write "*" for everyone')
    if re.search(r"[,;\s]\s*(user|group):", name, re.IGNORECASE):
        raise ValueError(f'"{text}" holds several principals; write them as a list, in [ ]')
    return f"{kind}:{name}"


def read_owner(text: str) -> str:
    if ":" not in text:
        raise ValueError('an owner is "user:NAME" or "group:NAME"')
    return read_principal(text)


def _time(value: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(str(value).strip().upper())
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        raise ValueError(f'"{value}" is not a time with a zone; write it like 2030-01-31T00:00:00Z')
    return moment


def _predicate(value: Any) -> Predicate:
    if not isinstance(value, str):
        raise ValueError("expected a SQL condition as text")
    return compile_predicate(str(value))


def _filled(value: Any) -> Any:
    if not value:
        raise ValueError("is empty")
    return value


FILLED = AfterValidator(_filled)
Text = Annotated[str, FILLED]
Resource = Annotated[Path, PlainValidator(read_resource)]
Tag = Annotated[str, AfterValidator(read_tag)]
Principal = Annotated[str, BeforeValidator(_join_pair), AfterValidator(read_principal)]
Moment = Annotated[float | None, PlainValidator(lambda value: _time(value).timestamp())]
Action = Annotated[str, keyword("action", (*rules.ACTIONS, "*"))]

# What each effect cannot take. A key that is accepted and then ignored would be a rule that lies.
_REFUSED = {
    "allow": {"mask": "write a second rule with effect: mask"},
    "deny": {
        "mask": "write a second rule with effect: mask",
        "where": "to hide rows, use effect: filter with the condition that rows must meet",
    },
    "mask": {"where": "a mask covers every row", "override": "only except lifts a mask"},
    "filter": {
        "mask": "write a second rule with effect: mask",
        "columns": "a filter covers whole rows",
        "override": "only except lifts a filter",
    },
}
_REQUIRED = {"allow": "actions", "deny": "actions", "mask": "mask", "filter": "where"}


class RuleEntry(Section):
    """Optional keys do not accept null: an empty `resource:` must not come to mean everywhere."""

    id: Text
    description: str = ""
    effect: Annotated[str, keyword("effect", rules.EFFECTS)]
    actions: Annotated[Many[Action], FILLED] = ()
    resource: Resource = ()
    columns: Annotated[Many[Text], FILLED] = ()
    tag: Tag = ""
    principals: Annotated[Many[Principal], FILLED]
    excepted: Many[Principal] = Field((), alias="except")
    override: bool = False
    expires: Annotated[datetime | None, PlainValidator(_time)] = None
    mask: Annotated[str, keyword("mask", MASKS)] = ""
    where: Annotated[Predicate | None, PlainValidator(_predicate)] = None

    @model_validator(mode="after")
    def _check_effect(self) -> Self:
        for key, advice in _REFUSED[self.effect].items():
            if getattr(self, key):
                raise fault_at(key, f'effect {self.effect} takes no "{key}"; {advice}')
        if not getattr(self, key := _REQUIRED[self.effect]):
            raise fault_at(key, f'effect {self.effect} needs "{key}"')
        if self.override and self.where:
            raise fault_at("override", '"override" cannot go with "where"; it grants every row')
        return self

    def to_stored(self) -> StoredRule:
        return StoredRule(
            id=self.id,
            effect=self.effect,
            principals=self.principals,
            actions=self.actions,
            resource=format_pattern(self.resource),
            columns=self.columns,
            tag=self.tag,
            excepted=self.excepted,
            override=self.override,
            expires=self.expires.isoformat().replace("+00:00", "Z") if self.expires else "",
            mask=self.mask,
            where=self.where.text if self.where else "",
            description=self.description,
        )


class TagEntry(Section):
    resource: Resource
    column: Text = ""
    tags: Annotated[Many[Tag], FILLED]

    def to_stored(self) -> StoredTags:
        return StoredTags(format_pattern(self.resource), self.tags, self.column)


class ClassifierEntry(Section):
    tag: Tag
    columns: Annotated[Many[Text], FILLED]

    def to_stored(self) -> StoredClassifier:
        return StoredClassifier(self.tag, self.columns)


class OwnerEntry(Section):
    resource: Resource
    owner: Principal

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(map(has_wildcards, self.resource)):
            raise fault_at(
                "resource", "an owner's resource takes no wildcards: the nearest one must be clear"
            )
        if self.owner in (rules.EVERYONE, rules.OWNER):
            raise fault_at("owner", 'an owner is "user:NAME" or "group:NAME"')
        return self

    def to_stored(self) -> StoredOwner:
        return StoredOwner(format_pattern(self.resource), self.owner)


_ABSENT = BeforeValidator(lambda value: () if value is None else value)

_ALL = "all"


def _switch(value: Any) -> Any:
    if value is None or is_off(value):
        return ()
    return _ALL if str(value).strip().lower() in ("on", "true", "yes") else value


def _named_tags(value: Any) -> Any:
    """Beside `builtin_classifiers: on`, it is easily taken for a switch, and would then protect nothing."""
    if value is None or is_off(value):
        return ()
    if _switch(value) == _ALL:
        raise ValueError("list the tags that follow lineage, such as [pii]")
    return value


def builtin_classifiers(names: Collection[str]) -> list[StoredClassifier]:
    chosen = ((name, one) for name, one in BUILTINS.items() if name in names or _ALL in names)
    return [StoredClassifier(one.tag, (one.example,), name) for name, one in chosen]


class PolicyFile(Section):
    builtin_classifiers: Annotated[
        Many[Annotated[str, keyword("classifier", (_ALL, *BUILTINS))]], BeforeValidator(_switch)
    ] = ()
    classifiers: Annotated[Many[ClassifierEntry], _ABSENT] = ()
    tags: Annotated[Many[TagEntry], _ABSENT] = ()
    propagate: Annotated[Many[Tag], BeforeValidator(_named_tags)] = ()
    owners: Annotated[Many[OwnerEntry], _ABSENT] = ()
    rules: Annotated[Many[RuleEntry], _ABSENT] = ()
