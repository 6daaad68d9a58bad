"""Questions about paths and patterns that several use cases ask."""

from collections.abc import Collection, Iterable
from itertools import takewhile

from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.policy.patterns import has_wildcards


def fixed_part(pattern: Path) -> Path:
    """The nearest name above all that the pattern could cover."""
    return tuple(takewhile(lambda segment: not has_wildcards(segment), pattern))


def shared_start(paths: Iterable[Path]) -> Path:
    columns = takewhile(lambda segments: len(set(segments)) == 1, zip(*paths, strict=False))
    return tuple(segments[0] for segments in columns)


def folded_path(name: str) -> Path:
    return tuple(map(fold, parse_name(name)))


def is_nameable(path: Path) -> bool:
    """A source may have names that no request can hold. In the store, no worker could read them."""
    try:
        return parse_name(format_name(path).encode().decode()) == path
    except (InvalidArgument, UnicodeError):
        return False


def is_within(path: Path, tops: Collection[Path]) -> bool:
    return any(path[:depth] in tops for depth in range(1, len(path) + 1))
