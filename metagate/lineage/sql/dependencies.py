"""Lineage that is read beside the user's files, in the form that `RegisterAssets` takes."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from metagate.lineage.statements import Link, Ref
from metagate.v1.model_pb2 import Column
from metagate.v1.registration_pb2 import ColumnFlow, Dependency


class Warehouse(Protocol):
    def name(self, parts: Sequence[str]) -> Ref:
        """Of `[[database.]schema.]table`, in Metagate's own namespace. One table has one spelling."""

    def columns(self, table: Ref) -> Sequence[Column]:
        """Empty when they are not known."""


def dependencies_of(links: Iterable[Link]) -> list[Dependency]:
    found = []
    for link in links:
        flows = [ColumnFlow(source=one.source, target=one.target, how=one.how) for one in link.flows or ()]
        if known := [flow for flow in flows if flow.source]:
            found.append(Dependency(name=link.source.name, flows=known, note=link.note))
        if not known or len(known) < len(flows):
            # A flow must name its source, so that any column may be read takes a dependency of its own.
            found.append(Dependency(name=link.source.name, note=link.note))
    return found
