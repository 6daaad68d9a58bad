import gzip
import ssl
import tracemalloc
from contextlib import ExitStack, closing

import pytest
from pydantic import ValidationError

from metagate.adapters import Call, NotFound, Unavailable
from metagate.adapters.testing.broken_servers import broken_server
from metagate.adapters.web import Reply, WebClient, WebConfig, segment
from tests.servers.certificates import write_certificates
from tests.servers.web import Response, WebFake

GZIP = {"Content-Encoding": "gzip"}


class Fixed(WebFake):
    reply = Response([1])

    def answer(self, request):
        return self.reply


@pytest.fixture
def server():
    with Fixed() as server:
        yield server


@pytest.fixture
def connect():
    with ExitStack() as clients:
        yield lambda url, **options: clients.enter_context(
            closing(WebClient(WebConfig(url=url, **options), "Shop"))
        )


def get(client, timeout=20, **options):
    return client.request("GET", "/a", Call(timeout), **options)


def test_a_request_keeps_the_urls_path_and_quotes_its_values(server, connect):
    values = {"a": "b c&d=+é"}
    connect(f"{server.url}/base/").request(
        "POST", f"/{segment('x/y%41')}", Call(20), query=values, form=values
    )
    (request,) = server.requests
    assert (request.path, request.query, request.form) == ("/base/x%2Fy%2541", values, values)


@pytest.mark.parametrize("name", ["", ".", ".."])
def test_a_name_that_would_lead_to_another_path_is_not_found(name):
    with pytest.raises(NotFound):
        segment(name)


def test_a_connection_is_kept_and_a_finished_call_cannot_cut_it(server, connect):
    client, first = connect(server.url), Call(20)
    client.request("GET", "/", first)
    first.cancel()
    assert get(client).json(list[int]) == [1]
    assert len({request.client_port for request in server.requests}) == 1


def test_a_connection_that_closes_as_it_is_used_is_replaced(connect):
    class HangsUpOnce(WebFake):
        def answer(self, request):
            if len(self.requests) == 2:
                raise ConnectionResetError
            return []

    with HangsUpOnce() as server:
        client = connect(server.url)
        assert [get(client).status for _ in range(2)] == [200, 200]


@pytest.mark.parametrize(
    ("status", "advice"),
    [(302, "final address"), (401, "credentials"), (403, "permission"), (404, "url"), (503, "its log")],
)
def test_a_refusal_says_what_to_check_and_no_redirect_is_followed(server, connect, status, advice):
    server.reply = Response(b"hunter2", status, {"Location": "/b", "Retry-After": "1"})
    message = str(get(connect(server.url)).refusal())
    assert advice in message
    assert server.url in message
    assert "hunter2" not in message
    assert len(server.requests) == 1


@pytest.mark.parametrize("body", [b"", b"[1,", b"{}", b'["\xff"]', b"[" * 100_000], ids=lambda body: body[:5])
def test_a_body_that_cannot_be_read_is_unavailable(body):
    with pytest.raises(Unavailable, match="Shop sent"):
        Reply("Shop", 200, {}, body).json(list)


def test_a_compressed_reply_is_read_and_a_corrupt_one_is_unavailable(server, connect):
    server.reply = Response(gzip.compress(b"[%b1]" % (b" " * 2**20)), headers=GZIP)
    assert get(connect(server.url)).json(list[int]) == [1]
    server.reply = Response(b"not gzip", headers=GZIP)
    with pytest.raises(Unavailable, match="decompressed"):
        get(connect(server.url))


def test_a_small_reply_that_inflates_without_end_takes_bounded_memory(server, connect):
    server.reply = Response(gzip.compress(b" " * 2**24) * 64, headers=GZIP)
    tracemalloc.start()
    try:
        with pytest.raises(Unavailable, match="more than 64 MiB"):
            get(connect(server.url))
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("fault", "timeout", "cause"),
    [
        ("refuses", 20, "connection refused"),
        ("hangs", 0.2, "no answer within 0.2s"),
        ("drips", 0.2, "no answer within 0.2s"),
        ("hangs up", 20, "closed the connection"),
        ("garbage", 20, "does not speak HTTP"),
        ("truncated", 20, "cut short"),
    ],
)
def test_a_fault_names_the_address_and_the_cause_but_not_the_query(connect, fault, timeout, cause):
    with broken_server(fault) as server, pytest.raises(Unavailable, match=cause) as raised:
        get(connect(f"http://127.0.0.1:{server.port}"), timeout, query={"key": "hunter2"})
    assert f"127.0.0.1:{server.port}" in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_credential_that_cannot_be_sent_is_not_repeated(server, connect):
    with pytest.raises(Unavailable, match="line break") as raised:
        get(connect(server.url), headers={"Authorization": "hunter2\nx"})
    assert "hunter2" not in str(raised.value)


def test_tls_checks_the_server_and_shows_the_clients_certificate(tmp_path, server, connect):
    write_certificates(tmp_path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "ca.pem")
    context.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    context.verify_mode = ssl.CERT_REQUIRED
    files = {"ca_file": "ca.pem", "cert_file": "client.pem", "key_file": "client.key"}
    files = {option: tmp_path / name for option, name in files.items()}
    with Fixed(tls=context) as secure:
        assert get(connect(secure.url, **files)).status == 200
        for url, options, cause in [
            (secure.url, {}, "not trusted"),
            (secure.url, {**files, "ca_file": tmp_path / "absent"}, "cannot be read"),
            (secure.url, {**files, "key_file": tmp_path / "absent"}, "cannot be read"),
            (secure.url, {**files, "key_file": tmp_path / "server.key"}, "failed at TLS"),
            (secure.url, {"ca_file": files["ca_file"]}, "cert_file"),
        ]:
            with pytest.raises(Unavailable, match=cause):
                get(connect(url, **options))


@pytest.mark.parametrize(
    "options",
    [
        {"url": "shop.example:80"},
        {"url": "ftp://shop.example"},
        {"url": "http://"},
        {"url": "http://shop.example:port"},
        {"url": "http://a.example,http://b.example"},
        {"url": "http://user:hunter2@shop.example"},
        {"url": "http://shop.example?token=hunter2"},
        {"url": "http://shop.example", "ca_file": "ca.pem"},
        {"url": "https://shop.example", "key_file": "key.pem"},
    ],
)
def test_wrong_options_are_refused_without_repeating_them(options):
    with pytest.raises(ValidationError) as raised:
        WebConfig(**options)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("item", [b"{},", b'"a","b","c","d",'])
def test_a_reply_of_too_many_small_items_is_refused_before_it_is_decoded(item):
    with pytest.raises(Unavailable, match="more items in one reply"):
        Reply("Shop", 200, {}, b"[" + item * 600_000 + b"0]").json(list)
