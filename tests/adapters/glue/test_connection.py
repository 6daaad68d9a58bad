"""Options, credentials, faults and cancellation, against the fake."""

import gzip
import socket
import ssl
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from pydantic import ValidationError

from metagate.adapters import Call, SourceRefused, Unavailable
from metagate.adapters.glue import GlueConfig
from metagate.model.errors import Cancelled
from tests.servers.certificates import Authority
from tests.servers.glue_fake import DROP, HANG, HANG_IN_BODY, FakeGlue, Fault, Gzipped
from tests.servers.processes import free_port

ROLE = "arn:aws:iam::444455556666:role/metagate"
THROTTLED = Fault("ThrottlingException")


def databases(adapter, call=None):
    return [child.name for child in adapter.list_children((), call or Call(30)).children]


def signers(fake):
    return [request.access_key for request in fake.sent("GetDatabases")]


def cancel_when(ready, adapter):
    call = Call(60)
    with ThreadPoolExecutor() as threads:
        listing = threads.submit(databases, adapter, call)
        assert ready()
        call.cancel()
        assert isinstance(listing.exception(20), Cancelled)


@pytest.fixture
def write_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))

    def write(key, more=""):
        text = f"[profile lake]\naws_access_key_id={key}\naws_secret_access_key=secret\n{more}"
        (tmp_path / "config").write_text(text)

    return write


@pytest.fixture
def tls_glue(tmp_path):
    issued = Authority(tmp_path).issue("glue")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(issued.pem, issued.key)
    fake = FakeGlue(context)
    yield fake
    fake.stop()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"region": "Ireland"}, "like eu-west-1"),
        ({"catalog_id": 11122223333}, "12 digits"),
        ({"endpoint_url": "127.0.0.1:5000"}, "https://host:port"),
        ({"endpoint_url": "http://me:hunter2@127.0.0.1"}, "without a user or password"),
        ({"role_arn": "metagate"}, "arn:aws:iam"),
        ({"external_id": "hunter2"}, "add role_arn"),
    ],
)
def test_a_wrong_option_says_what_to_write(options, words):
    with pytest.raises(ValidationError, match=words) as raised:
        GlueConfig.model_validate(options)
    assert "hunter2" not in str(raised.value)


def test_options_may_be_written_as_people_write_them():
    config = GlueConfig.model_validate(
        {"region": "US-GOV-WEST-1", "catalog_id": 111122223333, "role_arn": ROLE, "external_id": 12345}
    )
    assert (config.region, config.catalog_id) == ("us-gov-west-1", "111122223333")
    assert config.external_id.get_secret_value() == "12345"


def test_a_missing_profile_fails_calls_not_the_start_and_is_found_later(
    fake_glue, glue_adapter, write_profile
):
    adapter = glue_adapter(fake_glue.url, profile="lake", region=None)
    with pytest.raises(Unavailable, match="profile was not found"):
        databases(adapter)
    write_profile("lake")
    with pytest.raises(Unavailable, match="add region"):
        databases(adapter)
    write_profile("lake", "region=ap-south-1")
    databases(adapter)
    assert [(request.access_key, request.region) for request in fake_glue.requests] == [
        ("lake", "ap-south-1")
    ]


def test_credentials_that_arrive_after_the_start_are_used(fake_glue, glue_adapter, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    adapter = glue_adapter(fake_glue.url)
    with pytest.raises(Unavailable, match="no AWS credentials"):
        databases(adapter)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "late")
    databases(adapter)
    assert signers(fake_glue) == ["late"]


def test_a_role_is_assumed_once_with_its_external_id(fake_glue, glue_adapter):
    adapter = glue_adapter(fake_glue.url, role_arn=ROLE, external_id="word")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(databases, [adapter] * 4))
    (request,) = fake_glue.sent("AssumeRole")
    assert (request.access_key, request.arguments["RoleArn"]) == ("testing", ROLE)
    assert request.arguments["ExternalId"] == "word"
    assert signers(fake_glue) == ["role1"] * 4


def test_a_role_named_by_a_profile_is_assumed_at_the_same_endpoint(
    fake_glue, glue_adapter, write_profile, monkeypatch
):
    # Were endpoint_url not applied to STS, the request would go to this closed port.
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    write_profile("lake", f"[profile reader]\nsource_profile=lake\nrole_arn={ROLE}")
    databases(glue_adapter(fake_glue.url, profile="reader"))
    assert [request.access_key for request in fake_glue.requests] == ["lake", "role1"]


def test_a_role_is_assumed_again_before_it_expires(fake_glue, glue_adapter):
    fake_glue.role_lifetime = timedelta(minutes=1)
    adapter = glue_adapter(fake_glue.url, role_arn=ROLE)
    databases(adapter)
    databases(adapter)
    assert len(set(signers(fake_glue))) == 2


def test_a_role_is_assumed_again_when_glue_says_it_expired(fake_glue, glue_adapter):
    fake_glue.expired_keys.add("role1")
    databases(glue_adapter(fake_glue.url, role_arn=ROLE))
    assert signers(fake_glue) == ["role1", "role2"]


def test_expired_keys_are_read_again_from_their_file(fake_glue, glue_adapter, write_profile):
    write_profile("old")
    fake_glue.expired_keys.add("old")
    adapter = glue_adapter(fake_glue.url, profile="lake")
    with pytest.raises(Unavailable, match="rejected the AWS credentials"):
        databases(adapter)
    write_profile("new")
    databases(adapter)
    assert signers(fake_glue) == ["old", "old", "old", "new"]


def test_a_role_that_cannot_be_assumed_fails_the_mount_and_is_not_gone_round(fake_glue, glue_adapter):
    fake_glue.script["AssumeRole"].append(Fault("AccessDenied", 403))
    adapter = glue_adapter(fake_glue.url, role_arn=ROLE)
    with pytest.raises(Unavailable, match="trust policy") as raised:
        databases(adapter)
    assert not isinstance(raised.value, SourceRefused)
    databases(adapter)
    assert signers(fake_glue) == ["role2"]


def test_only_the_page_that_failed_is_asked_for_again(fake_glue, glue_adapter):
    for index in range(150):
        fake_glue.add_database(f"d{index}")
    fake_glue.script["GetDatabases"] += [
        DROP,
        Fault("Busy", 503),
        None,
        THROTTLED,
        Fault("Slow", 429),
        THROTTLED,
    ]
    assert len(databases(glue_adapter(fake_glue.url))) == 150
    assert [request.arguments.get("NextToken") for request in fake_glue.requests] == [None] * 3 + ["100"] * 4


def test_throttling_that_lasts_ends_with_the_call(fake_glue, glue_adapter):
    adapter = glue_adapter(fake_glue.url)
    databases(adapter)
    fake_glue.script["GetDatabases"] += [THROTTLED] * 1000
    with pytest.raises(Unavailable, match=r"throttled|no answer within"):
        databases(adapter, Call(0.3))
    assert len(fake_glue.requests) < 10


def test_errors_are_sorted_by_whose_fault_they_are_and_quote_nothing(fake_glue, glue_adapter):
    adapter = glue_adapter(fake_glue.url)
    for steps, kind, words in [
        ([Fault("AccessDeniedException")], SourceRefused, "glue:GetDatabases"),
        ([Fault("GlueEncryptionException")], SourceRefused, "GlueEncryption"),
        ([Fault("EntityNotFoundException")], Unavailable, "check catalog_id"),
        ([Fault("InvalidSignatureException")] * 2, Unavailable, "InvalidSignature"),
        ([Fault("InternalServiceException", 500)] * 3, Unavailable, "InternalService"),
        (["<html>Sign in to this network</html>"], Unavailable, "no DatabaseList"),
    ]:
        fake_glue.script["GetDatabases"] += steps
        with pytest.raises(Unavailable, match=words) as raised:
            databases(adapter)
        assert isinstance(raised.value, SourceRefused) == (kind is SourceRefused)
        assert "quoted-secret" not in str(raised.value)


def test_an_endpoint_that_is_down_is_unavailable(glue_adapter):
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(Unavailable, match=f"cannot reach AWS at {address}: Connection refused$"):
        databases(glue_adapter(f"http://{address}"))


def test_a_dropped_connection_is_named_with_its_address(fake_glue, glue_adapter):
    fake_glue.script["GetDatabases"] += [DROP] * 3
    with pytest.raises(Unavailable, match=f"at 127.0.0.1:{fake_glue.server_port}: the connection was closed"):
        databases(glue_adapter(fake_glue.url))


@pytest.mark.parametrize(
    ("operation", "step"), [("GetDatabases", HANG), ("GetDatabases", HANG_IN_BODY), ("AssumeRole", HANG)]
)
def test_cancelling_ends_a_hung_request_and_the_next_call_works(fake_glue, glue_adapter, operation, step):
    fake_glue.script[operation].append(step)
    adapter = glue_adapter(fake_glue.url, role_arn=ROLE)
    cancel_when(lambda: fake_glue.hanging.wait(20), adapter)
    assert fake_glue.abandoned.wait(20)
    assert databases(adapter) == []


def test_cancelling_ends_a_hung_request_on_a_kept_tls_connection(
    tls_glue, glue_adapter, tmp_path, monkeypatch
):
    with pytest.raises(Unavailable, match="TLS"):
        databases(glue_adapter(tls_glue.url))
    monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    adapter = glue_adapter(tls_glue.url)
    tls_glue.script["GetDatabases"] += [None, HANG]
    databases(adapter)
    cancel_when(lambda: tls_glue.hanging.wait(20), adapter)
    assert tls_glue.abandoned.wait(20)


def test_cancelling_ends_a_hung_tls_handshake(glue_adapter):
    accepted = []
    with socket.create_server(("127.0.0.1", 0)) as silent:

        def greeted():
            accepted.append(silent.accept()[0])
            return accepted[0].recv(1)

        cancel_when(greeted, glue_adapter(f"https://127.0.0.1:{silent.getsockname()[1]}"))
        accepted[0].close()


def test_the_deadline_ends_a_hung_request_without_being_cancelled(fake_glue, glue_adapter):
    adapter = glue_adapter(fake_glue.url)
    fake_glue.script["GetDatabases"] += [None, HANG]
    databases(adapter)
    with pytest.raises(Unavailable, match=r"no answer within|ReadTimeout"):
        databases(adapter, Call(0.3))


def test_a_reply_past_the_limit_is_not_asked_for_again(fake_glue, glue_adapter):
    adapter = glue_adapter(fake_glue.url)
    fake_glue.script["GetDatabases"].append('{"DatabaseList": []}'.ljust(64 * 2**20 + 1))
    with pytest.raises(Unavailable, match="more than 64 MiB"):
        databases(adapter)
    assert len(fake_glue.requests) == 1
    assert databases(adapter) == []


def test_a_compressed_reply_is_never_inflated(fake_glue, glue_adapter):
    adapter = glue_adapter(fake_glue.url)
    databases(adapter)
    fake_glue.script["GetDatabases"].append(Gzipped(gzip.compress(b" " * 2**20) * 200))
    tracemalloc.start()
    try:
        with pytest.raises(Unavailable, match="not in AWS's form"):
            databases(adapter)
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()
