"""The server's log: its settings, and the id that ties a line to a call."""

import logging
import os
import re
import sys
from contextvars import ContextVar
from itertools import count
from typing import Annotated

from metagate.formats.fields import Section, keyword
from metagate.gateway.telemetry.log_lines import Entry, json_line, lines_of, text_line
from metagate.gateway.telemetry.log_output import Output
from metagate.model.secrets import redact

request_id: ContextVar[str] = ContextVar("request_id", default="")

_FORMATS = {"text": text_line, "json": json_line}
_is_plain_id = re.compile(r"[A-Za-z0-9._:=-]{1,64}").fullmatch
_process = ""
_id_prefix = ""
_id_numbers = count(1)


class LogSettings(Section):
    format: Annotated[str, keyword("format", _FORMATS)] = "text"
    """How each line is written."""
    level: Annotated[str, keyword("level", ["debug", "info", "warning", "error"])] = "info"
    """The least that is logged. Libraries log only from `warning` up."""


class _Handler(logging.Handler):
    def __init__(self, settings: LogSettings, output: Output) -> None:
        super().__init__()
        self._line = _FORMATS[settings.format]
        self._output = output
        self._lost = 0

    def emit(self, record: logging.LogRecord) -> None:
        try:
            message = self.format(record)
        except Exception:
            message = f"a message from {record.pathname}:{record.lineno} could not be formatted"
        if self._lost:
            notice = f"{self._lost} log messages could not be written"
            if self._write(Entry(record.created, "WARNING", __name__, _process, "", notice)):
                self._lost = 0
        entry = Entry(
            record.created, record.levelname, record.name, _process, request_id.get(), redact(message)
        )
        if not self._write(entry):
            self._lost += 1

    def _write(self, entry: Entry) -> bool:
        return all(map(self._output.write, lines_of(entry, self._line)))


def configure_logging(settings: LogSettings) -> None:
    """Log to standard error. A later call replaces an earlier one, and forked processes inherit it."""
    root = logging.getLogger()
    for handler in root.handlers[:]:
        if isinstance(handler, _Handler | logging.NullHandler):
            root.removeHandler(handler)
    # If the process began without standard error, its descriptor may by now be a socket or the store.
    stderr = sys.__stderr__
    root.addHandler(_Handler(settings, Output(stderr.fileno())) if stderr else logging.NullHandler())
    level = logging.getLevelNamesMapping()[settings.level.upper()]
    # Only our own loggers speak below WARNING: the sources' clients log credentials' origins there.
    root.setLevel(max(level, logging.WARNING))
    logging.getLogger("metagate").setLevel(level)
    logging.captureWarnings(True)


def name_process(name: str) -> None:
    global _process
    _process = name


def request_id_for(given: str) -> str:
    """The caller's id if it is safe in a header and a log line, or else one that no other call has."""
    if given and _is_plain_id(given):
        return given
    return f"{_id_prefix}{next(_id_numbers)}"


def _draw_prefix() -> None:
    global _id_prefix
    _id_prefix = f"{os.urandom(8).hex()}-"


_draw_prefix()
os.register_at_fork(after_in_child=_draw_prefix)
