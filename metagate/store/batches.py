"""Statements over many numbers at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection

_AT_ONCE = 2_000


def rows_among(connection: Connection, query: str, numbers: Iterable[int]) -> Iterator[Sequence[Any]]:
    """`query` ends in `IN`. The numbers are written into it, since binding each costs more than its row."""
    for some in _lists(numbers):
        yield from connection.exec_driver_sql(f"{query} ({some})").all()


def run_among(connection: Connection, statement: str, numbers: Iterable[int]) -> None:
    """As `rows_among`, for a statement that gives no rows."""
    for some in _lists(numbers):
        connection.exec_driver_sql(f"{statement} ({some})")


def _lists(numbers: Iterable[int]) -> Iterator[str]:
    rest = iter(numbers)
    while some := ",".join([f"{number:d}" for number in islice(rest, _AT_ONCE)]):
        yield some
