"""An asset's consumers for every field that a proposal could touch. Everything here blocks."""

import time
from itertools import accumulate

from metagate.catalog.gate.consumers import readers
from metagate.catalog.lens import Lens
from metagate.catalog.serving import Serving
from metagate.catalog.side_work import Pace
from metagate.catalog.state.pictures import Picture
from metagate.compatibility.verdicts import WHOLE
from metagate.lineage.flows import read_flows
from metagate.model.errors import ResourceExhausted
from metagate.model.names import fold, parse_name
from metagate.policy.question import Subject
from metagate.store.graph import edges_from
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.snapshot_pb2 import SnapshotAsset
from metagate.v1.verdict_pb2 import Baseline

MOST_SECONDS = 30

_UNNAMED = "\x00"
"""A field that no flow names."""


def add_reaches(
    view: View, serving: Serving, picture: Picture, subject: Subject | None, asset: SnapshotAsset
) -> None:
    """From the walks that the gate itself makes, so that both come to the same verdict."""
    name, end = asset.baseline.name, time.monotonic() + MOST_SECONDS
    if (sources := _sources(view, name)) is None:
        return
    fields = _shown(sources, asset.baseline, Lens(picture, subject))
    outer = {field.rpartition(".")[0] for field in fields} | {WHOLE}
    places: dict[str, int] = {}
    for field, inside in sorted({(one, False) for one in (WHOLE, *fields)} | {(one, True) for one in outer}):
        if time.monotonic() > end:
            raise ResourceExhausted(f"the consumers of all its fields were not found in {MOST_SECONDS} s")
        asked = ".".join(filter(None, (field, _UNNAMED))) if inside else field
        found = readers(view, serving, picture, subject, name, [asked])
        reach = asset.reaches.add(
            field=field,
            others_inside=inside,
            depths=found.depths,
            hidden=bool(found.hidden),
            truncated=found.truncated,
        )
        for one in found.consumers:
            if one.name not in places:
                places[one.name] = len(places)
                asset.consumers.add(
                    name=one.name, kind=one.kind, owner=one.owner, inherited_from=one.inherited_from
                )
            reach.consumers.append(places[one.name])
            reach.assumed.append(one.assumed)


def _sources(view: View, name: str) -> set[str] | None:
    """The fields that flows start from, folded. None if no edge does."""
    sources, any_edge = set[str](), False
    for edge in Pace()(edges_from(view, [id_of(name)]), 16):
        any_edge = True
        sources.update(fold(flow.source) for flow in read_flows(edge.flows or "[]") if flow.source)
    return sources if any_edge else None


def _shown(sources: set[str], baseline: Baseline, lens: Lens) -> set[str]:
    """Those that may be described, with the fields around them."""
    path, shown = parse_name(baseline.name), set[str]()
    columns = {fold(column.name) for shape in baseline.shapes for column in shape.columns}
    for source in sources:
        ways = list(accumulate(source.split("."), "{}.{}".format))
        # A column may be hidden for what its type holds, which its name alone does not tell.
        if not columns.isdisjoint(ways) or (
            not baseline.partial and all(lens.describes_column(path, way) for way in ways)
        ):
            shown.update(filter(None, ways))
    return shown
