"""What a query may read, in whichever process it runs."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from metagate.catalog.state.layout import Layout
from metagate.catalog.state.pictures import Picture
from metagate.store.store import Store

T = TypeVar("T")


class Ground(NamedTuple):
    picture: Picture
    layout: Layout
    store: Store


Query = Callable[[Ground], T]
"""Blocks, and changes nothing, so it may be run twice. It and its result must be picklable."""
