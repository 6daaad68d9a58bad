"""The console under mutual TLS."""

import pytest
from playwright.sync_api import expect

from tests.servers.certificates import Authority

pytestmark = pytest.mark.real


def test_a_certificate_is_needed_for_the_files_and_is_enough_to_sign_in(browser, serve, tmp_path):
    authority = Authority(tmp_path)
    authority.issue("server")
    ann = authority.issue("ann")
    tls = {"certificate": "server.pem", "key": "server.key", "client_ca": "ca.pem"}
    settings = {
        "server": {"grpc": 0, "http": 0, "tls": tls},
        "auth": {"certificates": [{"subject": "CN=ann", "name": "ann"}]},
    }
    url = serve(folder=tmp_path, settings=settings).url.replace("http:", "https:")
    assert browser.new_context(ignore_https_errors=True).request.get(url).status == 401

    certificate = {"origin": url, "certPath": ann.pem, "keyPath": ann.key}
    page = browser.new_page(ignore_https_errors=True, client_certificates=[certificate])
    page.goto(url)
    expect(page.locator("main")).to_contain_text("Nothing to show yet")
    expect(page.get_by_role("button", name="Sign out")).to_be_hidden()
