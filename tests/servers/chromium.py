"""Headless Chromium, whose pages fail their test on any error in its console."""

import shutil

import pytest

from tests.servers.processes import missing

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    """Not for a whole session: Playwright keeps an event loop running, which asynchronous tests refuse."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def page(browser):
    """Chromium logs each refused call as an error. A test lists the statuses it means in `page.refusals`."""
    page, errors = browser.new_page(viewport={"width": 1360, "height": 860}), []
    page.refusals = set()
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("dialog", lambda dialog: errors.append(f"a dialog opened: {dialog.message}") or dialog.dismiss())
    yield page
    page.close()
    meant = [f"responded with a status of {status} " for status in page.refusals]
    assert [error for error in errors if not any(text in error for text in meant)] == []
