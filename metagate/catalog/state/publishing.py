"""Putting accepted policy files into the store, so that every replica enforces one version."""

import logging
from collections.abc import Sequence

from metagate.catalog.state.entries import (
    FILE_CLASSIFIERS,
    FILE_OWNERS,
    FILE_PROPAGATIONS,
    FILE_RULES,
    FILE_TAGS,
    RULES,
    key_of,
    text_of,
)
from metagate.policy.stored import Stored, StoredPolicy
from metagate.store.records import Intent, digest
from metagate.store.store import Store
from metagate.store.view import View

_LAST_FILES = "files"
# Past either, reading every entry again is about as quick.
_MOST_CHANGES_MEANWHILE = _MOST_LOOKUPS = 10_000

log = logging.getLogger(__name__)


def file_entries(policy: StoredPolicy) -> dict[str, dict[str, str]]:
    """By kind, then by key."""
    values: dict[str, Sequence[Stored]] = {
        FILE_RULES.name: policy.rules,
        FILE_TAGS.name: policy.tags,
        FILE_CLASSIFIERS.name: policy.classifiers,
        FILE_OWNERS.name: policy.owners,
        FILE_PROPAGATIONS.name: policy.propagate,
    }
    return {kind: {key_of(value): text_of(value) for value in some} for kind, some in values.items()}


def publish(store: Store, policy: StoredPolicy, node: str, *, edited: bool) -> None:
    """`edited` says that the files changed while this server ran.

    A restart with the same files is no change: it undoes no rollback, nor another replica's newer files.
    """
    entries = file_entries(policy)
    version = digest("\n".join(text for values in entries.values() for text in sorted(values.values())))
    # One machine has one set of files, even if its name changes.
    marks = [_LAST_FILES] if store.database.file else [_LAST_FILES, f"{_LAST_FILES} {digest(node)}"]
    in_files = entries[FILE_RULES.name]
    with store.view() as view:
        seen = [view.mark(mark) == version for mark in marks]
        unchanged = not edited and any(seen)
        # Compared before the lock is taken, since this process gives way to workers whose writes would wait.
        differing = {kind: _differing(view, kind, values) for kind, values in entries.items()}
        doubled = [RULES.read(text).id for key, text in view.values(RULES.name) if key in in_files]
    if unchanged and any(differing.values()):
        log.warning(
            "these policy files are not in force: since they last changed, others were loaded "
            "or rolled back to. Save them again to load them"
        )
    if unchanged:
        # Only this node's mark is written: newer files may have been loaded since the look above.
        if not seen[-1]:
            with store.write(Intent("load_files")) as transaction:
                transaction.set_mark(marks[-1], version)
        return
    with store.write(Intent("load_files")) as transaction:
        followed = transaction.changes_after(view.position, _MOST_CHANGES_MEANWHILE) is not None
        for kind, values in entries.items():
            if followed and len(differing[kind]) < _MOST_LOOKUPS:
                meanwhile = {edit.key for edit in transaction.edits_after(view.position.revision, [kind])}
                transaction.put(kind, {key: values.get(key) for key in sorted(differing[kind] | meanwhile)})
            else:
                transaction.replace(kind, values)
        for mark in marks:
            transaction.set_mark(mark, version)
        # Even no policy is a first revision, before which no worker is ready.
        transaction.logged |= not transaction.position.revision
    for rule_id in doubled:
        log.warning('the rule "%s" is in a file and was also written through the API; both apply', rule_id)


def _differing(view: View, kind: str, values: dict[str, str]) -> set[str]:
    return {key for key, _ in values.items() ^ dict(view.values(kind)).items()}
