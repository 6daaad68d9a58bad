"""A store that events are drained into, and read as the server reads it."""

import json
import time

from metagate.catalog.ingestion.accepting import OPENLINEAGE, accept
from metagate.catalog.ingestion.drain import Drain
from metagate.catalog.lens import Lens
from metagate.catalog.lineage.names import Names
from metagate.catalog.state.pictures import blank_picture
from metagate.catalog.trust.dossiers import Dossiers
from metagate.catalog.trust.settings import HealthSettings
from metagate.catalog.trust.terrain import Terrain
from metagate.store.inbox import Event
from metagate.store.inventory import id_of
from tests.servers.lineage_events import BEGINNING, dataset, event

HOUR, DAY = 3600, 86_400


def ago(seconds):
    """For `at` in an event."""
    return time.time() - seconds - BEGINNING


def written(name, rows, **more):
    return dataset(name, **more) | {
        "outputFacets": {"outputStatistics": {"rowCount": rows, "size": 8 * rows}}
    }


def asserting(one, place="inputFacets", severity=None, **outcomes):
    """Each check is named `NAME` or `NAME__COLUMN`."""
    assertions = [
        {"assertion": name, "column": column or None, "success": success, "severity": severity}
        for key, success in outcomes.items()
        for name, _, column in [key.partition("__")]
    ]
    one = dataset(one) if isinstance(one, str) else one
    return one | {place: one.get(place, {}) | {"dataQualityAssertions": {"assertions": assertions}}}


def checking(name, at, kind="COMPLETE", job="tests", run=None, **outcomes):
    return event(job, [asserting(name, **outcomes)], kind=kind, at=at, run=run)


def drain(store, *events, form=OPENLINEAGE):
    accept(store, [Event(form, "ann", json.dumps(one).encode()) for one in events], 10**6)
    drainer = Drain(store, Names())
    while drainer.step():
        pass


def terrain(**settings):
    return Terrain(HealthSettings.model_validate(settings), {})


def dossier(store, name="external.db.t"):
    with store.view() as view:
        reader = Dossiers(view, terrain(), Lens(blank_picture(), None), time.time())
        return reader.of({id_of(name): name})[id_of(name)]
