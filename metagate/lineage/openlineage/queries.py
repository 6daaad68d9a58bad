"""Column lineage from the `sql` facet, whose tables must be matched to the event's datasets."""

import hashlib
import threading
from collections.abc import Sequence

import msgspec
from cachetools import LRUCache, cached

from metagate.lineage.event_json import require_name
from metagate.lineage.joining import join_links
from metagate.lineage.sql import read_sql
from metagate.lineage.statements import Link, Node, Ref, Statement
from metagate.model.names import fold

_UNMATCHED = ""
_REMEMBERED_FLOWS = 200_000


def _key(query: str, dialect: str, said: Statement) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode((query, dialect, said.inputs, said.outputs))).digest()


def _size(links: tuple[Link, ...]) -> int:
    return 5 + sum(1 + len(link.flows or ()) for link in links)


# Parsing takes milliseconds, and a job sends the same text also when another facet differs.
@cached(LRUCache(_REMEMBERED_FLOWS, _size), _key, threading.Lock())
def guessed_links(query: str, dialect: str, said: Statement) -> tuple[Link, ...]:
    """Only into the event's outputs. A source that it does not list counts only if it lists none."""
    nodes = {node.ref: node for node in said.inputs}
    nodes |= {node.ref: node for node in said.outputs if node.columns or node.ref not in nodes}
    by_table: dict[str, list[tuple[list[str], Ref]]] = {}
    for node in nodes.values():
        for ref in (node.ref, *node.aliases):
            parts = _parts(ref)
            by_table.setdefault(parts[-1], []).append((parts, node.ref))
    only = said.outputs[0] if len(said.outputs) == 1 else None

    def name_table(parts: Sequence[str]) -> Ref:
        folded = fold(".".join(parts)).split(".")
        alike = by_table.get(folded[-1], ())
        found = {ref for own, ref in alike if own[-len(folded) :] == folded[-len(own) :]}
        if len(found) == 1:
            return found.pop()
        return _beside(only, parts) if only and not said.inputs else Ref(_UNMATCHED, ".".join(parts))

    def columns_of(ref: Ref) -> list[str] | None:
        return [name for name, _ in nodes[ref].columns] if ref in nodes else None

    found = read_sql(
        query,
        dialect or said.outputs[0].ref.namespace.partition(":")[0],
        name_table=name_table,
        columns_of=columns_of,
        target=only.ref if only else None,
    )
    outputs = {node.ref for node in said.outputs}
    # A table without a match may be a view of a listed input, whose other links would then be incomplete.
    unsure = {link.target for link in found.links if link.source.namespace == _UNMATCHED}
    return join_links(link for link in found.links if link.target in outputs - unsure)


def _parts(ref: Ref) -> list[str]:
    glue = ref.namespace.startswith("arn:aws:glue:")
    return fold(ref.name).split("/" if glue else ".")


def _beside(output: Node, parts: Sequence[str]) -> Ref:
    """Named as its output is, unless that is a path."""
    if "/" in output.ref.name:
        return Ref(_UNMATCHED, ".".join(parts))
    name = ".".join([*output.ref.name.split(".")[: -len(parts)], *parts])
    return Ref(output.ref.namespace, require_name("a table's name", name))
