import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from metagate.adapters import Call, Commit, SourceRefused, Unavailable
from metagate.adapters.testing.broken_servers import ENDLESS_BYTES, FAULTS, broken_server
from metagate.model.errors import Cancelled
from tests.servers.delta import delta_adapter, s3_storage

WRONG_REPLIES = [fault for fault in FAULTS if fault not in ("refuses", "hangs", "drips", "oversized")]


def list_at(port, call):
    return delta_adapter("s3://bucket/credentials", s3_storage(f"http://127.0.0.1:{port}")).list_children(
        (), call
    )


@contextmanager
def answering(status, body):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def test_a_bucket_is_listed_described_and_followed(delta_bucket):
    adapter = delta_bucket.adapter()
    delta_bucket.add_table("shop/t", partition_by=["id"])
    delta_bucket.put("shop/empty/", b"")
    cursor = adapter.read_changes("", Call(60)).cursor
    delta_bucket.add_table("shop/t", mode="append")
    assert dict(adapter.list_children(("shop",), Call(60)).children) == {"t": "table", "empty": "namespace"}
    asset = adapter.get_asset(("shop", "t"), Call(60))
    assert (asset.location, asset.row_count) == (f"{delta_bucket.root}/shop/t", 6)
    (change,) = adapter.read_changes(cursor, Call(60)).changes
    assert (change.path, change.commit) == (("shop", "t"), Commit(1, "write", 3, 0))
    assert round(change.time * 1000) == asset.update_time.ToMilliseconds()


def test_a_table_with_only_a_checkpoint_has_rows_but_no_time(delta_bucket, delta_folder):
    delta_folder.add_table("t").create_checkpoint()
    delta_folder.log_file("t", 0).unlink()
    delta_bucket.copy_log(delta_folder.root / "t", "t")
    for lake in (delta_folder, delta_bucket):
        asset = lake.adapter().get_asset(("t",), Call(60))
        assert (asset.row_count, asset.HasField("update_time")) == (3, False)


@pytest.mark.parametrize(
    ("ending", "cause"), [("/absent", "check root"), ("-absent", "bucket does not exist")]
)
def test_a_missing_prefix_or_bucket_is_unavailable(delta_bucket, ending, cause):
    adapter = delta_adapter(f"s3://{delta_bucket.name}{ending}", delta_bucket.storage)
    with pytest.raises(Unavailable, match=cause):
        adapter.get_asset(("t",), Call(60))


@pytest.mark.parametrize(
    ("status", "code", "kind", "cause"),
    [
        (403, "InvalidAccessKeyId", Unavailable, "rejected the credentials"),
        (403, "AccessDenied", SourceRefused, "denied permission"),
        (301, "PermanentRedirect", Unavailable, "another region"),
        (500, "InternalError", Unavailable, "reply is an error"),
    ],
)
def test_the_storages_errors_are_explained(status, code, kind, cause):
    body = f"<Error><Code>{code}</Code></Error>"
    with answering(status, body) as port, pytest.raises(Unavailable, match=cause) as raised:
        list_at(port, Call(60))
    assert raised.type is kind


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("refuses", "cannot connect"), *((fault, "check") for fault in WRONG_REPLIES)],
)
def test_a_broken_endpoint_is_not_blamed_on_a_table(fault, cause):
    with broken_server(fault) as server, pytest.raises(Unavailable, match=cause) as raised:
        list_at(server.port, Call(60))
    assert raised.type is Unavailable


def test_a_bucket_that_hangs_holds_up_nothing_else(delta_folder):
    call = Call(60)
    with broken_server("hangs") as server, ThreadPoolExecutor() as pool:
        waiting = pool.submit(list_at, server.port, call)
        assert server.asked.wait(60)
        (delta_folder.root / "shop").mkdir()
        assert delta_folder.adapter().list_children((), Call(60)).children
        call.cancel()
        assert isinstance(waiting.exception(), Cancelled)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a worker's memory")
def test_an_endless_reply_costs_one_worker_and_nothing_more(delta_folder):
    with broken_server("oversized") as server:
        with pytest.raises(Unavailable, match="more than its 256 MiB"):
            list_at(server.port, Call(60))
        assert server.most_sent < ENDLESS_BYTES // 2
    (delta_folder.root / "shop").mkdir()
    assert delta_folder.adapter().list_children((), Call(60)).children


@pytest.mark.real
def test_a_page_token_that_repeats_is_not_followed_past_the_deadline():
    body = "<ListBucketResult><NextContinuationToken>a</NextContinuationToken></ListBucketResult>"
    with answering(200, body) as port, pytest.raises(Unavailable):
        list_at(port, Call(2))
