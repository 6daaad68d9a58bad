"""An asset's page, in Chromium on a real server."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.servers.gateway import token_entry
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

HOSTILE = '<img src=x onerror=alert(1)> =cmd() "a.b"'
ORDERS = 'lake.sales."orders.""eu"'
ADMINISTRATOR = {"Authorization": "Bearer secret-of-admin"}
ITEMS = 'list<struct<sku string,"odd, <""name>" map<string,struct<price decimal(9,2)>>>>'
ASSETS = {
    'sales."orders.""eu"': {
        "comment": HOSTILE,
        "columns": [
            {"name": "email", "type": "string"},
            {"name": "items", "type": ITEMS},
            {"name": HOSTILE, "type": "string"},
            {"name": "day", "type": "string"},
        ],
        "partition_keys": ["day"],
        "partitions": [[f"d{number:03}"] for number in range(150)],
    },
    "sales.wide": table(*(f"c{number}" for number in range(5000))),
    "sales.notes": table("body"),
    "sales.checkout": {
        "kind": "service",
        "service": {"endpoints": [{"id": HOSTILE, "host": "::1", "port": 80, "health": "degraded"}]},
    },
}
POLICY = {
    "classifiers": [{"tag": "pii.email", "columns": ["*email*"]}],
    "tags": [{"resource": "lake.sales", "tags": ["finance"]}],
    "rules": [{"id": "look", "effect": "allow", "actions": ["describe"], "principals": ["*"]}],
}


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    return Script(tmp_path_factory.mktemp("source") / "lake.json", ASSETS)


@pytest.fixture(scope="module")
def gateway(serve_for_module, script, scripted_environment, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("gateway")).joinpath("teams.yaml").write_text("teams: [growth, shop]")
    settings = {
        "auth": {"tokens": [token_entry("admin", "administrator"), token_entry("reader")]},
        "teams": {"file": "teams.yaml"},
    }
    mounts = {"lake": script.mount(ttl="1ms")}
    return serve_for_module(mounts, POLICY, folder, settings=settings, env=scripted_environment)


def visit(page, gateway, name, caller="admin", **query):
    page.add_init_script(f"sessionStorage.setItem('metagate.token', 'secret-of-{caller}')")
    page.goto(f"{gateway.url}/#/asset?{urlencode({'name': name, **query})}")
    return page.get_by_role("main")


def write(gateway, method, **body):
    status, reply = gateway.post(method, body, ADMINISTRATOR)
    assert status == 200, reply


def edit(main, label, text):
    main.get_by_role("button", name=f"Edit {label}", exact=True).click()
    field = main.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Control+Enter")
    return field


def test_columns_partitions_children_and_instances_can_be_explored(page, gateway):
    main = visit(page, gateway, ORDERS)
    rows = main.locator("tbody tr")
    expect(main.get_by_label("Summary")).to_contain_text(HOSTILE)
    expect(main.get_by_label("Summary")).to_contain_text("finance policy file, on lake.sales")
    expect(rows.first).to_contain_text("pii.email classifier")
    main.get_by_label("Fields of items").press("Enter")
    expect(rows.nth(3)).to_have_text('odd, <"name>map<string, struct>')
    main.get_by_role("searchbox").fill("PRICE")
    expect(rows).to_contain_text(["items", "odd", "pricedecimal(9,2)"])
    expect(page).to_have_url(re.compile("filter=PRICE"))

    main.get_by_role("link", name="Partitions").click()
    main.get_by_role("button", name="Load more").click()
    expect(rows).to_have_count(150)
    main.get_by_label("Condition").fill("day > 'd147'")
    page.keyboard.press("Enter")
    expect(rows).to_have_text(["d148", "d149"])

    main.get_by_label("Breadcrumbs").get_by_text("sales").click()
    main.get_by_role("link", name="checkout").click()
    expect(rows).to_have_text([f"{HOSTILE}degraded[::1]:80"])
    page.go_back()
    main.get_by_role("link", name="wide").click()
    expect(main).to_contain_text("100 of 5,000")
    main.get_by_role("searchbox").fill("c4999")
    expect(rows).to_have_count(1)


def test_edits_show_at_once_and_neither_a_refusal_nor_a_race_loses_text(page, gateway):
    page.refusals |= {400, 409}
    name = "lake.sales.notes"
    main = visit(page, gateway, name)
    summary = main.get_by_label("Summary")

    field = edit(main, "owner", "group:grwth")
    expect(main.get_by_role("alert")).to_contain_text("growth")
    expect(field).to_have_value("group:grwth")
    expect(main.locator("#teams option")).to_have_count(2)
    write(gateway, "GovernanceService/Annotate", name=name, description="theirs")
    field.fill("group:growth")
    field.press("Enter")
    expect(summary).to_contain_text("theirs")
    expect(summary).to_contain_text("group:growth")
    expect(main.get_by_label("Edit owner")).to_be_focused()

    edit(main, "tags of body", "secret, Draft")
    expect(main.locator("tbody li")).to_have_text(["draft API", "secret API"])
    edit(main, "tags of body", "secret")
    expect(main.locator("tbody li")).to_have_text(["secret API"])

    write(gateway, "GovernanceService/Annotate", name=name, column="BODY", description="first")
    field = edit(main, "description of body", HOSTILE)
    expect(main.get_by_role("alert")).to_contain_text("changed this to “first”")
    expect(field).to_have_value(HOSTILE)
    main.get_by_role("button", name="Save").click()
    expect(main.locator("tbody .prose")).to_have_text(HOSTILE)


def test_signals_stand_apart_and_history_compares_versions_even_after_a_drop(page, gateway):
    page.refusals.add(404)
    asset = {"name": "kafka.clicks", "kind": "topic", "declaredOwner": "group:shop"}
    checks = [{"name": "unique", "outcome": "failed", "time": "2020-01-01T00:00:00Z"}]
    for names in (["id"], ["id", "url"], ["id", "url", HOSTILE]):
        registration = {
            "asset": asset | table(*names, checks=checks, tags=["web"]),
            "frequency": "3600s",
            "writeTime": "2020-01-01T00:00:00Z",
            "definition": "One for each click",
        }
        write(gateway, "RegistrationService/RegisterAssets", deploy="web", assets=[registration])

    main = visit(page, gateway, "kafka.clicks", tab="history")
    expect(main.get_by_label("Summary")).to_contain_text("group:shop declared")
    expect(main.get_by_label("Summary")).to_contain_text("web registration")
    expect(main.get_by_label("Summary")).to_contain_text("One for each click")
    expect(main.locator(".signal strong")).to_have_text(["late", "bad", "current", "unknown"])
    main.get_by_label("Compare from").select_option("1")
    expect(main.get_by_label("Difference").locator("li")).to_have_count(2)
    expect(main.get_by_label("Difference")).to_contain_text(f"+ {HOSTILE} string")
    main.get_by_role("link", name="Checks and writes").click()
    expect(main.locator("tbody tr").first).to_contain_text("uniquefailed")

    write(gateway, "RegistrationService/RegisterAssets", deploy="web", remove=["kafka.clicks"])
    page.reload()
    expect(main.get_by_role("alert")).to_contain_text("Not found")
    expect(main.locator(".versions > li").first).to_contain_text("dropped")


def test_a_reader_is_told_what_is_withheld_and_when_the_answer_is_stale(page, gateway, script):
    page.refusals |= {403, 503}
    main = visit(page, gateway, ORDERS, "reader")
    expect(main.locator("tbody tr").first).to_contain_text("pii.email origin withheld")
    expect(main).to_contain_text("takes the govern right")
    expect(main.get_by_role("button", name="Edit")).to_have_count(0)
    main.get_by_role("link", name="Partitions").click()
    expect(main).to_contain_text("Partitions are not shown to you")

    script.behave("down")
    try:
        page.reload()
        expect(main).to_contain_text("This answer is stale")
    finally:
        script.behave("up")
