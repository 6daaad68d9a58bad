"""Dump a store of today's format, on both databases: `python -m tests.store.formats.make`."""

import json
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import yaml

from metagate.catalog.state.entries import (
    CATALOGS,
    IMPORTS,
    LINKS,
    SAMPLED_TAGS,
    SOURCE_TAGS,
    Import,
    SampledTags,
    SourceTags,
    StoredCatalog,
    StoredLink,
    key_of,
    text_of,
)
from metagate.store import inbox
from metagate.store.leases import Lease
from metagate.store.records import Intent
from metagate.store.tables import FORMAT
from tests.servers.contracts import fill_contracts, teams_in
from tests.servers.gateway import Gateway
from tests.servers.inventories import MART, POLICY, fill_inventory, web_source
from tests.servers.lineage_events import event
from tests.servers.postgres import postgres_in
from tests.servers.scripted import environment_in
from tests.servers.stores import TABLE, call, open_store, reading

HERE = Path(__file__).parent

RULES = [
    reading("ada") | {"where": "region = 'EU'", "description": "Nur für die EU; it's 100% \\ regional"},
    {"id": "no-cost", "effect": "deny", "actions": ["select"], "resource": "lake.sales.order*"}
    | {"columns": ["cost"], "principals": ["*"], "except": ["group:finance"]}
    | {"override": True, "expires": "2999-01-01T00:00:00Z"},
    {"id": "secrets", "effect": "mask", "mask": "nullify", "resource": "lake", "tag": "secret"}
    | {"principals": ["*"]},
    {"id": "open", "effect": "filter", "resource": TABLE, "principals": ["user:ada"], "where": "id > 0"},
]
FACTS = {
    "description": "One row for each order",
    "owner": "group:sales",
    "domain": "sales",
    "sla": "fresh by 06:00 UTC",
    "onCall": "sales-pager",
    "retention": "7 years",
    "certification": "certified",
}
WRITES = [
    ("PutRules", {"rules": [*RULES, reading("bob")], "idempotencyKey": "first"}),
    ("Annotate", {"name": TABLE, **FACTS}),
    ("Annotate", {"name": TABLE, "column": "note", "description": "Free text"}),
    (
        "SetTags",
        {
            "name": TABLE,
            "column": "note",
            "add": ["secret"],
            "principal": {"user": "cy", "groups": ["sales"]},
        },
    ),
    ("DeleteRule", {"id": "bob"}),
]


def policy_of(format_):
    first = yaml.safe_load((HERE / "policy.yaml").read_text())
    later = POLICY | {"rules": first["rules"] + POLICY["rules"], "builtin_classifiers": ["iban"]}
    return (HERE / "policy.yaml").read_text() if format_ == 1 else first | later


def fill(url, folder):
    folder.mkdir()
    _fill_log(url, folder)
    _fill_inventory(url, folder)


def _fill_inventory(url, folder):
    web = web_source(folder)
    mounts, environment = {"web": web.mount(crawl="on")}, environment_in(folder)
    server = Gateway(folder, mounts, policy_of(2), {"store": url, "teams": teams_in(folder)}, env=environment)
    try:
        fill_inventory(server, web)
        call(server, "GovernanceService/SetTags", {"name": MART, "column": "who", "stop": ["pii.card"]})
        fill_contracts(server)
    finally:
        server.stop()
    sampled = SampledTags(MART, "who", tags=("sampled",), dismissed=("pii.phone",))
    with open_store(url) as store, store.write(Intent("sample_values", "web")) as transaction:
        transaction.put(SAMPLED_TAGS.name, {key_of(sampled): text_of(sampled)})
        waiting = inbox.Event("openlineage", "local", json.dumps(event("waiting", ["a"], ["b"])).encode())
        inbox.append(transaction, inbox.backlog(transaction.connection), inbox.pack([waiting]), time.time())


def _fill_log(url, folder):
    server = Gateway(folder, policy=policy_of(1), settings={"store": url})
    try:
        for method, body in WRITES:
            call(server, f"GovernanceService/{method}", body)
        call(server, "CatalogService/Invalidate")
    finally:
        server.stop()
    # No call writes these: they are what an import leaves after a source has lost and withheld tables.
    tags = SourceTags(TABLE, "phone", tags=("pii.phone",), kept=("legacy",))
    done = Import("lake", unread=("lake.locked",))
    link = StoredLink("aws.shared.orders", "sales", "orders", "444455556666", "us-east-1")
    catalog = StoredCatalog("aws", "0123456789abcdef", "111122223333", "eu-west-1")
    with open_store(url) as store:
        with store.write(Intent("import_tags", "lake")) as transaction:
            transaction.put(SOURCE_TAGS.name, {key_of(tags): text_of(tags)})
            transaction.put(IMPORTS.name, {key_of(done): text_of(done)})
        with store.write(Intent("scan_links", "aws")) as transaction:
            transaction.put(LINKS.name, {key_of(link): text_of(link)})
            transaction.put(CATALOGS.name, {key_of(catalog): text_of(catalog)})
        Lease(store, "example", "a replica", 0).claim()


def save(database, lines):
    # A released format's dump stands for users' stores, so it is never made again.
    with (HERE / f"{FORMAT}.{database}.sql").open("x", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def main():
    with tempfile.TemporaryDirectory() as folder, postgres_in(folder) as postgres:
        fill(f"sqlite:///{folder}/store.db", Path(folder, "sqlite"))
        with closing(sqlite3.connect(f"{folder}/store.db")) as connection:
            save("sqlite", map(str.rstrip, "\n".join(connection.iterdump()).splitlines()))
        fill(url := postgres.create_database(), Path(folder, "postgresql"))
        command = [postgres.program("pg_dump"), "--inserts", "--no-owner", url]
        lines = subprocess.check_output(command, encoding="utf-8").splitlines()
        # Comments and settings depend on the version of pg_dump.
        noise = ("--", "SET ", "SELECT ", "\\")
        save("postgresql", [line for line in lines if line and not line.startswith(noise)])


if __name__ == "__main__":
    main()
