"""From a profile to what finds it, and to its place among equal matches. See `LAYOUT` before changing it."""

import math
from collections.abc import Iterator
from functools import lru_cache

from metagate.catalog.inventory.sightings import LINEAGE
from metagate.catalog.search import keys
from metagate.catalog.search.keys import place_key, value_key, value_keys
from metagate.catalog.search.profiles import Profile
from metagate.catalog.search.words import terms_of_name, terms_of_rare_name, terms_of_text, words_of
from metagate.model.names import Path, fold
from metagate.policy.rules import with_parents
from metagate.store.search_clauses import Field

# Four steps are twice the use, so a certified asset is level with one that is read 32 times as often.
_STEPS_PER_DOUBLING, _MOST_USAGE = 4, 150
_CERTIFICATION_STEPS = {"certified": 20, "draft": -8, "deprecated": -60}
_HEARSAY_STEPS, _BASE_STEPS = -8, 70


def usage_steps(score: float) -> int:
    """Coarse, so that an asset is indexed again only when its use has changed by a fifth."""
    return min(round(_STEPS_PER_DOUBLING * math.log2(1 + score)), _MOST_USAGE)


def standing_of(profile: Profile, number: int, usage: int) -> int:
    """Certification and usage, then the shorter name, then the id: the same order on every replica."""
    steps = _BASE_STEPS + usage + _CERTIFICATION_STEPS.get(profile.notes.certification, 0)
    if profile.card.witness == LINEAGE:
        steps += _HEARSAY_STEPS
    return steps << 55 | max(0, 127 - len(profile.facts.path[-1])) << 48 | number >> 15


def words_by_field(profile: Profile) -> dict[Field, str]:
    card, path, notes = profile.card, profile.facts.path, profile.notes
    labels = [*path[:-1], *profile.columns, *profile.tags(), profile.owner, notes.domain]
    texts = [card.kind, card.comment, card.attributes, notes.description]
    for name in profile.columns if card.fields else ():
        labels += card.fields.get(name, ())
    for by_column in filter(None, (card.comments, profile.descriptions)):
        texts += filter(None, map(by_column.get, profile.columns))
    return {
        "name": (own := terms_of_rare_name(path[-1])),
        "label": " ".join([own, *map(terms_of_name, labels)]),
        "text": terms_of_text(" ".join(texts)),
    }


def words_of_column(profile: Profile, name: str) -> str:
    """Its share of `words_by_field`."""
    card = profile.card
    terms = terms_of_name(name)
    for labels in (card.fields, profile.column_tags):
        if name in labels:
            terms = " ".join([terms, *map(terms_of_name, labels[name])])
    for texts in (card.comments, profile.descriptions):
        if name in texts:
            terms = f"{terms} {terms_of_text(texts[name])}"
    return terms


def exact_key(text: str) -> str:
    return value_key(keys.EXACT, "".join(words_of(text)))


def keys_of(profile: Profile) -> Iterator[str]:
    facts, path = profile.facts, profile.facts.path
    places, above, parent = _from_parent(path[:-1])
    yield from places
    yield place_key(tuple(map(fold, path)))
    own = "".join(words_of(path[-1]))
    yield from value_keys(keys.EXACT, {own, parent + own, above + own})
    yield from _value_keys(profile.card.kind, profile.owner, profile.notes.domain, facts.owner)
    if tags := profile.tags():
        yield from _tag_keys(keys.TAG, frozenset(tags))
    for column, placement in facts.placements(()):
        if facts.grants_by_tags(placement):
            yield from _tag_keys(keys.GRANTING_TAG, placement.tags)
        if column is None:
            yield from _tag_keys(keys.ASSET_TAG, placement.tags)


@lru_cache(maxsize=4_096)
def _from_parent(parent: Path) -> tuple[list[str], str, str]:
    folded = tuple(map(fold, parent))
    words = ["".join(words_of(segment)) for segment in parent]
    return [place_key(folded[: at + 1]) for at in range(len(parent))], "".join(words), "".join(words[-1:])


@lru_cache(maxsize=4_096)
def _value_keys(*values: str) -> list[str]:
    letters = keys.KIND, keys.OWNER, keys.DOMAIN, keys.POLICY_OWNER
    return [value_key(letter, value) for letter, value in zip(letters, values, strict=True) if value]


@lru_cache(maxsize=4_096)
def _tag_keys(letter: str, tags: frozenset[str] | tuple[str, ...]) -> tuple[str, ...]:
    return value_keys(letter, with_parents(tags))
