"""`check` with no server. The files in offline_files stay as they are: every release must read them."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest

from metagate.cli import check_offline
from metagate.cli.check_records import keep, waiting
from metagate.cli.snapshot_files import Heading, find_asset, write_snapshot
from metagate.model.errors import Unavailable
from metagate.v1.snapshot_pb2 import CheckRecord, ReconcileChecksRequest
from tests.cli.checking import down, proposing, workplace  # noqa: F401

# ruff: noqa: F811
FILES = Path(__file__).parent / "offline_files"
ORDERS = "shop.main.orders"
BREAKING, HARMLESS = "ALTER TABLE {} DROP COLUMN email", "ALTER TABLE {} ADD COLUMN plan TEXT"


@pytest.fixture(autouse=True)
def snapshot(workplace, monkeypatch):
    """It is three days old."""
    now = datetime(2027, 1, 3, 9, tzinfo=UTC).timestamp()
    monkeypatch.setattr(check_offline, "time", SimpleNamespace(time=lambda: now))
    (workplace / "state").mkdir()
    return Path(shutil.copy(FILES / "snapshot-format-1.jsonl", workplace / "state/snapshot.jsonl"))


@pytest.fixture
def check(metagate, down):
    return lambda statement, *more, name=ORDERS: metagate(*proposing(name, statement), *down, *more)


@pytest.mark.parametrize("shape", ["text", "json", "markdown"])
def test_every_form_says_that_a_snapshot_was_used_and_how_old_it_is(check, shape):
    outcome = check(BREAKING, "--format", shape)
    assert outcome.code == 1
    assert all(words in outcome.out for words in ("Metagate is down", "3 days old", "bi.revenue", "group:bi"))


def test_the_default_blocks_and_a_flag_or_the_environment_only_warns(check, monkeypatch):
    assert (check(HARMLESS).code, check(BREAKING).code) == (0, 1)
    warned = check(BREAKING, "--when-down", "warn", "--json")
    assert (warned.code, warned.json["outcome"], warned.json["passed"]) == (0, "rejected", True)
    assert "let through" in warned.err
    monkeypatch.setenv("METAGATE_WHEN_DOWN", "WARN")
    assert (check(BREAKING).code, check(BREAKING, "--when-down", "block").code) == (0, 1)
    assert [one.request.records[0].passed for one in waiting()] == [True, False, True, True, False]


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda text: text, ("--snapshot", "other"), "there is no snapshot"),
        (lambda text: text, ("--max-age", "2d"), "is 3 days old"),
        (lambda text: text, ("--user", "ana"), "another --user"),
        (lambda text: "", (), "damaged"),
        (lambda text: "[1]", (), "damaged"),
        (lambda text: text[: text.index('{"sha256')], (), "damaged"),
        (lambda text: text.replace('"full"', '"none"'), (), "damaged, or was edited"),
        (lambda text: text.replace('Snapshot":1', 'Snapshot":2'), (), "a later release"),
    ],
)
def test_a_snapshot_that_cannot_be_used_blocks_unless_the_team_says_otherwise(
    check, snapshot, spoil, options, cause
):
    snapshot.write_text(spoil(snapshot.read_text()))
    blocked = check(HARMLESS, *options)
    assert (blocked.code, cause in blocked.err) == (4, True)
    assert check(HARMLESS, *options, "--without-snapshot", "warn").code == 0
    assert [one.request.records[0].verdict.outcome for one in waiting()] == ["unjudged"] * 2


def test_a_name_that_the_snapshot_lacks_follows_the_same_choice(check):
    blocked = check(HARMLESS, name="shop.main.other")
    assert (blocked.code, "does not have shop.main.other" in blocked.err) == (4, True)
    assert check(HARMLESS, "--when-down", "warn", name="shop.main.other").code == 0
    assert check(HARMLESS, "--when-down", "warn", "--without-snapshot", "block", name="a.b").code == 4
    assert check(BREAKING, "--without-snapshot", "warn", name="SHOP.main.Orders").code == 1


def test_a_snapshot_survives_a_checkout_on_windows(check, snapshot):
    snapshot.write_bytes(snapshot.read_text().replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n")
    assert check(BREAKING).code == 1


def test_a_wrong_proposal_is_not_let_through_by_an_outage(check):
    assert check("ALTER TABLE other DROP COLUMN email", "--when-down", "warn").code == 2
    assert list(waiting()) == []


def test_a_change_does_not_pass_without_its_record_unless_the_team_only_warns(check, snapshot):
    (snapshot.parent / "checks").write_text("in the way")
    stopped = check(HARMLESS)
    assert (stopped.code, "no record could be written" in stopped.out) == (4, True)
    assert (check(BREAKING).code, check(HARMLESS, "--when-down", "warn").code) == (1, 0)


def test_a_save_that_fails_leaves_the_last_snapshot(snapshot):
    before, (_, asset) = snapshot.read_bytes(), find_asset(snapshot, ORDERS)

    def assets():
        yield asset
        raise Unavailable("it went down")

    with pytest.raises(Unavailable):
        write_snapshot(snapshot, Heading([], None), assets())
    assert (snapshot.read_bytes(), list(snapshot.parent.iterdir())) == (before, [snapshot])


def test_another_file_is_never_saved_over(metagate, workplace, down):
    (workplace / "orders.avsc").write_text("{}")
    assert metagate("snapshot", "--snapshot", "orders.avsc", *down[:2]).code == 2
    assert (workplace / "orders.avsc").read_text() == "{}"


def test_records_that_are_written_at_once_all_last_and_a_damaged_one_is_set_aside(snapshot):
    requests = [ReconcileChecksRequest(records=[CheckRecord(id=f"{number:016}")]) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda request: keep(request, ["a:1"]), requests))
    folder = snapshot.parent / "checks"
    (folder / "cut.json").write_text('{"metagateCheck": 1, "ser')
    shutil.copy(FILES / "record-format-1.json", folder)
    *own, first_format = (one.request for one in waiting())
    assert (own, first_format.records[0].verdict.outcome) == (requests, "rejected")
    assert (folder / "cut.unusable").exists()


def test_a_refused_certificate_is_no_outage():
    class Refusal(grpc.RpcError):
        def details(self):
            return "failed to connect to all addresses; Tls handshake failed: CERTIFICATE_VERIFY_FAILED"

    error = Unavailable("cannot reach it")
    assert check_offline.is_outage(error)
    error.__cause__ = Refusal()
    assert not check_offline.is_outage(error)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "either --schema FILE or --drop"),
        (("--drop", "--max-age", "soon"), "cannot read --max-age"),
        (("--schema", "absent.sql"), "absent.sql: cannot be read"),
    ],
)
def test_bad_usage_names_its_cause(metagate, down, arguments, cause):
    outcome = metagate("check", ORDERS, *arguments, *down)
    assert (outcome.code, cause in outcome.err) == (2, True)
