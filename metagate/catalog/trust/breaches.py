"""One look for breaches. Everything here blocks.

What is in breach is stored, and changes in the write that announces it. So each is announced once, whichever
replica looks, and again only after it has ended.
"""

import time
from collections.abc import Mapping

from metagate.catalog.events.notices import announce
from metagate.catalog.events.records import HEALTH_BREACHED
from metagate.catalog.lens import Lens
from metagate.catalog.lineage.sight import Sight
from metagate.catalog.state.layout import Layout
from metagate.catalog.state.pictures import Picture, blank_picture
from metagate.catalog.trust.dossiers import Dossier, Dossiers
from metagate.catalog.trust.evidence import decode
from metagate.catalog.trust.faults import COVERAGE
from metagate.catalog.trust.freshness import LATE, NOT_LOOKED
from metagate.catalog.trust.health import excess, score
from metagate.catalog.trust.terrain import Terrain
from metagate.model.spans import format_span
from metagate.store import graph, trust
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.view import View
from metagate.v1.events_pb2 import Event
from metagate.v1.trust_pb2 import HealthScore

INTENT = Intent("watch_health")
FAILING = "failing"

_SCORES = "health scores in breach"
_ASSETS_AT_ONCE = 500
# A score's breach ends only this far within its threshold, so that one which hovers there is announced once.
_MARGIN = 0.02
_PATIENCE_SECONDS = 60.0
_FORGOTTEN_SECONDS = 35 * 86_400.0


class Sweep:
    """Through the assets that have evidence, some at a time. The store must be leased."""

    def __init__(self, store: Store, terrain: Terrain) -> None:
        self._store, self._terrain = store, terrain
        self._lens = Lens(blank_picture(), None)
        self._after, self._room, self._untold = -1, terrain.settings.max_events, 0

    def step(self) -> bool:
        """False once it is through."""
        now = time.time()
        with self._store.view() as view:
            ids = trust.watched_after(view, self._after, _ASSETS_AT_ONCE)
            names = {number: name for number, name, _, _ in graph.nodes_among(view, ids)}
            dossiers = Dossiers(view, self._terrain, self._lens, now).of(names)
            before, forgotten = trust.breaches_of(view, ids), _forgotten(view, ids, names, now)
        changed, events = {}, []
        for number in ids:
            old = before.get(number, set())
            found = _breaches(names[number], dossiers[number], old) if number in names else {}
            if found.keys() != old:
                changed[number] = found.keys()
                events += [event for kind, event in found.items() if kind not in old]
        told, is_last = events[: self._room], len(ids) < _ASSETS_AT_ONCE
        self._room, self._untold = self._room - len(told), self._untold + len(events) - len(told)
        if is_last and self._untold:
            summary = f"{self._untold:,} more assets are late or failing; `metagate health` shows them"
            told.append(Event(type=HEALTH_BREACHED, summary=summary))
        if changed or told or forgotten:
            with self._store.write(INTENT) as transaction:
                trust.put_breaches(transaction, changed)
                trust.delete_evidence(
                    transaction, _forgotten(transaction, ids, names, now) if forgotten else ()
                )
                if told:
                    announce(transaction, told)
        self._after = ids[-1] if ids else self._after
        return not is_last


def check_scores(store: Store, terrain: Terrain, picture: Picture) -> None:
    """Their events have no name, so only administrators and webhooks learn the figures."""
    with store.view() as view:
        before = set(view.mark(_SCORES).split())
        sight = Sight(picture, Layout(), terrain.selections, None)
        scores = score(view, terrain, sight, "", 0, time.monotonic() + _PATIENCE_SECONDS).scores
    found = {
        one.name: one
        for one in scores
        if one.breached
        or (one.name in before and one.HasField("threshold") and _has_faults(one) and excess(one) > -_MARGIN)
    }
    if found.keys() == before:
        return
    events = [
        Event(
            type=HEALTH_BREACHED,
            summary=f"the score {name} is {one.share:.1%}, past its threshold of {one.threshold:.1%}",
        )
        for name, one in found.items()
        if name not in before
    ]
    with store.write(INTENT) as transaction:
        transaction.set_mark(_SCORES, " ".join(found))
        if events:
            announce(transaction, events)


def _has_faults(one: HealthScore) -> bool:
    return one.count < one.total if one.name == COVERAGE else one.count > 0


def _breaches(name: str, dossier: Dossier, old: set[str]) -> dict[str, Event]:
    """A summary holds no time and no check's name, since either may tell of a hidden column."""
    found, (state, reason, _) = {}, dossier.age
    if dossier.frequency and (state == LATE or (reason == NOT_LOOKED and LATE in old)):
        summary = f"{name} is late: it should be written every {format_span(dossier.frequency.seconds)}"
        found[LATE] = Event(type=HEALTH_BREACHED, name=name, summary=summary)
    if failed := [one.column for one in dossier.results if one.verdict == "failed"]:
        found[FAILING] = Event(
            type=HEALTH_BREACHED, name=name, column=min(failed), summary=f"{name} fails a check"
        )
    return found


def _forgotten(view: View, ids: list[int], present: Mapping[int, str], now: float) -> list[int]:
    """The rows about what is not in the inventory, once their witnesses have long been silent."""
    rows = trust.evidence_by_asset(view, [number for number in ids if number not in present])
    return [row for row, _, data in rows if now - decode(data).time > _FORGOTTEN_SECONDS]
