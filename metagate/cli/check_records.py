"""The records of offline checks on this machine, until a server has taken them in.

Each is a file of its own, so checks that run at once need no lock. Later releases read this format.
"""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError

from metagate.cli import output
from metagate.cli.snapshot_files import replacing, state_folder
from metagate.model.errors import InvalidArgument, MetagateError, Unauthenticated
from metagate.v1.snapshot_pb2 import OfflineCheck, ReconcileChecksRequest

if TYPE_CHECKING:
    from metagate.cli.connecting import Server

FORMAT = 1
PASSING_SECONDS = 10.0
"""How long a command that has other business spends on them."""

_MARK = "metagateCheck"


class Waiting(NamedTuple):
    file: Path
    servers: list[str]
    request: ReconcileChecksRequest


def servers_of(server: "Server") -> list[str]:
    from metagate.client.addresses import parse_addresses

    return sorted(one.authority.lower() for one in parse_addresses(server.address))


def records_folder() -> Path:
    return state_folder() / "checks"


def keep(request: ReconcileChecksRequest, servers: Sequence[str]) -> None:
    """It has one record, which is on the disk when this returns."""
    record = request.records[0]
    document = {_MARK: FORMAT, "servers": sorted(set(servers)), "request": MessageToDict(request)}
    with replacing(records_folder() / f"{record.check_time.ToMicroseconds()}-{record.id}.json") as file:
        file.write(json.dumps(document).encode())


def waiting() -> Iterator[Waiting]:
    """Oldest first."""
    for file in sorted(records_folder().glob("*.json")):
        try:
            document = json.loads(file.read_bytes())
            if document[_MARK] > FORMAT:
                output.warn(f"{file} was written by a later release of Metagate, and is left to that")
                continue
            request = ParseDict(document["request"], ReconcileChecksRequest(), ignore_unknown_fields=True)
            if len(request.records) != 1:
                raise ValueError
            one = Waiting(file, list(map(str, document["servers"])), request)
        except FileNotFoundError:
            continue  # Another command has just sent it.
        except OSError as error:
            output.warn(f"{file} cannot be read: {error.strerror}")
        except (ValueError, LookupError, TypeError, RecursionError, ParseError):
            _set_aside(file, "it is damaged")
        else:
            yield one


def send(
    server: "Server", records: Iterable[Waiting], seconds: float | None = None
) -> Iterator[OfflineCheck | MetagateError]:
    """A record goes only once the server has it. If that was never heard, sending it again does no harm."""
    from metagate.client import request_id_of

    end = None if seconds is None else time.monotonic() + seconds
    with server.connect() as client:
        for file, _, request in records:
            if (left := None if end is None else end - time.monotonic()) is not None and left <= 0:
                return
            principal = request.principal if request.HasField("principal") else None
            try:
                (check,) = client.reconcile_checks(request.records, principal=principal, timeout=left)
            except MetagateError as error:
                if isinstance(error, InvalidArgument):
                    _set_aside(file, str(error))
                else:
                    output.warn(
                        f"the offline check of {request.records[0].proposal.name} still waits: {error}"
                    )
                yield error
                # The others would fare no better.
                if isinstance(error, Unauthenticated) or not request_id_of(error):
                    return
            else:
                with suppress(OSError):
                    file.unlink()
                yield check


def send_in_passing(server: "Server") -> None:
    """After a command that has reached the server. Its output and its exit code stay as they are."""
    if not any(records_folder().glob("*.json")):
        return
    with suppress(MetagateError):
        own = set(servers_of(server))
        records = (one for one in waiting() if not own.isdisjoint(one.servers))
        for check in send(server, records, PASSING_SECONDS):
            if isinstance(check, OfflineCheck):
                (output.warn if check.differs or check.rejection_let_through else output.note)(told(check))


def told(check: OfflineCheck) -> str:
    if not check.name:
        return f"the offline check {check.id} was reconciled before"
    return (
        f"reconciled the offline check of {check.name} from {output.format_time(check.check_time)}: "
        f"{check.offline_verdict.outcome} then, {check.server_verdict.outcome} now; "
        f"it was {'let through' if check.passed else 'stopped'}"
    )


def _set_aside(file: Path, cause: str) -> None:
    output.warn(f"the record {file} cannot be reconciled, and is kept as *.unusable: {cause}")
    with suppress(OSError):
        file.rename(file.with_suffix(".unusable"))
