"""Putting the directory into the store, so that every replica holds owners to one. Everything here blocks."""

import json
import logging
import socket
from collections.abc import Mapping
from pathlib import Path

import msgspec

from metagate.catalog.ownership.file import read_team_file
from metagate.catalog.ownership.settings import TeamSettings, TeamsOff
from metagate.catalog.ownership.teams import (
    FILE,
    REGISTRY,
    REORGANIZED,
    UNREAD,
    Team,
    Teams,
    read_list,
    write_list,
)
from metagate.model.errors import InvalidFile, NotReady
from metagate.model.names import fold
from metagate.store.ownership import lists_of, put_lists
from metagate.store.records import Intent, digest
from metagate.store.store import Store
from metagate.store.transaction import Transaction

_LOADED = "teams"
_REMARK = "team"

log = logging.getLogger(__name__)


def load_teams(store: Store, settings: TeamSettings, data_dir: Path) -> None:
    """At a start, after the policy. Raises `InvalidFile` only if the store has no earlier file to go by."""
    try:
        publish(store, settings, data_dir, read_file(settings), edited=False)
    except InvalidFile as error:
        with store.view() as view:
            if FILE not in lists_of(view):
                raise
        log.error("teams refused; the earlier ones stay in force:\n%s", error)


def read_file(settings: TeamSettings) -> list[Team] | None:
    return read_team_file(settings.file, alone=not settings.registries) if settings.file else None


def publish(
    store: Store, settings: TeamSettings, data_dir: Path, teams: list[Team] | None, *, edited: bool
) -> None:
    """A restart with the same file is no change, so it does not undo another replica's newer one."""
    wanted = {REGISTRY + fold(name): UNREAD for name in settings.registries}
    wanted |= {FILE: write_list(teams)} if teams else {}
    version = digest(repr(sorted(wanted.items()))) if wanted else ""
    node = f"{_LOADED} {digest(f'{socket.gethostname()} {data_dir}')}"
    marks = [_LOADED] if store.database.file else [_LOADED, node]
    with store.view() as view:
        seen = [view.mark(mark) for mark in marks]
    if set(seen) == {version}:
        return
    # One replica with an old or incomplete configuration must not end the checks on all.
    if not (wanted or isinstance(settings, TeamsOff)):
        if seen[0]:
            log.warning(
                'the configuration has no "teams", so those in the store stay in force; '
                'write "teams: off" to remove them'
            )
        return
    if version and seen[0] and seen[-1] == version and not edited:
        log.warning(
            "these teams are not in force: others were loaded since. Save the file again to load them"
        )
        return
    with store.write(Intent("load_teams")) as transaction:
        # Workers take the first revision for a sign that the policy is loaded.
        if not transaction.position.revision:
            raise NotReady(f"{store} has no policy yet")
        old = lists_of(transaction)
        kept = {source: data for source, data in old.items() if source != FILE and source in wanted}
        change_lists(transaction, dict.fromkeys(old.keys() - {REORGANIZED}) | wanted | kept)
        for mark in marks:
            transaction.set_mark(mark, version)
    if not wanted:
        log.warning('the configuration has "teams: off", so owners are no longer checked')


def change_lists(transaction: Transaction, lists: Mapping[str, bytes | None]) -> None:
    """None deletes. What changes is put in the audit of writes, team by team."""
    old = lists_of(transaction)
    new = {source: data for source, data in {**old, **lists}.items() if data is not None}
    # One that the file has overruled must not come back to life when the file next changes.
    if in_force := Teams(new).reorganized:
        new[REORGANIZED] = write_list(in_force)
    else:
        new.pop(REORGANIZED, None)
    for source in sorted(old.keys() | new.keys()):
        if old.get(source) != new.get(source):
            put_lists(transaction, {source: new.get(source)})
            before, after = (_by_name(some.get(source, UNREAD)) for some in (old, new))
            changed = sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
            remarks = (
                {"team": name, "source": source, "before": before.get(name), "after": after.get(name)}
                for name in changed
            )
            transaction.remark(_REMARK, [json.dumps(one, ensure_ascii=False) for one in remarks])


def _by_name(data: bytes) -> dict[str, object]:
    return {team.name: msgspec.to_builtins(team) for team in read_list(data) or ()}
