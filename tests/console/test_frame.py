"""Browsing, searching and signing in, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.servers.gateway import bearer, token_entry
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

HOSTILE = "<img src=x onerror=alert(1)>"
ODD = f'a.b "{HOSTILE}" #&=cmd()'
POLICY = """
rules: [{id: read, effect: allow, actions: select, resource: lake.sales, principals: "user:ann"}]
"""


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    assets = {
        "sales.orders": table("id", "buyer_email", comment=HOSTILE),
        "sales.big_orders": table("id", kind="view"),
        'sales."{}"'.format(ODD.replace('"', '""')): table("id"),
    } | {f"wide.part_{number:03}": table("id") for number in range(120)}
    return Script(tmp_path_factory.mktemp("source") / "lake.json", assets)


@pytest.fixture(scope="module")
def legacy(tmp_path_factory):
    return Script(tmp_path_factory.mktemp("source") / "legacy.json", {"old.things": table("id")})


@pytest.fixture(scope="module")
def gateway(serve_for_module, lake, legacy, scripted_environment):
    tokens = [
        token_entry("root", "administrator"),
        token_entry("ann"),
        token_entry("gone", expires="2020-01-01T00:00:00Z"),
    ]
    legacy.behave("denied")
    mounts = {"lake": lake.mount(crawl="on"), "legacy": legacy.mount()}
    gateway = serve_for_module(
        mounts, POLICY, settings={"auth": {"tokens": tokens}}, env=scripted_environment
    )
    search = ("CatalogService/Search", {"query": "part", "pageSize": 200}, dict(bearer("root")))
    eventually(lambda: gateway.post(*search)[1].get("total") == 120)
    return gateway


@pytest.fixture
def visit(page, gateway):
    """Opens a view as the administrator."""
    page.add_init_script("sessionStorage.setItem('metagate.token', 'secret-of-root')")

    def visit(view):
        page.goto(f"{gateway.url}/#/{view}")
        expect(item(page, "lake")).to_be_visible()

    return visit


def item(page, name):
    return page.get_by_role("treeitem").filter(has=page.get_by_text(name, exact=True))


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_the_tree_is_lazy_paged_and_works_by_keyboard_while_a_mount_is_down(page, visit, gateway, legacy):
    page.refusals |= {400, 503}
    requests = []
    page.on("request", lambda request: requests.append(request))
    visit("nowhere")
    assert [one.post_data_json["name"] for one in requests if one.url.endswith("/ListChildren")] == [""]
    expect(item(page, "legacy")).to_contain_text("Down")
    press(page, "b ArrowDown ArrowRight")
    expect(item(page, "Try again")).to_contain_text("access denied")
    page.get_by_role("link", name="Metagate").click()
    expect(page.locator("main")).to_contain_text("1 source down: legacy")
    expect(page.locator("main").get_by_role("link", name="sales")).to_be_visible()

    press(page, "b Home ArrowRight")
    expect(item(page, "sales")).to_have_attribute("aria-expanded", "false")
    press(page, "ArrowRight ArrowRight")
    expect(item(page, ODD)).to_have_attribute("aria-level", "3")
    press(page, "ArrowDown Enter")
    expect(item(page, ODD)).to_have_attribute("aria-selected", "true")
    press(page, "ArrowLeft ArrowLeft")
    expect(item(page, ODD)).to_be_hidden()

    visit("asset?name=lake.WIDE.part_110")
    expect(item(page, "part_110")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_role("treeitem", name="part_")).to_have_count(101)
    item(page, "Show more").click()
    expect(page.get_by_role("treeitem", name="part_")).to_have_count(120)

    legacy.behave("up")
    item(page, "Try again").click()
    expect(item(page, "old")).to_be_visible()
    expect(item(page, "legacy").get_by_role("img", name="Healthy")).to_be_visible()
    assert all(one.url.startswith(f"{gateway.url}/") for one in requests)


def test_search_follows_typing_and_facets_and_back_undoes_each(page, visit):
    visit("nowhere")
    main, hits = page.locator("main"), page.get_by_role("list", name="Results").get_by_role("listitem")
    page.keyboard.type("/orders")
    expect(hits).to_have_count(2)
    expect(hits.first).to_contain_text(HOSTILE)
    main.get_by_role("checkbox", name="view").click()
    expect(hits).to_have_text([re.compile("big_orders")])
    page.go_back()
    expect(hits).to_have_count(2)
    press(page, "/ ArrowDown ArrowDown Enter")
    expect(page).to_have_url(re.compile(r"#/asset\?name=lake.sales.big_orders$"))
    page.go_back()
    expect(page.get_by_role("searchbox", name="Search", exact=True)).to_have_value("orders")
    page.go_back()
    expect(main).to_contain_text("No such page")

    page.get_by_role("searchbox", name="Search", exact=True).fill("part")
    expect(main.locator("header").get_by_role("status")).to_contain_text("At least 100 results, 25 shown")
    expect(main.get_by_role("group", name="Kind")).to_contain_text("100+")
    main.get_by_role("button", name="Show more results").click()
    expect(hits).to_have_count(50)
    visit("search?q=part&pages=9")
    expect(main.locator("header").get_by_role("status")).to_have_text("120 results")
    visit("search?q=part&tag=absent")
    expect(main).to_contain_text("Nothing matches")
    expect(main.get_by_role("checkbox", name="absent")).to_be_checked()


def test_the_frame_has_its_keys_and_drawer_and_outlives_a_faulty_view(page, visit):
    faulty = "export function Status() { throw new Error('a fault'); }"
    page.route(
        "**/views/status/page.js", lambda route: route.fulfill(body=faulty, content_type="text/javascript")
    )
    visit("nowhere?name=lake.sales.orders")
    press(page, "Tab Enter")
    expect(page.locator("main")).to_be_focused()
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    press(page, "Escape t")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    lineage = page.get_by_role("navigation", name="Views").get_by_role("link", name="Lineage")
    expect(lineage).to_have_attribute("href", "#/lineage?name=lake.sales.orders")

    page.evaluate("() => { console.error = (error) => (window.logged = error.message); }")
    press(page, "g s")
    expect(page.get_by_role("alert")).to_contain_text("This view could not be shown")
    assert page.url.endswith("#/status?name=lake.sales.orders")
    assert page.evaluate("window.logged") == "a fault"

    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.get_by_role("tree")).to_be_hidden()
    page.get_by_role("button", name="Browse").click()
    expect(item(page, "orders")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_role("tree")).to_be_hidden()
    expect(page.locator("main h1")).to_contain_text("orders")
    page.get_by_role("searchbox", name="Search", exact=True).fill("onerror")
    expect(page.get_by_role("list", name="Results")).to_contain_text("=cmd()")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_reader_signs_in_sees_only_its_own_and_is_signed_out_when_the_token_expires(page, gateway):
    def sign_in(token):
        page.get_by_label("Token").fill(token)
        press(page, "Enter")

    page.refusals |= {401, 403}
    page.goto(f"{gateway.url}/#/search")
    for token, problem in [("wrong", "Not signed in"), ("sécret", "ASCII")]:
        sign_in(token)
        expect(page.get_by_role("alert")).to_contain_text(problem)
    sign_in("secret-of-root")
    expect(item(page, "legacy")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    assert page.evaluate("sessionStorage.length") == 0

    # What the server sees behind a proxy that ends TLS.
    proxied = {"Origin": gateway.url.replace("http:", "https:"), "Content-Type": "application/json"}
    page.route("**/ListMounts", lambda route: route.fulfill(response=route.fetch(headers=proxied)), times=1)
    page.reload()
    sign_in("Bearer secret-of-ann")
    expect(page.get_by_role("list", name="Results")).to_contain_text("lake.sales.orders")
    expect(page.get_by_role("treeitem")).to_have_text([re.compile("lake")])
    expect(page.locator("main")).not_to_contain_text("wide")

    page.evaluate("sessionStorage.setItem('metagate.token', 'secret-of-gone')")
    page.get_by_role("searchbox", name="Search", exact=True).fill("email")
    expect(page.get_by_text("You were signed out: the token has expired")).to_be_visible()
    sign_in("secret-of-ann")
    expect(page.get_by_role("list", name="Results")).to_contain_text("buyer_email")
