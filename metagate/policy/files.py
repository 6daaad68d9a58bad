"""Reading a policy file, or a folder of them, into one checked policy."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from metagate.formats.documents import MAX_PROBLEMS, Document, Place
from metagate.formats.fields import normal_key
from metagate.model import names
from metagate.model.errors import InvalidFile
from metagate.policy.doubts import about_other_entries, about_propagation, about_rules
from metagate.policy.rule_lists import RuleList
from metagate.policy.rules import with_parents
from metagate.policy.schema import PolicyFile, builtin_classifiers
from metagate.policy.stored import StoredPolicy, StoredPropagation

_SUFFIXES = (".yaml", ".yml", ".json")


class _File(NamedTuple):
    document: Document
    entries: PolicyFile
    """For all but the rules."""
    listed: RuleList


def policy_files(path: Path) -> list[Path]:
    """The file itself, or the YAML and JSON files below a folder, less hidden ones."""
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        # Skipping a folder that cannot be read would drop its denies.
        raise InvalidFile([f"{error.filename}: cannot be read: {error.strerror}"])

    found = []
    for folder, subfolders, files in os.walk(path, onerror=refuse, followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [Path(folder, name) for name in files if not name.startswith(".")]
    return sorted(file for file in found if file.suffix.lower() in _SUFFIXES)


def read_policy(path: Path, mounts: Collection[str] = ()) -> StoredPolicy:
    """Raises `InvalidFile` with every problem found. `mounts`, when given, lets typos be warned about."""
    folded = dict.fromkeys(map(names.fold, mounts))
    files: list[_File] = []
    problems: list[str] = []
    for file in policy_files(path):
        try:
            document = Document(file)
            if file == path or not _holds_only_tests(document):
                files.append(_check(document, folded))
        except InvalidFile as error:
            problems += error.problems
    if not files and not problems:
        problems.append(f"{path}: the folder holds no .yaml, .yml or .json policy file")
    if problems := problems + list(islice(_repeats(files), MAX_PROBLEMS)):
        raise InvalidFile(problems[:MAX_PROBLEMS])

    policy = StoredPolicy()
    for _, read, listed in files:
        policy.rules += listed.rules
        policy.tags += [entry.to_stored() for entry in read.tags]
        policy.owners += [entry.to_stored() for entry in read.owners]
        policy.classifiers += [entry.to_stored() for entry in read.classifiers]
    policy.classifiers += builtin_classifiers(
        {name for file in files for name in file.entries.builtin_classifiers}
    )
    policy.propagate += map(
        StoredPropagation, sorted({tag for file in files for tag in file.entries.propagate})
    )
    policy.warnings += islice(_warnings(files, policy, folded), MAX_PROBLEMS)
    return policy


def _check(document: Document, mounts: Collection[str]) -> _File:
    data = {} if document.data is None else document.data
    if isinstance(data, dict) and isinstance(data.get("rules"), list):
        # After a fault, the check of the whole file below finds them all, and says where they are.
        with suppress(ValueError):
            (listed := RuleList(mounts)).read(data["rules"])
            return _File(document, PolicyFile.model_validate(data | {"rules": ()}), listed)
    entries, listed = document.validate(PolicyFile, data), RuleList(mounts)
    for entry in entries.rules:
        listed.add(entry)
    return _File(document, entries, listed)


def _holds_only_tests(document: Document) -> bool:
    """Told by content, since a file's name could as well be that of a database called `test`."""
    keys = set(map(normal_key, document.data)) if isinstance(document.data, dict) else set()
    return "tests" in keys and keys.isdisjoint(PolicyFile.known_keys)


def _repeats(files: Sequence[_File]) -> Iterator[str]:
    first: dict[str | names.Path, tuple[Document, Place]] = {}

    def claim(key: str | names.Path, message: str, document: Document, place: Place) -> Iterator[str]:
        first_document, first_place = first.setdefault(key, (document, place))
        if first_place is not place:
            yield document.problem(place, f"{message} at {first_document.locate(first_place)}")

    ids = [rule.id for file in files for rule in file.listed.rules]
    ids_repeat = len(set(ids)) < len(ids)
    for document, file, listed in files:
        for position, rule in enumerate(listed.rules if ids_repeat else ()):
            yield from claim(rule.id, "this id is already used", document, ("rules", position, "id"))
        for position, owner in enumerate(file.owners):
            resource = tuple(map(names.fold, owner.resource))
            yield from claim(resource, "its owner is already set", document, ("owners", position, "resource"))


def _warnings(files: Sequence[_File], policy: StoredPolicy, mounts: Collection[str]) -> Iterator[str]:
    given = {tag for entry in policy.tags for tag in entry.tags}
    tags = dict.fromkeys(with_parents(given.union(classifier.tag for classifier in policy.classifiers)))
    used = tags.keys() | {rule.tag for rule in policy.rules if rule.tag} if policy.propagate else set()
    for document, file, listed in files:
        doubts = about_rules(listed.rules, listed.doubts, tags), about_other_entries(file, mounts)
        for place, message in chain(*doubts, about_propagation(file, used)):
            yield document.problem(place, message)
