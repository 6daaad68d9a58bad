"""Access, Check a change and Status, in a browser."""

import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.servers.gateway import bearer, token_entry
from tests.servers.lineage_events import event, push
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

ROOT = dict(bearer("root"))
HOSTILE = "<img src=x onerror=alert(1)>"
ORDERS = 'shop.main."orders.v2"'
GROUP = "cn=support,ou=eu"
POLICY = {
    "rules": [
        {"id": "read", "effect": "allow", "actions": ["select"], "principals": ["*"], "description": HOSTILE},
        {"id": "no-card", "effect": "deny", "actions": ["select"], "columns": ["card"], "principals": ["*"]},
        {"id": "hash-email", "effect": "mask", "mask": "hash", "columns": ["email"], "principals": ["*"]},
        {"id": "own-rows", "effect": "filter", "where": "id = :id", "principals": [f"group:{GROUP}"]},
    ]
}


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.db"
    with closing(sqlite3.connect(path)) as shop:
        shop.execute(f'CREATE TABLE "orders.v2" (id INTEGER, email TEXT, card TEXT, "{HOSTILE}" TEXT)')
    mounts = {
        "shop": {"adapter": "sql", "url": f"sqlite:///{path}", "crawl": "on"},
        "gone": {"adapter": "sql", "url": f"sqlite:///{path.parent}/absent/gone.db"},
    }
    tokens = [token_entry("root", "administrator"), token_entry("ann")]
    gateway = serve_for_module(mounts, POLICY, settings={"auth": {"tokens": tokens}})
    dashboard = {"name": "bi.=cmd()", "kind": "dashboard", "declaredOwner": "finance"}
    deploy = {
        "deploy": "bi",
        "assets": [{"asset": dashboard, "reads": [{"name": ORDERS, "columns": ["email"]}]}],
    }
    status, reply = gateway.post("RegistrationService/RegisterAssets", deploy, ROOT)
    assert status == 200, reply
    return gateway


def visit(page, gateway, view, caller="root", **query):
    page.add_init_script(f"sessionStorage.setItem('metagate.token', 'secret-of-{caller}')")
    page.goto(f"{gateway.url}/#/{view}?{urlencode(query)}")
    return page.locator("main")


def card(main, title):
    return main.locator(".card", has=main.page.get_by_role("heading", name=title))


def test_viewing_as_a_group_leads_to_its_rules_and_to_the_record_of_the_decision(page, gateway):
    main = visit(page, gateway, "access", name=ORDERS, user="bob")
    expect(main.locator(".outcome")).to_contain_text("every row")
    main.get_by_label("Groups").fill(f'"{GROUP}", staff')
    main.get_by_label("Attributes").fill("id")
    page.keyboard.press("Enter")
    expect(main.get_by_role("alert")).to_contain_text("write it as NAME=VALUE")
    main.get_by_label("Attributes").fill("id=7, regions=[1, 2]")
    page.keyboard.press("Enter")
    expect(card(main, "Row filter").locator("pre")).to_have_text("id = 7")
    expect(card(main, "Columns").locator("tbody tr")).to_have_text(
        [
            re.compile(r"^id.*allowedread$"),
            re.compile(r"^email.*masked: hash.*SHA256.*hash-email$"),
            re.compile(r"^card.*deniedno-card$"),
            re.compile(f"^{re.escape(HOSTILE)}.*allowedread$"),
        ]
    )

    card(main, "Columns").get_by_role("link", name="no-card").click()
    expect(main.locator("tbody tr")).to_have_text([re.compile("^no-card")])
    main.get_by_label("Rule id").fill("")
    main.get_by_label("Words").fill("ONERROR")
    page.keyboard.press("Enter")
    expect(card(main, "1 of 4 rules")).to_contain_text(HOSTILE)

    question = {"principal": {"user": "eve"}, "action": "drop", "resource": ORDERS}
    gateway.post("PolicyService/DecideBatch", {"requests": [question] * 60}, ROOT)
    recorded = {"user": "eve"}
    eventually(
        lambda: len(gateway.post("AuditService/ListDecisions", recorded, ROOT)[1].get("decisions", [])) == 60
    )
    main.get_by_role("link", name="Decisions").click()
    main.get_by_label("User or caller").fill("eve")
    main.get_by_label("Within").select_option("an hour")
    with page.expect_response(lambda reply: "eve" in (reply.request.post_data or "")):
        main.get_by_role("button", name="Filter").click()
    expect(main.locator("tbody tr")).to_have_count(50)
    main.get_by_role("button", name="Older decisions").click()
    expect(main.get_by_role("link", name="user:eve")).to_have_count(60)
    main.get_by_role("link", name="user:eve").first.click()
    expect(main.locator(".outcome")).to_contain_text(f"user:eve may not drop {ORDERS}")
    expect(main.get_by_label("Action")).to_have_value("drop")


def test_a_pasted_change_gets_the_verdict_of_the_gate(page, gateway):
    page.refusals.add(400)
    asked = {"query": "orders", "latest": True}
    eventually(lambda: gateway.post("CatalogService/Search", asked, ROOT)[1].get("hits"))
    main = visit(page, gateway, "check")
    name = main.get_by_role("combobox", name="Asset")
    name.fill("shop.main.ord")
    expect(main.locator("datalist option").first).to_have_attribute("value", ORDERS)
    name.fill(ORDERS)
    schema, outcome = main.get_by_role("textbox", name="Schema or DDL"), main.locator(".outcome h2")
    for text, found in [
        ('{"type": "record", "name": "a", "fields": []}', "Avro"),
        ('{"type": "string"}', "JSON Schema"),
        ('/* v2 */ syntax = "proto3";', "Protobuf"),
        ('-- v3\nALTER TABLE "orders.v2" DROP COLUMN email', "SQL"),
    ]:
        schema.fill(text)
        expect(main.get_by_label("Format")).to_contain_text(f"{found} (recognised)")
    page.keyboard.press("Control+Enter")
    expect(outcome).to_have_text("Rejected")
    expect(card(main, "Changes").locator("li")).to_have_text("− email string")
    expect(card(main, "Problems")).to_contain_text("Fix Move its consumers off it first.")
    expect(card(main, "1 consumer").locator("td")).to_contain_text(["=cmd()", "finance", "email"])

    schema.fill(f'ALTER TABLE "orders.v2" ADD COLUMN note TEXT -- {"long " * 2000}')
    expect(main).to_contain_text("edited after the verdict")
    page.keyboard.press("Control+Enter")
    expect(outcome).to_have_text("Compatible")
    expect(main).not_to_contain_text("edited after the verdict")
    assert "long" not in page.url
    page.go_back()
    expect(schema).to_have_value(re.compile("DROP COLUMN email"))

    schema.fill(HOSTILE)
    page.keyboard.press("Control+Enter")
    expect(main.get_by_role("alert")).to_contain_text("format cannot be told")
    main.get_by_label("Format").select_option("Avro")
    main.get_by_role("button", name="Check").click()
    expect(main.get_by_role("alert")).to_contain_text("JSON")
    main.get_by_label("Change", exact=True).select_option("Drop the asset")
    main.get_by_role("button", name="Check").click()
    expect(main.locator(".outcome")).to_contain_text(f"RejectedThe drop of {ORDERS}")


def histogram(fast, slow):
    buckets = {"0.005": fast, "0.01": fast, "0.025": fast + slow, "+Inf": fast + slow}
    return "".join(
        f'metagate_request_duration_seconds_bucket{{le="{bound}",method="{method}"}} {count}\n'
        for method in ("Decide", "GetAsset")
        for bound, count in buckets.items()
    )


def test_the_status_refreshes_and_each_part_fails_alone(page, gateway):
    page.refusals.add(503)
    gateway.post("PolicyService/Decide", {"action": "select", "resource": ORDERS}, ROOT)
    push(gateway, event("load") | {"eventTime": "soon"}, headers=ROOT)
    eventually(lambda: gateway.post("IngestionService/GetBacklog", {}, ROOT)[1].get("deadLetters"))
    page.clock.install()
    main = visit(page, gateway, "status")
    latency = card(main, "Decision latency")
    expect(latency).to_contain_text(re.compile(r"ms p99.*of \d+ decisions? within 10 ms"))
    expect(card(main, "Dead letters")).to_contain_text("eventTime")
    expect(card(main, "Catalog health")).to_contain_text("bi.=cmd()")
    main.get_by_role("button", name="Try each now").click()
    expect(card(main, "Sources").locator("tbody tr")).to_have_text(
        [re.compile("^gone.*unhealthy.*not crawled"), re.compile("^shop sqlhealthy")]
    )

    def refresh(shown, **reply):
        page.route("**/metrics", lambda route: route.fulfill(**reply))
        eventually(lambda: page.clock.fast_forward(5_000) or re.search(shown, latency.text_content()))

    refresh("no decisions yet", body="")
    refresh("5 ms p99 SLO met.*of 10,000", body=histogram(10_000, 0))
    refresh("5 ms p99 SLO met.*99.9% of 10,010.*Last.*SLO met", body=histogram(10_000, 10))
    refresh("22 ms p99 SLO missed.*95% of 100 ", body=histogram(95, 5))
    refresh("p99 25 ms of 10 SLO missed", body=histogram(95, 15))
    refresh("overloaded", status=503, body=json.dumps({"code": "unavailable", "message": "overloaded"}))
    expect(card(main, "Ingestion lag")).to_contain_text("1 dead letter")
    expect(card(main, "Sources")).to_contain_text("1 source failing")


def test_a_reader_sees_its_own_access_and_calm_notes_for_the_rest(page, gateway):
    page.refusals.add(403)
    page.set_viewport_size({"width": 390, "height": 800})
    main = visit(page, gateway, "access", caller="ann", name=ORDERS)
    expect(main).to_contain_text("shown only to those who govern")
    expect(card(main, "Columns")).to_contain_text("masked: hash")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    main.get_by_label("User").fill("bob")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("You can view only as yourself")
    main.get_by_role("link", name="Rules").click()
    expect(main).to_contain_text("No rules to show")
    main.get_by_role("link", name="Decisions").click()
    expect(main).to_contain_text("Decisions are for administrators")

    page.goto(f"{gateway.url}/#/status")
    expect(main.get_by_text("Not shown to your role")).to_have_count(3)
    expect(card(main, "Sources")).to_contain_text("Crawls are shown to administrators")
    expect(card(main, "Catalog health")).to_contain_text("Described")
    expect(main.get_by_role("alert")).to_have_count(0)
