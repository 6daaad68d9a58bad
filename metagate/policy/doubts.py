"""What is valid in a policy, but unlikely to do what its author meant.

A restriction that matches nothing fails open, and only a warning can tell.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from metagate.formats.documents import Place
from metagate.formats.fields import suggest
from metagate.model.names import Path, fold
from metagate.model.roots import ROOTS, free_root
from metagate.policy.patterns import format_pattern, has_wildcards
from metagate.policy.schema import PolicyFile, RuleEntry
from metagate.policy.stored import StoredRule

Doubt = tuple[Place, str]


def about_rules(
    rules: Sequence[StoredRule], found: Mapping[int, Iterable[tuple[str, str]]], tags: Collection[str]
) -> Iterator[Doubt]:
    """`found` is what `about_rule` gave, by position. `tags` are those that the whole policy gives out."""
    for position, rule in enumerate(rules):
        for key, message in found.get(position, ()):
            yield ("rules", position, key), message
        if rule.tag and rule.tag not in tags:
            advice = f"; {suggest(rule.tag, tags)}" if tags else ""
            yield (
                ("rules", position, "tag"),
                f'no file gives the tag "{rule.tag}", so only SetTags or a source can{advice}',
            )


def about_propagation(file: PolicyFile, tags: Collection[str]) -> Iterator[Doubt]:
    """`tags` are those that the whole policy gives out or has rules for."""
    for position, tag in enumerate(file.propagate):
        if tags and not any(f"{one}.".startswith(f"{tag}.") or tag.startswith(f"{one}.") for one in tags):
            yield ("propagate", position), f'no file gives or matches the tag "{tag}"; {suggest(tag, tags)}'


def about_other_entries(file: PolicyFile, mounts: Collection[str]) -> Iterator[Doubt]:
    """`mounts` are folded, and may be none if unknown."""
    for position, entry in enumerate(file.tags):
        yield from _at(("tags", position, "resource"), about_resource(entry.resource, mounts))
        yield from _at(("tags", position, "column"), about_columns([entry.column]))
    for position, classifier in enumerate(file.classifiers):
        yield from _at(("classifiers", position, "columns"), about_names(classifier.columns))
    for position, owner in enumerate(file.owners):
        yield from _at(("owners", position, "resource"), about_resource(owner.resource, mounts))
        yield from _at(("owners", position, "owner"), about_names([owner.owner]))


def about_rule(rule: RuleEntry, mounts: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each doubt with the key that it is about."""
    yield from (("resource", message) for message in about_resource(rule.resource, mounts))
    yield from (("principals", message) for message in about_names(rule.principals))
    if rule.excepted:
        yield from (("except", message) for message in about_names(rule.excepted))
    if rule.columns:
        yield from (("columns", message) for message in about_columns(rule.columns))
    if rule.where and rule.where.unsupported:
        dialects = ", ".join(rule.where.unsupported)
        yield "where", f"cannot be translated to {dialects}; decisions that need it there will fail"


def _at(place: Place, messages: Iterable[str]) -> Iterator[Doubt]:
    return ((place, message) for message in messages)


def about_resource(resource: Path, mounts: Collection[str]) -> Iterator[str]:
    top = resource[0] if mounts and resource and fold(resource[0]) not in mounts else ""
    if top and not has_wildcards(top) and all(top != free_root(root, mounts) for root in ROOTS):
        yield f'no mount is named "{top}", so only registered assets can be there; {suggest(top, mounts)}'
    if "," in (text := "".join(resource)):
        yield f"{format_pattern(resource)} is one name; write an entry for each"
    elif not text.isascii():
        yield from _about_invisible(format_pattern(resource))


def about_columns(columns: Collection[str]) -> Iterator[str]:
    for column in columns:
        if "*" in column or "?" in column:
            yield f'"{column}" is an exact name here; for a pattern, use a classifier and its tag'
    yield from about_names(columns)


def about_names(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        # A directory's group is named like cn=analysts,ou=groups.
        if "," in name and "=" not in name:
            yield f'"{name}" is one name; write several as a list, in [ ]'
        elif name != name.strip(" \"'`"):
            yield f"the spaces or quotes around {name!r} are taken as part of the name"
        else:
            yield from _about_invisible(name)


def _about_invisible(name: str) -> Iterator[str]:
    if not name.isprintable():
        yield f"{name!a} holds an invisible character, such as a tab or a no-break space"
