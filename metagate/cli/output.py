"""Printing. Text from a source is data: never markup or an escape sequence, and never cut short."""

import json
import os
import signal
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from google.protobuf.timestamp_pb2 import Timestamp
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from metagate.model.printable import visible as visible
from metagate.v1.model_pb2 import Origin

if TYPE_CHECKING:
    from rich.progress import Progress


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit with 1, which means "denied". End as other programs do before `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        sys.exit(128 + signal.SIGPIPE)


_stdout = _Console(highlight=False)
_stderr = _Console(highlight=False, stderr=True)


def print_line(text: str = "", style: str = "") -> None:
    _stdout.out(visible(text), style=style)


def print_lines(lines: Iterable[str]) -> None:
    _stdout.out("\n".join(map(visible, lines)))


def print_json(document: Mapping[str, Any]) -> None:
    _stdout.out(json.dumps(document, indent=2))


def print_error(message: str) -> None:
    _stderr.out("\n".join(map(visible, message.split("\n"))), style="red")


def warn(message: str) -> None:
    _stderr.out(f"warning: {visible(message)}", style="yellow")


def note(message: str) -> None:
    """About an answer, and no part of it."""
    _stderr.out(visible(message), style="dim")


def progress() -> "Progress":
    """Bars that show on a terminal alone, and go when they are done."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    return Progress(
        *columns, TimeElapsedColumn(), console=_stderr, transient=True, disable=not _stderr.is_terminal
    )


def warn_if_stale(name: str, origin: Origin) -> None:
    if origin.stale:
        warn(f"{name} is stale: its source is failing; it was read at {format_time(origin.fetch_time)}")


def format_time(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%d %H:%M:%S} UTC" if time.seconds else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_facts(facts: Iterable[tuple[str, str]]) -> None:
    """Print labelled values, leaving out the empty ones."""
    _print_grid([fact for fact in facts if fact[1]], headed=False)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print rows under their headings, leaving out a column that is empty in every row."""
    rows = list(rows)
    kept = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    if kept:
        _print_grid([[row[index] for index in kept] for row in (headings, *rows)], headed=True)


def _print_grid(rows: Sequence[Sequence[str]], *, headed: bool) -> None:
    if not rows:
        return
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    if _stdout.file.isatty() and sum(widths) + 2 * (len(widths) - 1) > _stdout.width:
        _stdout.print(_folded(cells, headed=headed))
        return
    # One line a row suits grep, and Rich's layout would take seconds over a long listing.
    lines = [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]
    if headed:
        _stdout.out(lines.pop(0), style="bold")
    _stdout.out("\n".join(lines))


def _folded(cells: Sequence[Sequence[str]], *, headed: bool) -> Table:
    table = Table(*(Column(overflow="fold") for _ in cells[0]), box=None, pad_edge=False, show_header=False)
    for index, row in enumerate(cells):
        table.add_row(*map(Text, row), style="bold" if headed and index == 0 else "")
    return table
