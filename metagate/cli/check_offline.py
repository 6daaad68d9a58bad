"""`check` while the server is down."""

import re
import secrets
import time
from pathlib import Path
from typing import NamedTuple

import grpc

from metagate.catalog.offline.verdicts import shortened, verdict_from
from metagate.cli import check_records, output
from metagate.cli.check_reports import Report
from metagate.cli.exits import Exit
from metagate.cli.snapshot_files import Heading, Unusable, find_asset
from metagate.compatibility.proposals import require_sound, unjudged
from metagate.compatibility.verdicts import COMPATIBLE, OVERRIDDEN, UNJUDGED, sentence
from metagate.model.errors import DeadlineExceeded, InvalidArgument, MetagateError, Unavailable
from metagate.model.names import format_name, parse_name
from metagate.v1.gate_pb2 import CheckChangeRequest
from metagate.v1.model_pb2 import Principal
from metagate.v1.snapshot_pb2 import CheckRecord, ReconcileChecksRequest, SnapshotAsset
from metagate.v1.verdict_pb2 import ChangeVerdict

# gRPC calls a certificate that either side refuses `unavailable` too.
_DISTRUST = re.compile(r"certificate|hostname verification|peer name|unknown_ca", re.IGNORECASE)
_BASELINE_BYTES = 4 * 1024**2
_CLOCK_SKEW = 3_600


class Choices(NamedTuple):
    snapshot: Path
    max_age: float
    warns: bool
    """Of what the snapshot does not find compatible, and does not block it."""
    warns_without_snapshot: bool


def is_outage(error: MetagateError) -> bool:
    cause = error.__cause__
    distrusted = isinstance(cause, grpc.RpcError) and _DISTRUST.search(cause.details() or "")
    return isinstance(error, Unavailable | DeadlineExceeded) and not distrusted


def check_offline(
    proposal: CheckChangeRequest, asker: Heading, outage: MetagateError, choices: Choices
) -> Report:
    """Judge by the snapshot, and leave a record. Raises for what the server would have refused unread."""
    if not proposal.drop:
        require_sound(proposal.schema)
    record = CheckRecord(id=secrets.token_hex(16), proposal=proposal)
    record.check_time.GetCurrentTime()
    report = Report(proposal.name, offline={"cause": str(outage)})
    assert report.offline is not None
    cause = sentence(f"The call failed with: {'; '.join(str(outage).splitlines())}")
    words, servers = list[str](), asker.servers
    try:
        saver, asset, age = _usable(proposal.name, asker.principal, choices)
    except Unusable as error:
        report.error = Unusable(f"{error}; save one with `metagate snapshot` while Metagate is up")
        report.waived = choices.warns_without_snapshot
        words.append("Metagate is down, and no snapshot can stand in for it.")
        problem = unjudged(f"No snapshot could be used: {error}.", "Save one with `metagate snapshot`.")
        record.verdict.CopyFrom(ChangeVerdict(outcome=UNJUDGED, dropped=proposal.drop, violations=[problem]))
    else:
        saved = asset.read_time
        when = f"{_span(age)} old, from {output.format_time(saved)}"
        words.append(f"Metagate is down, so a snapshot was used that is {when}.")
        if set(saver.servers).isdisjoint(servers):
            words.append(f"It was saved from another address, {', '.join(saver.servers)}.")
        servers = [*servers, *saver.servers]
        report.offline |= {"snapshotTime": saved.ToJsonString(), "snapshotAgeSeconds": int(age)}
        try:
            report.verdict = _judge(asset, proposal)
        except InvalidArgument as error:
            report.error, report.notice = error, " ".join([*words, cause])
            return report
        report.waived = choices.warns and report.code is not Exit.OK
        record.verdict.CopyFrom(shortened(report.verdict))
        record.snapshot_time.CopyFrom(saved)
        if asset.baseline.ByteSize() <= _BASELINE_BYTES:
            record.baseline.CopyFrom(asset.baseline)
    record.passed = report.code is Exit.OK
    try:
        check_records.keep(ReconcileChecksRequest(records=[record], principal=asker.principal), servers)
    except OSError as error:
        failure = f"no record could be written to {check_records.records_folder()}: {error.strerror}"
        words.append(f"Nothing will be reconciled, since {failure}.")
        # A change that ships with no record is one that nobody will look at again.
        if record.passed and not choices.warns:
            report.error, report.waived = Unavailable(f"{failure}; set METAGATE_STATE_DIR"), False
            words.append("That stops the change.")
    else:
        report.offline["record"] = record.id
        words.append("The check is recorded, and will be reconciled when Metagate is back.")
    if report.waived:
        words.append("The change is let through, since the choice is to warn and not to block.")
    report.notice = " ".join([*words, cause])
    return report


def _usable(name: str, principal: Principal | None, choices: Choices) -> tuple[Heading, SnapshotAsset, float]:
    path = choices.snapshot
    saver, asset = find_asset(path, format_name(parse_name(name)))
    if _who(saver.principal) != _who(principal):
        raise Unusable(f"the snapshot {path} was saved with another --user or --group")
    age = time.time() - asset.read_time.ToMicroseconds() / 1e6
    if age > choices.max_age:
        raise Unusable(f"the snapshot {path} is {_span(age)} old, and --max-age is {_span(choices.max_age)}")
    if age < -_CLOCK_SKEW:
        raise Unusable(f"the snapshot {path} is dated {_span(-age)} ahead of this machine's clock")
    return saver, asset, max(age, 0)


def _who(principal: Principal | None) -> object:
    return None if principal is None else (principal.user, set(principal.groups))


def _judge(asset: SnapshotAsset, proposal: CheckChangeRequest) -> ChangeVerdict:
    verdict = verdict_from(asset, proposal)
    if proposal.override_reason and verdict.outcome != COMPATIBLE:
        if asset.may_override_drop if verdict.dropped else asset.may_override_change:
            verdict.outcome = OVERRIDDEN
            verdict.warnings.append(
                f"Overridden, to be audited later, for the reason: {proposal.override_reason}"
            )
        else:
            action = "drop" if verdict.dropped else "alter"
            verdict.warnings.append(f"The override does not count: it needs {action}, or to be the owner.")
    return verdict


def _span(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return output.counted(int(seconds // length), unit)
    return output.counted(int(seconds), "second")
