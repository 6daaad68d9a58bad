"""Exact schemas: which storage is asked, and with whose keys."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from metagate.adapters import Call
from tests.servers.delta import s3_storage
from tests.servers.glue_fake import REGION

ROLE = "arn:aws:iam::444455556666:role/metagate"
STALE = [{"Name": "stale", "Type": "int"}]
FORMATS = {
    "iceberg": {"table_type": "ICEBERG", "metadata_location": "s3://bucket/t/metadata/1.metadata.json"},
    "delta": {"spark.sql.sources.provider": "delta"},
}


def stored(parameters, location="s3://bucket/t"):
    return {"Parameters": parameters, "StorageDescriptor": {"Location": location, "Columns": STALE}}


class ForbiddenBucket(BaseHTTPRequestHandler):
    def do_GET(self):
        signer = re.search(r"Credential=(\w+)/\d+/([\w-]+)/", self.headers["Authorization"])
        self.server.signers.add((*signer.groups(), self.headers["X-Amz-Security-Token"]))
        self.send_response(403)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket():
    with ThreadingHTTPServer(("127.0.0.1", 0), ForbiddenBucket) as server:
        server.signers, server.url = set(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("table_format", FORMATS)
@pytest.mark.parametrize(
    ("storage", "signer"),
    [
        ({}, ("role1", REGION, "token")),
        ({"AWS_REGION": "us-east-2"}, ("role1", "us-east-2", "token")),
        ({"s3.access-key-id": "own", "s3.secret-access-key": "secret"}, ("own", REGION, None)),
        ({"aws_access_key_id": "own", "aws_secret_access_key": "secret"}, ("own", REGION, None)),
    ],
)
def test_storage_is_read_as_the_mount_unless_told_otherwise(
    fake_glue, glue_adapter, bucket, table_format, storage, signer
):
    fake_glue.add_table("db", "t", **stored(FORMATS[table_format]))
    adapter = glue_adapter(fake_glue.url, role_arn=ROLE, storage=storage | {"aws_endpoint_url": bucket.url})
    asset = adapter.get_asset(("db", "t"), Call(60))
    assert bucket.signers == {signer}
    assert [column.name for column in asset.columns] == ["stale"]
    assert "the exact schema could not be read" in asset.warnings[-1]


def test_an_option_keeps_the_mount_out_of_storage(fake_glue, glue_adapter, bucket):
    fake_glue.add_table("db", "t", **stored(FORMATS["iceberg"]))
    adapter = glue_adapter(fake_glue.url, exact_schemas=False, storage=s3_storage(bucket.url))
    assert not adapter.get_asset(("db", "t"), Call(60)).warnings
    assert not bucket.signers


def test_a_column_known_only_to_storage_gets_its_tags(fake_glue, glue_adapter, delta_folder):
    delta_folder.add_table("t")
    fake_glue.add_table("db", "t", **stored(FORMATS["delta"], str(delta_folder.root / "t")))
    fake_glue.add_tags("db", "t", "email", pii="email")
    adapter = glue_adapter(fake_glue.url)
    asset = adapter.get_asset(("db", "t"), Call(60))
    assert {column.name: column.tags for column in asset.columns} == {"id": [], "email": ["pii.email"]}
    assert list(adapter.scan((), Call(60))) == [(("db", "t"), asset)]
