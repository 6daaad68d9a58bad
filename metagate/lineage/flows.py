"""Column lineage as the graph holds it: on each edge, which columns of its source reach which of its target.

An empty source stands for any column, and is what is assumed where nothing is known. An empty target stands
for the whole asset. A job has no columns, so a flow passes through it by a slot: a made-up column that
stands for one column of one output. A walk therefore needs no case for jobs.
"""

from collections.abc import Iterable

import msgspec

from metagate.lineage.statements import Flow

CARRYING = frozenset({"copy", "transform"})
"""The steps through which a value, and so its tags, may pass."""

_SLOT = "\t"
_decode = msgspec.json.Decoder(list[Flow]).decode


def slot(output: int, column: str) -> str:
    return f"{_SLOT}{output:x}{_SLOT}{column}"


def read_slot(column: str) -> tuple[int, str]:
    """The output and its column."""
    _, output, name = column.split(_SLOT, 2)
    return int(output, 16), name


def is_slot(column: str) -> bool:
    return column.startswith(_SLOT)


def write_flows(flows: Iterable[Flow]) -> str:
    return msgspec.json.encode(sorted(set(flows))).decode()


def read_flows(text: str) -> list[Flow]:
    return _decode(text)
