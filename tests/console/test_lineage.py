"""The lineage page, in Chromium against a real server."""

import csv
import io
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.servers.gateway import token_entry

pytestmark = pytest.mark.real

HOSTILE = 'bi."<img src=x onerror=alert(1)>.""é"""'
NOTE = '=cmd()|"x",\nsecond line;@SUM(1)'
# However slow the machine, the page waits for dagre.
PATIENCE = "{ const wait = setTimeout; window.setTimeout = (run, ms) => wait(run, ms >= 5000 ? 1e9 : ms); }"
POLICY = """
rules:
  - {id: shop, effect: allow, actions: [select], resource: shop, principals: ["user:reader"]}
"""


def registration(name, *reads, kind="table", owner="group:sales", columns=()):
    typed = [{"name": column, "type": "string"} for column in columns]
    return {
        "asset": {"name": name, "kind": kind, "declaredOwner": owner, "columns": typed},
        "reads": [{"name": read} if isinstance(read, str) else read for read in reads],
    }


def flow(name, source, target):
    return {"name": name, "flows": [{"source": source, "target": target}]}


SHOP = [
    registration("shop.raw", columns=["mail"]),
    registration("shop.orders", flow("shop.raw", "mail", "email"), columns=["id", "email"]),
    registration("shop.people", flow("shop.orders", "email", "007"), columns=["007"], owner="group:crm"),
    registration("shop.totals", flow("shop.orders", "id", "id"), columns=["id"]),
    registration(HOSTILE, {"name": "shop.people", "note": NOTE}, kind="dashboard", owner="group:bi"),
    registration("loop.a", "loop.c"),
    registration("loop.b", "loop.a"),
    registration("loop.c", "loop.b"),
]
# One table with 400 readers, and behind those a mesh of three edges to a node.
LARGE = [
    registration("big.t0"),
    *(registration(f"big.t{n}", "big.t0") for n in range(1, 401)),
    *(registration(f"big.t{n}", *(f"big.t{n - back}" for back in (150, 211, 307))) for n in range(401, 1000)),
]


@pytest.fixture(scope="module")
def gateway(serve_for_module):
    tokens = [token_entry("admin", "administrator"), token_entry("reader")]
    gateway = serve_for_module(policy=POLICY, settings={"auth": {"tokens": tokens}})
    for assets in SHOP, LARGE:
        body, headers = {"deploy": "test", "assets": assets}, {"Authorization": "Bearer secret-of-admin"}
        status, reply = gateway.post("RegistrationService/RegisterAssets", body, headers)
        assert status == 200, reply
    return gateway


def visit(page, gateway, user="admin", **query):
    page.add_init_script(f"sessionStorage.setItem('metagate.token', 'secret-of-{user}')")
    page.add_init_script(PATIENCE)
    page.goto(f"{gateway.url}/#/lineage?{urlencode(query)}")


def nodes(page):
    return page.locator(".lineage-whole .lineage-node")


def selection(page):
    return page.locator(".lineage-selection")


def exported(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    content = download.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    return download.value.suggested_filename, rows


def test_a_column_is_followed_to_its_owners_and_exported_as_text(page, gateway):
    visit(page, gateway)
    page.locator("main").get_by_label("Asset", exact=True).fill("shop.orders")
    page.keyboard.press("Enter")
    expect(nodes(page)).to_have_count(5)

    page.get_by_label("Column", exact=True).select_option("email")
    expect(nodes(page).locator(".columns")).to_have_text(["email", "007", "mail"])
    expect(page.locator(".lineage-whole path.assumed")).to_have_count(1)
    assumed = page.locator(".lineage-whole .lineage-node.assumed")
    expect(assumed).to_contain_text('<img src=x onerror=alert(1)>."é"')
    assumed.click()
    expect(selection(page)).to_contain_text("group:bi")
    expect(selection(page)).to_contain_text("On the way here: =cmd()")
    expect(page.locator(".lineage-lines.way path")).to_have_count(2)

    name, (people, board) = exported(page)
    assert name == "downstream-shop.orders-email.csv"
    assert (people["owner"], people["columns"], people["assumed"]) == ("group:crm", "'007", "no")
    assert (board["name"], board["note"]) == (HOSTILE, "'=cmd()|\"x\",\nsecond line;'@SUM(1)")

    page.get_by_label("Owner", exact=True).select_option("group:bi")
    expect(page.locator(".lineage-impact li")).to_have_count(1)
    assert exported(page)[1] == [board]

    page.get_by_label("Depth").select_option("1")
    expect(page.locator(".lineage .banner")).to_contain_text("truncated: more lies beyond")
    assert exported(page)[0].endswith("-truncated.csv")


def test_a_cycle_is_walked_by_keyboard_even_if_dagre_fails(page, gateway):
    failing = {"content_type": "text/javascript", "body": "onmessage = () => { throw new Error(); };"}
    page.route("**/lineage/layout.js", lambda route: route.fulfill(**failing), times=1)
    visit(page, gateway, name="loop.a")
    expect(page.locator(".lineage-legend")).to_contain_text("placed by distance alone")
    page.get_by_role("listbox", name="Lineage graph").press("ArrowRight")
    expect(selection(page)).to_contain_text("1 step downstream, on a cycle")
    page.keyboard.press("Enter")
    expect(page.locator(".lineage-whole .root strong")).to_have_text("b")
    expect(page.locator(".lineage-legend")).not_to_contain_text("placed by distance alone")
    expect(page.locator(".lineage-whole path")).to_have_count(3)
    expect(page.get_by_role("listbox", name="Lineage graph")).to_be_focused()


def test_a_thousand_nodes_can_be_fitted_searched_moved_and_exported(page, gateway):
    visit(page, gateway, name="big.t0")
    expect(nodes(page)).to_have_count(1000)
    expect(page.locator(".lineage-legend")).to_contain_text("2,197 edges")
    expect(page.locator(".lineage-legend")).not_to_contain_text("placed by distance alone")
    page.locator(".lineage-graph button", has_text="Fit").click()
    stage = page.locator(".lineage-stage").bounding_box()
    boxes = nodes(page).evaluate_all("all => all.map(node => node.getBoundingClientRect().toJSON())")
    assert len({(box["x"], box["y"]) for box in boxes}) == 1000
    assert all(0 < box["x"] - stage["x"] < stage["width"] for box in boxes)
    assert all(0 < box["y"] - stage["y"] < stage["height"] for box in boxes)

    page.locator(".lineage-graph input").fill("t999")
    found = page.locator(".lineage-highlight .selected")
    expect(found).to_be_in_viewport()
    before = found.bounding_box()
    assert before["width"] > 100
    page.mouse.move(stage["x"] + 100, stage["y"] + 100)
    page.mouse.down()
    page.mouse.move(stage["x"] + 60, stage["y"] + 100)
    page.mouse.up()
    assert found.bounding_box()["x"] == pytest.approx(before["x"] - 40, abs=1)
    page.keyboard.press("+")
    assert found.bounding_box()["width"] > before["width"]
    assert len(exported(page)[1]) == 999


def test_a_reader_sees_only_what_it_may_describe(page, gateway):
    page.refusals.add(404)
    visit(page, gateway, user="reader", name="shop.orders", depth="nonsense", direction="constructor")
    expect(nodes(page).locator("strong")).to_have_text(["orders", "people", "totals", "raw"])
    visit(page, gateway, user="reader", name="loop.a")
    expect(page.locator(".lineage").get_by_role("alert")).to_contain_text("loop.a was not found")
