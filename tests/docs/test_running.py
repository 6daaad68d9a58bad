"""Each page's shell and Python examples, in their order, against one demo."""

import json
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from metagate.client import Client, make_principal
from tests.cli.conftest import metagate  # noqa: F401
from tests.docs.exemptions import exemption
from tests.docs.pages import ROOT, SHELLS, blocks
from tests.docs.terminal import Terminal
from tests.servers.lineage_events import event
from tests.servers.processes import Process, eventually, missing

pytestmark = pytest.mark.real

RUNNABLE = [block for block in blocks(*SHELLS, "python") if not exemption(block)]
# The pages share the demo. Those that change what others show come last, and a restore last of all.
LATE = ["docs/classification.md", "docs/registration.md", "docs/guards.md", "docs/store.md"]
PAGES = [*dict.fromkeys(block.page for block in RUNNABLE if block.page not in LATE), *LATE]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    if not (shutil.which("curl") and shutil.which("jq")):
        missing("curl or jq")
    folder = tmp_path_factory.mktemp("manual") / ".demo"
    command = [sys.executable, "-m", "examples.demo", "--folder", folder, "--free-ports", "--no-tour"]
    process = Process(command, folder.with_name("log"), cwd=ROOT)
    try:
        process.wait_until(lambda: "Ctrl-C stops" in process.output(), timeout=240)
        yield process
    finally:
        process.stop()


@pytest.fixture(scope="module")
def variables(demo):
    """The environment after the step that the demo tells its reader to take."""
    [step] = re.findall(r"first run: (.*)", demo.output())
    listed = subprocess.run(["sh", "-c", f"{step} && env -0"], capture_output=True, text=True, check=True)
    return dict(entry.split("=", 1) for entry in listed.stdout.split("\0") if entry)


@pytest.fixture
def terminal(variables, metagate, monkeypatch):  # noqa: F811
    for name, value in variables.items():
        if name == "PATH" or name.startswith(("DEMO_", "METAGATE_")):
            monkeypatch.setenv(name, value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(variables["PWD"])
    return Terminal(metagate, variables, monkeypatch)


class Notified(Exception):
    """Ends an example that would watch for ever."""


def notify(owners, changes):
    assert changes
    raise Notified


def add_field(terminal, name):
    deploy = Path("deploy.yaml")
    if name not in (text := deploy.read_text()):
        last = "type: timestamptz}\n"
        deploy.write_text(text.replace(last, f"{last}      - {{name: {name}, type: string}}\n"))
    assert terminal.metagate("register", deploy).code == 0


def set_the_scene(page, terminal, client):
    """What a page says has happened before its examples, and the real numbers for those that it shows."""
    match page:
        case "docs/cli.md":
            Path("rule.yaml").write_text(
                Path("contractors.yaml").read_text().replace("contractors-read-products", "no-card")
            )
            assert terminal.metagate("rule", "put", "rule.yaml").code == 0
            [version] = re.findall(r"version (\d+)", terminal.metagate("rule", "show", "no-card").lines[0])
            terminal.replacements["--expect-version 12"] = f"--expect-version {version}"
        case "docs/events.md":
            terminal.while_watching = lambda: add_field(terminal, "coupon")
        case "docs/history.md":
            add_field(terminal, "coupon")
        case "docs/governance.md":
            revision = client.decide(make_principal("ann"), "select", "shop.main.orders").revision
            terminal.replacements["rollback 41"] = f"rollback {revision}"
        case "docs/lineage/events.md":
            unusable = json.dumps(event("late") | {"eventTime": "soon"}).encode()
            headers = {"Content-Type": "application/json"}
            DIRECT.open(urllib.request.Request(f"{terminal.url}/api/v1/lineage", unusable, headers)).close()
            [letter] = eventually(lambda: list(client.list_dead_letters()))
            terminal.replacements |= {f"{verb} 12": f"{verb} {letter.id}" for verb in ("show", "replay")}


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run_and_print_what_the_page_shows(page, terminal):
    for block in blocks("yaml", pages=[page]):
        if block.file_name and not Path(block.file_name).exists():
            Path(block.file_name).write_text(block.text)
    with Client(terminal.address) as client:
        set_the_scene(page, terminal, client)
        for block in (block for block in RUNNABLE if block.page == page):
            if block.language in SHELLS:
                terminal.paste(block)
                continue
            with suppress(Notified):
                exec(compile(terminal.localize(block.text), str(block), "exec"), left_to_the_reader(client))


def left_to_the_reader(client):
    """The names that a Python example may use without defining them."""
    from pydantic import SecretStr

    from metagate.adapters.web import WebConfig

    return {
        "__name__": __name__,
        "client": client,
        "notify": notify,
        "saved": "oldest",
        "schema": Path("payment.avsc").read_text(),
        "Path": Path,
        "SecretStr": SecretStr,
        "WebConfig": WebConfig,
    }


def test_the_demo_and_its_server_point_to_the_console(demo):
    [url] = re.findall(r"Open the console at (\S+)", demo.output())
    assert f"the console is at {url}" in demo.output()
    with DIRECT.open(url) as reply:
        assert reply.headers.get_content_type() == "text/html"
