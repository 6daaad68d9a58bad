"""The part of the index that a principal could be allowed to see. Each hit is still decided afterwards."""

import re
from collections.abc import Collection
from itertools import takewhile

from metagate.catalog.search import keys
from metagate.catalog.search.keys import place_key, value_key, value_keys
from metagate.model.names import Path
from metagate.policy.patterns import ANY_ONE, ANY_RUN, has_wildcards
from metagate.policy.reach import Reach, Region
from metagate.policy.rules import ALLOWING
from metagate.store.search_clauses import (
    EVERYTHING,
    NOTHING,
    Among,
    Clause,
    Pattern,
    Term,
    all_of,
    any_of,
    without,
)

_WILDCARDS = {ANY_RUN: r"[^\x00]*", ANY_ONE: r"[^\x00]"}
_ODD = re.compile(r"[^A-Za-z0-9_]")


def within(reach: Reach, names: Collection[str]) -> Clause:
    found: Clause = NOTHING
    for rank, regions in sorted(reach.regions.items()):
        clause = _of_regions(regions, names, allowing=rank in ALLOWING)
        found = any_of(found, clause) if rank in ALLOWING else without(found, clause)
    return found


def _of_regions(regions: Collection[Region], names: Collection[str], *, allowing: bool) -> Clause:
    plain = {region.pattern for region in regions if not (region.tag or region.owned)}
    groups: dict[tuple[str, bool], list[Path]] = {}
    for pattern, tag, owned in regions:
        covering = len(pattern) + bool(tag or owned)
        if not any(pattern[:depth] in plain for depth in range(covering)):
            groups.setdefault((tag or "", owned), []).append(pattern)
    parts = []
    for (tag, owned), patterns in groups.items():
        letter = keys.GRANTING_TAG if allowing else keys.ASSET_TAG
        tagged = Term("key", value_key(letter, tag)) if tag else EVERYTHING
        mine = Among("key", value_keys(keys.POLICY_OWNER, names)) if owned else EVERYTHING
        parts.append(all_of(tagged, mine, _of_patterns(patterns, allowing)))
    return any_of(*parts)


def _of_patterns(patterns: Collection[Path], allowing: bool) -> Clause:
    literal, parts = [], []
    for pattern in patterns:
        # `sales.*` is `sales` but for one name, and one term where it would be thousands.
        while pattern[-1:] == (ANY_RUN,) and (allowing or len(pattern) == 1):
            pattern = pattern[:-1]
        if not pattern:
            return EVERYTHING
        if not has_wildcards(key := place_key(pattern)):
            literal.append(key)
            continue
        above = tuple(takewhile(lambda segment: not has_wildcards(segment), pattern))
        wider = Term("key", place_key(above)) if above else EVERYTHING
        regex = _ODD.sub(lambda odd: _WILDCARDS.get(odd[0]) or f"\\x{{{ord(odd[0]):x}}}", key)
        parts.append(Pattern("key", regex, wider if allowing else NOTHING))
    return any_of(Among("key", tuple(literal)) if literal else NOTHING, *parts)
