"""The names that other systems have for what the mounts hold, as far as the configuration tells."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from metagate.adapters import Ability, Alias
from metagate.catalog.lineage.spellings import is_storage, scheme_of, split_namespace, tidy
from metagate.catalog.mounts import Wanted
from metagate.lineage.statements import Ref
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, fold, parse_name

_TRINO = "trino://*"
_LOOPBACK = re.compile(r"(?<![^/,])(127\.0\.0\.1|\[::1\])(?![^:,])")
_DOTTED = re.compile(r"((?:\\.|\\$|[^.\\])*)\.?", re.DOTALL)
_ESCAPE = re.compile(r"\\([.\\])")


class _Rule(NamedTuple):
    system: str
    prefix: str
    """Folded."""
    path: Path
    """With the mount."""
    separator: str
    stated: bool
    """By the configuration, and not by an adapter."""


class Aliases:
    def __init__(self, wanted: Wanted, catalogs: Mapping[str, str]) -> None:
        """`catalogs` gives the mount for each start of a table's name in Trino, such as `hive.`."""
        mounts = {fold(name): name for name in wanted}
        rules = [rule for mount in sorted(wanted) for rule in _rules(mount, wanted)]
        mapped = {fold(start).partition(".")[0] for start in catalogs}
        starts = {f"{key}.": key for key in sorted(mounts) if key not in mapped} | dict(catalogs)
        for start, mount in starts.items():
            if fold(mount) in mounts:
                rules.append(_Rule(_TRINO, fold(start), (mounts[fold(mount)],), ".", stated=False))
        self.rules = sorted(rules, key=lambda rule: (not rule.stated, -len(rule.prefix)))
        self._open = [rule for rule in self.rules if rule.system.endswith("*")]
        self._exact: dict[str, list[_Rule]] = {}
        for rule in self.rules:
            self._exact.setdefault(rule.system, []).append(rule)

    def find(self, ref: Ref) -> Path | None:
        """The mount's own case rule is not applied."""
        spelled = tidy(ref)
        system, name = _comparable(spelled.namespace), spelled.name
        if is_storage(system):
            # Spark may give a table's name with its warehouse's folder for a namespace.
            if "/" in ref.name:
                return None
            name = name.lstrip("/")
        scheme, slashes, hosts = system.rpartition("://")
        for host in hosts.split(","):
            for rule in self._exact.get(scheme + slashes + host, ()):
                if path := _apply(rule, name):
                    return path
        found = [
            (rule, path)
            for rule in self._open
            if system.startswith(rule.system[:-1]) and (path := _apply(rule, name))
        ]
        # Of two mounts that could each be on any host, neither is guessed.
        best = {path for rule, path in found if _rank(rule) == _rank(found[0][0])}
        return best.pop() if len(best) == 1 else None


def _rank(rule: _Rule) -> tuple[bool, int]:
    return rule.stated, len(rule.prefix)


def _comparable(system: str) -> str:
    return _LOOPBACK.sub("localhost", fold(system))


def _rules(mount: str, wanted: Wanted) -> Iterator[_Rule]:
    settings, adapter = wanted[mount]
    suggested = adapter.aliases() if Ability.ALIASES in adapter.abilities else ()
    shapes = [(split_namespace(alias.namespace)[0], alias) for alias in suggested]
    stated = [split_namespace(text.strip()) for text in settings.aliases]

    def rule(system: str, alias: Alias, *, stated: bool = True) -> _Rule:
        return _Rule(_comparable(system), fold(alias.prefix), (mount, *alias.path), alias.separator, stated)

    for system, rest in stated:
        alike = [alias for theirs, alias in shapes if scheme_of(theirs) == scheme_of(system)]
        if start := rest.strip("/."):
            own = [Alias(system, f"{start}/", separator="." if is_storage(system) else "/")]
            own += [] if is_storage(system) else [Alias(system, f"{start}.")]
        else:
            own = alike or [*suggested, Alias(system)]
        yield from (rule(system, alias) for alias in own)
    for system, alias in shapes:
        if not (system.endswith("*") and any(own.startswith(system[:-1]) for own, _ in stated)):
            yield rule(system, alias, stated=False)


def _apply(rule: _Rule, name: str) -> Path | None:
    start, rest = name[: len(rule.prefix)], name[len(rule.prefix) :]
    if fold(start) != rule.prefix:
        return None
    parts = (
        _dotted(rest) if rule.separator == "." else rest.split(rule.separator) if rule.separator else [rest]
    )
    return (*rule.path, *parts) if all(parts) else None


def _dotted(name: str) -> list[str]:
    """A dot inside a segment is escaped by OpenLineage, and quoted by SQL."""
    if '"' in name:
        with suppress(InvalidArgument):
            return list(parse_name(name))
    if "\\" in name:
        return [_ESCAPE.sub(r"\1", part) for part in _DOTTED.findall(name)[:-1]]
    return name.split(".")
