"""The gate's verdict from a snapshot alone. The command line runs this, and it reads nothing."""

from collections.abc import Mapping
from typing import Any

from metagate.compatibility.proposals import assess
from metagate.compatibility.verdicts import WHOLE, conclude, fields_at_stake
from metagate.model.names import fold
from metagate.v1.gate_pb2 import CheckChangeRequest
from metagate.v1.snapshot_pb2 import Reach, SnapshotAsset
from metagate.v1.verdict_pb2 import ChangeVerdict, Consumer

KEPT_BYTES = 32 * 1024


def verdict_from(asset: SnapshotAsset, proposal: CheckChangeRequest) -> ChangeVerdict:
    """Before any override."""
    verdict = assess(asset.baseline, None if proposal.drop else proposal.schema, proposal.dialect)
    reaches = {(reach.field, reach.others_inside): reach for reach in asset.reaches}
    found: dict[int, Consumer] = {}
    depths: dict[int, int] = {}
    hidden = []
    fields = fields_at_stake(verdict)
    # The gate walks from the columns that lineage names first, which orders each consumer's fields.
    fields.sort(key=lambda field: (fold(field).partition(".")[0], False) not in reaches)
    for field in fields:
        reach = _reach_of(reaches, fold(field))
        verdict.truncated |= reach.truncated
        if reach.hidden:
            hidden.append(field)
        for place, depth, assumed in zip(reach.consumers, reach.depths, reach.assumed, strict=True):
            if place not in found:
                one = asset.consumers[place]
                found[place] = Consumer(name=one.name, kind=one.kind, owner=one.owner, assumed=True)
                found[place].inherited_from = one.inherited_from
            found[place].fields.extend([field] if field else [])
            found[place].assumed &= assumed
            depths[place] = min(depth, depths.get(place, depth))
    nearest = sorted(found, key=lambda place: (depths[place], found[place].name))
    conclude(verdict, [found[place] for place in nearest], hidden)
    return verdict


def shortened(verdict: ChangeVerdict) -> ChangeVerdict:
    """A copy that is small enough to keep."""
    short = ChangeVerdict()
    short.CopyFrom(verdict)
    short.DiscardUnknownFields()
    lists: tuple[Any, ...] = short.consumers, short.changes, short.violations, short.warnings
    while short.ByteSize() > KEPT_BYTES and any(lists):
        longest = max(lists, key=len)
        del longest[len(longest) // 2 :]
        short.truncated = True
    return short


def _reach_of(reaches: Mapping[tuple[str, bool], Reach], field: str) -> Reach:
    """A field that lineage does not name goes the ways of the nearest one around it that it does."""
    if (field, False) in reaches or field == WHOLE:
        return reaches.get((field, False), Reach())
    while field := field.rpartition(".")[0]:
        if (field, False) in reaches:
            return reaches.get((field, True), reaches[field, False])
    return reaches.get((WHOLE, True), Reach())
