"""The asset that a node is, from all that reporters say of it."""

from collections.abc import Iterable
from functools import lru_cache

import msgspec

from metagate.formats.type_strings import canonical_type
from metagate.lineage.statements import Node
from metagate.model import kinds, limits
from metagate.store.graph_names import Fact
from metagate.v1.model_pb2 import Asset, Column


class _Said(msgspec.Struct, array_like=True, gc=False):
    """Stored, so every later release must read it."""

    name: str
    made: bool
    """Said by what makes the node, which knows better than what reads it."""
    kind: str
    description: str
    owner: str
    columns: tuple[tuple[str, str], ...]


_read = msgspec.msgpack.Decoder(_Said).decode
_type = lru_cache(2_000)(canonical_type)


def saying(number: int, name: str, node: Node, kind: str, *, made: bool) -> Fact:
    """`kind` is for a node that states none."""
    kind, columns = node.kind or kind, node.columns[: limits.COLUMNS]
    # Most mentions say nothing, and are then one fact.
    made = made and bool(kind or node.description or node.owner or columns)
    return Fact(
        number, msgspec.msgpack.encode(_Said(name, made, kind, node.description, node.owner, columns))
    )


def name_in(fact: Fact) -> str:
    return _read(fact.data).name


def portrait(name: str, sayings: Iterable[bytes]) -> Asset:
    """Each part is from its maker if that gives it, and otherwise from whoever gives the most."""
    said = list(map(_read, sayings))

    def best(part: str) -> _Said:
        if len(said) == 1:
            return said[0]
        return max(said, key=lambda one: (bool(it := getattr(one, part)), one.made, len(it), it))

    return Asset(
        name=name,
        kind=best("kind").kind.replace("\x00", "") or kinds.TABLE,
        comment=best("description").description,
        declared_owner=best("owner").owner.replace("\x00", ""),
        columns=[
            Column(name=column, type=_type(native), native_type=native, nullable=True)
            for column, native in best("columns").columns
        ],
    )
