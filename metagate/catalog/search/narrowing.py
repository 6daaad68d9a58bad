"""The part of the index that a principal could be allowed to see. Each hit is still decided afterwards."""

import re
from collections.abc import Collection
from functools import lru_cache

from metagate.catalog.search import keys
from metagate.catalog.search.keys import place_key, value_key, value_keys
from metagate.model.names import Path
from metagate.policy.patterns import ANY_ONE, ANY_RUN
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
_WILDCARD = re.compile(f"[{ANY_RUN}{ANY_ONE}]")
# Compiling an expression holds the interpreter, for under a millisecond with this many patterns in it.
_JOINED = 12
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
        for depth in range(len(pattern) + bool(tag or owned)):
            if pattern[:depth] in plain:
                break
        else:
            groups.setdefault((tag or "", owned), []).append(pattern)
    parts = []
    for (tag, owned), patterns in groups.items():
        letter = keys.GRANTING_TAG if allowing else keys.ASSET_TAG
        tagged = Term("key", value_key(letter, tag)) if tag else EVERYTHING
        mine = Among("key", value_keys(keys.POLICY_OWNER, names)) if owned else EVERYTHING
        parts.append(all_of(tagged, mine, _of_patterns(patterns, allowing)))
    return any_of(*parts)


def _of_patterns(patterns: Collection[Path], allowing: bool) -> Clause:
    literal: list[str] = []
    starts: dict[str, list[str]] = {}
    for pattern in patterns:
        # `sales.*` is `sales` but for one name, and one term where it would be thousands.
        while pattern[-1:] == (ANY_RUN,) and (allowing or len(pattern) == 1):
            pattern = pattern[:-1]
        if not pattern:
            return EVERYTHING
        if wildcard := _WILDCARD.search(key := place_key(pattern)):
            starts.setdefault(key[wildcard.start() :], []).append(key[: wildcard.start()])
        else:
            literal.append(key)
    # Each expression is compiled and run by itself, so those that end alike are joined.
    parts = [
        _of_starts(some[at : at + _JOINED], end, allowing)
        for end, some in starts.items()
        for at in range(0, len(some), _JOINED)
    ]
    return any_of(Among("key", tuple(literal)) if literal else NOTHING, *parts)


def _of_starts(starts: list[str], end: str, allowing: bool) -> Clause:
    above = tuple({start.rpartition(keys.SEPARATOR)[0] for start in starts})
    otherwise: Clause = NOTHING if not allowing else Among("key", above) if all(above) else EVERYTHING
    if len(starts) > 1:
        half = len(starts) // 2
        otherwise = any_of(_of_starts(starts[:half], end, allowing), _of_starts(starts[half:], end, allowing))
    return Pattern("key", f"(?:{'|'.join(map(_regex, starts))}){_regex(end)}", otherwise)


@lru_cache(maxsize=4_096)
def _regex(key: str) -> str:
    return _ODD.sub(lambda odd: _WILDCARDS.get(odd[0]) or f"\\x{{{ord(odd[0]):x}}}", key)
