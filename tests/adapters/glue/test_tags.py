"""Lake Formation tags, against the fake."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from metagate.adapters import Call
from metagate.model.errors import Cancelled
from tests.servers.glue_fake import HANG, Fault

OTHER = "444455556666"
TAGS = "GetResourceLFTags"
STORAGE = {"Columns": [{"Name": "id", "Type": "int"}, {"Name": "Email", "Type": "string"}]}


@pytest.fixture
def adapter(fake_glue, glue_adapter):
    for name in "ab":
        fake_glue.add_table("db", name, StorageDescriptor=STORAGE)
        fake_glue.add_tags("db", name, level="high")
    return glue_adapter(fake_glue.url)


def get(adapter, *path, seconds=30):
    return adapter.get_asset(path, Call(seconds))


def test_databases_tables_and_columns_have_their_tags(fake_glue, adapter):
    fake_glue.add_tags("db", Level="low", team="Sales")
    fake_glue.add_tags("db", "a", "email", PII="Email")
    assert get(adapter, "db").tags == ["level.low", "team.sales"]
    table = get(adapter, "db", "a")
    assert (table.tags, table.tags_unread) == (["level.high", "team.sales"], False)
    assert [column.tags for column in table.columns] == [[], ["pii.email"]]


def test_any_key_and_value_make_a_tag_that_policy_can_name(fake_glue, adapter):
    fake_glue.add_tags("db", **{"Data Class": " Top  Secret", "any": "*", "empty": "", "a..b": "v1.2."})
    assert get(adapter, "db").tags == ["a.b.v1.2", "any", "data_class.top_secret", "empty"]


def test_a_link_has_the_tags_of_its_target(fake_glue, adapter):
    far = {"account": OTHER, "region": "us-east-2"}
    target = {"CatalogId": OTHER, "Region": "us-east-2", "DatabaseName": "db", "Name": "a"}
    fake_glue.add_table("db", "link", TargetTable=target)
    fake_glue.add_table("db", "a", **far)
    fake_glue.add_tags("db", "a", **far, level="theirs")
    assert get(adapter, "db", "link").tags == ["level.theirs"]
    assert fake_glue.sent(TAGS)[0].arguments["Resource"]["Table"]["CatalogId"] == OTHER


@pytest.mark.parametrize(
    "fault",
    [Fault("AccessDeniedException", 403), Fault("UnknownOperationException"), Fault("InternalFailure", 501)],
)
def test_a_denial_or_an_endpoint_without_tags_is_silent_and_remembered(fake_glue, adapter, fault):
    fake_glue.script[TAGS].append(fault)
    for name in "ab":
        table = get(adapter, "db", name)
        assert (len(table.columns), table.tags, table.warnings, table.tags_unread) == (2, [], [], True)
    assert len(fake_glue.sent(TAGS)) == 1


@pytest.mark.parametrize(
    ("answered_before", "message"), [(True, ""), (False, "Insufficient Lake Formation permission(s) on a")]
)
def test_one_forbidden_table_leaves_the_others_their_tags(fake_glue, adapter, answered_before, message):
    if answered_before:
        get(adapter, "db")
    fake_glue.script[TAGS].append(Fault("AccessDeniedException", 403, message))
    assert [get(adapter, "db", name).tags for name in "aba"] == [[], ["level.high"], []]


@pytest.mark.parametrize(
    "steps",
    [
        [Fault("InternalServiceException", 500)] * 3,
        [Fault("InvalidInputException")],
        [Fault("EntityNotFoundException")],
        [{"LFTagsOnTable": [{}]}],
        [{"LFTagsOnTable": 5}],
        ["<html>Sign in to this network</html>"],
    ],
)
def test_any_other_failure_leaves_a_warning(fake_glue, adapter, steps):
    fake_glue.script[TAGS] += steps
    table = get(adapter, "db", "a")
    assert (len(table.columns), table.tags_unread) == (2, True)
    assert "Lake Formation tags were not read" in table.warnings[0]
    assert "quoted-secret" not in table.warnings[0]


def test_a_server_error_about_one_table_leaves_the_others_their_tags(fake_glue, adapter):
    fake_glue.script[TAGS] += [Fault("InternalServiceException", 500)] * 3
    assert [get(adapter, "db", name).tags for name in "ab"] == [[], ["level.high"]]


def test_a_hung_lake_formation_is_waited_for_once_and_leaves_warnings(fake_glue, adapter):
    get(adapter, "db")
    fake_glue.script[TAGS].append(HANG)
    assert all(get(adapter, "db", name, seconds=2).warnings for name in "ab")
    assert len(fake_glue.sent(TAGS)) == 2


def test_a_cancelled_call_is_not_taken_for_an_outage(fake_glue, adapter):
    fake_glue.script[TAGS].append(HANG)
    call = Call(60)
    with ThreadPoolExecutor() as threads:
        reading = threads.submit(adapter.get_asset, ("db", "a"), call)
        assert fake_glue.hanging.wait(20)
        call.cancel()
        assert isinstance(reading.exception(20), Cancelled)
    assert get(adapter, "db", "a").tags == ["level.high"]


@pytest.mark.parametrize("wanted", [True, False])
def test_the_tags_of_a_broken_link_or_table_are_unread_if_they_were_wanted(fake_glue, glue_adapter, wanted):
    fake_glue.add_table("db", "dangling", TargetTable={"DatabaseName": "db", "Name": "gone"})
    fake_glue.add_table("db", "misshapen", TargetTable={"Region": 5})
    scanned = glue_adapter(fake_glue.url, lake_formation_tags=wanted).scan(("db",), Call(30))
    assert [asset.tags_unread for _, asset in scanned] == [wanted, wanted]


def test_an_option_turns_tags_off(fake_glue, adapter, glue_adapter):
    table = get(glue_adapter(fake_glue.url, lake_formation_tags=False), "db", "a")
    assert (table.tags, table.tags_unread) == ([], False)
    assert not fake_glue.sent(TAGS)


def test_tags_are_read_with_the_mounts_role(fake_glue, adapter, glue_adapter):
    get(glue_adapter(fake_glue.url, role_arn=f"arn:aws:iam::{OTHER}:role/metagate"), "db")
    assert [request.access_key for request in fake_glue.sent(TAGS)] == ["role1"]
