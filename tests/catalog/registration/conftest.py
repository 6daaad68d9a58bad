import pytest

from tests.catalog.registration.deploys import STORES, Deploys

POLICY = """
rules:
  - {id: read, effect: allow, actions: select, resource: shop, principals: "*"}
  - {id: see, effect: allow, actions: describe, resource: apps, principals: "group:viewer"}
  - {id: deploy, effect: allow, actions: [create, alter, drop], resource: apps,
     principals: ["group:ann", "group:bob"]}
  - {id: start, effect: allow, actions: create, resource: apps, principals: "group:novice"}
  - {id: steward, effect: allow, actions: "*", resource: apps, principals: "group:steward"}
  - {id: models, effect: allow, actions: alter, resource: shop.main.mart, principals: "group:ann"}
  - {id: own-kinds, effect: allow, actions: [create, alter, drop], resource: "kinds.ann_*",
     principals: "group:ann"}
  - {id: one, effect: allow, actions: describe, resource: deep.a.b.shown, principals: "*"}
  - {id: vault, effect: deny, actions: describe, resource: apps.vault, principals: "*"}
  - {id: open, effect: allow, actions: select, tag: open, principals: "*"}
  - {id: mask, effect: mask, tag: pii, mask: redact, principals: "*"}
  - {id: secret, effect: deny, actions: describe, tag: secret, principals: "group:viewer"}
  - {id: wages, effect: deny, actions: describe, columns: wage, principals: "group:viewer"}
"""
SCHEMA = """
CREATE TABLE orders (id INTEGER, email TEXT, total REAL);
CREATE TABLE mart (id INTEGER, contact TEXT);
CREATE TABLE staff (id INTEGER, wage REAL);
CREATE TABLE users (id INTEGER, age INTEGER);
"""


@pytest.fixture(scope="module", params=STORES)
def deploys(serve_for_module, request, tmp_path_factory):
    started = Deploys.start(serve_for_module, request, tmp_path_factory.mktemp("deploys"), POLICY, SCHEMA)
    for table in ("orders", "mart", "staff", "users"):
        started.wait_for_versions(f"shop.main.{table}", 1)
    return started
