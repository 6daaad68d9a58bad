"""Definitions as the API gives them. Everything here blocks."""

import json
from collections.abc import Iterator
from functools import lru_cache

import msgspec

from metagate.catalog.meaning.rights import Rights
from metagate.catalog.meaning.texts import diff
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.formats.fields import suggest
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.store import definitions
from metagate.store.definitions import IN_FORCE, STATES, Defined, Position
from metagate.store.view import View
from metagate.v1 import definitions_pb2 as api

DEFAULT_PAGE, MAX_PAGE = 100, 1_000
_PAGE_BYTES = 2 * 1024 * 1024


def page(
    request: api.ListDefinitionsRequest, top: Path, rights: Rights, view: View
) -> api.ListDefinitionsResponse:
    size = page_size(request.page_size or DEFAULT_PAGE, MAX_PAGE)
    states = sorted({state.strip().lower() for state in request.states} or STATES)
    if unknown := set(states).difference(STATES):
        word = min(unknown)[:50]
        raise InvalidArgument(f'unknown state "{word}"; {suggest(word, STATES)}')
    column = fold(request.column) if request.HasField("column") else None
    listing = (top, column, states)
    rows = definitions.defined_near(view, format_name(top), states, _position(request.page_token, listing))
    reply, used, last = api.ListDefinitionsResponse(), 0, ""
    for row in _shown(view, rows, top, column, rights):
        # Only once another is found, and from one that was shown, so that a token tells of nothing hidden.
        if len(reply.definitions) == size or used > _PAGE_BYTES:
            reply.next_page_token = write_token(last, listing)
            break
        reply.definitions.append(message := message_of(view, row))
        used, last = used + message.ByteSize(), json.dumps(row.position)
    return reply


def message_of(view: View, row: Defined) -> api.Definition:
    base = definitions.defined_at(view, row.place, row.base) if row.base else None
    message = api.Definition(
        name=row.name,
        column=row.column_name,
        version=row.version,
        text=row.text,
        state=row.state,
        author=row.author,
        base_version=row.base,
        diff=diff(base.text if base else "", row.text),
    )
    message.create_time.FromMicroseconds(int(row.time * 1e6))
    if row.review_time:
        _fill(message.review, row.reviewer, row.review_time, row.comment)
    if row.state == IN_FORCE and (last := definitions.confirmations_of(view, [row.asset]).get(row.place)):
        _fill(message.confirmation, last.reviewer, last.time, last.comment)
    return message


def _fill(review: api.DefinitionReview, reviewer: str, time: float, comment: str) -> None:
    review.reviewer, review.comment = reviewer, comment
    review.time.FromMicroseconds(int(time * 1e6))


def _shown(
    view: View, rows: Iterator[Defined], top: Path, wanted: str | None, rights: Rights
) -> Iterator[Defined]:
    @lru_cache(1)
    def shows(name: str, column: str) -> bool:
        path = parse_name(name)
        return (
            path[: len(top)] == top
            and wanted in (None, fold(column))
            and rights.describes(path)
            and rights.describes_column(view, path, column)
        )

    return (row for row in rows if shows(row.name, row.column_name))


def _position(token: str, listing: object) -> Position | None:
    if not (text := read_token(token, listing)):
        return None
    try:
        return msgspec.json.decode(text, type=Position)
    except msgspec.DecodeError:
        raise InvalidArgument("page_token is not one that this listing returned") from None
