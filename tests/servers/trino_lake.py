"""Real Trino in front of Metagate: the catalog `lake` has the Thrift door as its only metastore."""

import base64
import json
import re
import subprocess
import sys

import pytest

from tests.servers.gateway import Gateway, token_entry
from tests.servers.glue import glue_client
from tests.servers.opa_requests import Plugin
from tests.servers.processes import eventually

GROUPS = {
    "stewards": ["ann"],
    "analysts": ["bob"],
    "guests": ["eve"],
    "writers": ["ann", "bob", "wes", "max", "fay", "dee", "ida"],
}
SALES = "lake.trino_sales"
ORDERS = f"{SALES}.orders"
WRITES = ["insert", "update", "delete", "create", "alter", "drop"]


def rule(name, effect, principal, resource, **keys):
    return {"id": name, "effect": effect, "principals": [principal], "resource": resource, **keys}


# Ann governs. Wes reads and writes with no restriction. Bob is under a mask, a filter and a column deny, and
# Max, Fay and Dee under one each. Ida's inserts alone are filtered. Eve has one table.
# Cal's filter reads a column that is denied to Cal.
RULES = [
    rule("engine", "allow", "user:trino", "*.trino_*", actions=["*"]),
    rule("stewards", "allow", "group:stewards", "*.trino_*", actions=["*"]),
    rule("write-sales", "allow", "group:writers", SALES, actions=["select", *WRITES]),
    rule("read-raw", "allow", "group:writers", "aws.trino_raw", actions=["select"]),
    rule("guests", "allow", "group:guests", f"{SALES}.regions", actions=["select"]),
    rule("hide-pii", "mask", "group:analysts", "*", tag="pii", mask="last4"),
    rule("eu-only", "filter", "group:analysts", ORDERS, where="region = 'EU'"),
    rule("no-cost", "deny", "group:analysts", ORDERS, actions=["select"], columns=["cost"]),
    rule(
        "no-address", "deny", "group:analysts", "aws.trino_raw.clicks", actions=["describe"], columns=["ip"]
    ),
    rule("max", "mask", "user:max", ORDERS, columns=["region"], mask="redact"),
    rule("fay", "filter", "user:fay", ORDERS, where="region = 'EU'"),
    rule("dee", "deny", "user:dee", ORDERS, actions=["select"], columns=["cost"]),
    rule("ida", "filter", "user:ida", ORDERS, actions=["insert", "delete"], where="region = 'EU'"),
    rule("cal-reads", "allow", "user:cal", ORDERS, actions=["select"], where="cost < 15"),
    rule("cal-no-cost", "deny", "user:cal", ORDERS, actions=["select"], columns=["cost"]),
]
POLICY = {"classifiers": [{"tag": "pii.email", "columns": ["*email*"]}], "rules": RULES}

HIVE_TABLES = [
    "CREATE SCHEMA direct.trino_sales",
    "CREATE SCHEMA direct.trino_hr",
    """CREATE TABLE direct.trino_sales.orders WITH (partitioned_by = ARRAY['region']) AS
        SELECT id, CAST(email AS varchar) email, cost, CAST(region AS varchar) region
        FROM (VALUES (1, 'ann@one.example', 10, 'EU'), (2, 'bo@two.test', 20, 'EU'),
            (3, 'cy@three.invalid', 30, 'US'))
        AS t(id, email, cost, region)""",
    "CREATE TABLE direct.trino_sales.regions AS SELECT CAST('Europe' AS varchar) name",
    "CREATE TABLE direct.trino_hr.salaries (amount integer)",
]


class Lake:
    """The Hive Metastore is mounted as `lake` and again as `old`, and Glue as `aws`.

    Trino's catalog `direct` goes straight to the metastore, and is only for setting up.
    """

    def __init__(self, trino, metastore, moto_url, folder):
        self.trino = trino
        self.folder = folder
        glue = {
            "adapter": "glue",
            "region": "eu-west-1",
            "endpoint_url": moto_url,
            "lake_formation_tags": False,
        }
        self._mounts = {"lake": metastore.mount() | {"guard": True}, "old": metastore.mount(), "aws": glue}
        self._add_glue_tables(glue_client(moto_url))
        (folder / "directory.yaml").write_text(json.dumps({"groups": GROUPS}))
        self.gateway = Gateway(folder, self._mounts, POLICY, self._settings())

    def connect(self, metastore):
        self.trino.wait()
        self.trino.add_catalog("direct", "hive", {"hive.metastore.uri": metastore.uri})
        for statement in HIVE_TABLES:
            self.trino.run(statement)
        printed = self._printed_properties()
        self.plugin = {key: value for key, value in printed.items() if key.startswith("opa.")}
        catalog = {key: value for key, value in printed.items() if key.startswith("hive.")}
        # Release 434 would itself refuse drops, renames and Hive's views, and try each refusal again.
        catalog |= {"hive.security": "allow-all", "hive.hive-views.enabled": "true"}
        catalog |= {"hive.metastore.thrift.client.max-retries": 0}
        self.trino.add_catalog("lake", printed["connector.name"], catalog)
        self.trino.add_catalog("unmeasured", "hive", catalog | {"hive.table-statistics-enabled": "false"})

    def asking(self, batched=True, secret="secret-of-trino"):
        properties = {key: url.replace("${ENV:METAGATE_SECRET}", secret) for key, url in self.plugin.items()}
        if not batched:
            del properties["opa.policy.batched-uri"], properties["opa.policy.batch-column-masking-uri"]
        return self.trino.asking(properties)

    def rows(self, user, sql, headers=None):
        headers = {"X-Trino-Catalog": "lake", "X-Trino-Schema": "trino_sales"} | (headers or {})
        return self.trino.run(sql, user, headers).rows

    def set_shadow(self, shadow):
        self.gateway.write_config(self._mounts, self._settings(shadow))

    def _printed_properties(self):
        """What `metagate connect trino` prints, with the line for single masks uncommented."""
        settings = self._settings() | {"server": {"http": self.gateway.url.removeprefix("http://")}}
        thrift = re.search(r"serving Thrift on (\S+)", self.gateway.process.output())[1]
        settings["thrift"]["listeners"][0]["address"] = thrift
        config = self.folder / "with-ports.yaml"
        config.write_text(json.dumps(settings | {"mounts": self._mounts}))
        command = [sys.executable, "-m", "metagate", "connect", "trino", "--config", config]
        return dict(
            re.findall(r"(?m)^(?:# (?=opa))?([\w.-]+)=(.*)$", subprocess.check_output(command, text=True))
        )

    def _settings(self, shadow=False):
        listener = {"address": "127.0.0.1:0", "user": "trino", "enforcing": True}
        return {
            "auth": {"tokens": [token_entry("root", "administrator")]},
            "directory": "directory.yaml",
            "trino": {
                "thrift_catalogs": ["lake", "unmeasured"],
                "secret_sha256": token_entry("trino")["sha256"],
                "shadow": shadow,
            },
            "thrift": {"unprefixed": "lake", "listeners": [listener]},
        }

    def _add_glue_tables(self, glue):
        def storage(location, **columns):
            return {
                "Columns": [{"Name": name, "Type": kind} for name, kind in columns.items()],
                "Location": location.as_uri(),
                "InputFormat": "org.apache.hadoop.mapred.TextInputFormat",
                "OutputFormat": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
                "SerdeInfo": {
                    "SerializationLibrary": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
                    "Parameters": {"field.delim": ","},
                },
            }

        home = self.folder / "clicks"
        columns = {"order_id": "int", "page": "string", "ip": "string"}
        glue.create_database(DatabaseInput={"Name": "trino_raw"})
        table = {
            "Name": "clicks",
            "TableType": "EXTERNAL_TABLE",
            "StorageDescriptor": storage(home, **columns),
        }
        glue.create_table(
            DatabaseName="trino_raw",
            TableInput=table | {"PartitionKeys": [{"Name": "day", "Type": "string"}]},
        )
        # Monday's file cannot be read, so only a query that prunes it succeeds.
        files = {"mon": ("0.gz", "not gzip"), "tue": ("0.csv", "1,/cart,a\n2,/home,b\n3,/help,c\n")}
        for day, (name, text) in files.items():
            (home / day).mkdir(parents=True)
            (home / day / name).write_text(text)
            partition = {"Values": [day], "StorageDescriptor": storage(home / day, **columns)}
            glue.create_partition(DatabaseName="trino_raw", TableName="clicks", PartitionInput=partition)

        # One view as Trino and Athena store it, and one as Hive does. Both know the database as trino_raw.
        sql = "SELECT page FROM trino_raw.clicks WHERE day = 'tue'"
        definition = {"originalSql": sql, "catalog": "lake", "schema": "trino_raw", "runAsInvoker": True}
        definition["columns"] = [{"name": "page", "type": "varchar"}]
        encoded = base64.b64encode(json.dumps(definition).encode()).decode()
        hive_sql = "SELECT `clicks`.`page` FROM `trino_raw`.`clicks` WHERE `clicks`.`day` = 'tue'"
        views = {
            "pages": (
                f"/* Presto View: {encoded} */",
                "/* Presto View */",
                {"presto_view": "true", "comment": "Presto View"},
            ),
            "hive_pages": (sql, hive_sql, {}),
        }
        for name, (original, expanded, parameters) in views.items():
            view = {"Name": name, "TableType": "VIRTUAL_VIEW", "Owner": "ann", "Parameters": parameters}
            view |= {"ViewOriginalText": original, "ViewExpandedText": expanded}
            view["StorageDescriptor"] = {"Columns": [{"Name": "page", "Type": "string"}]}
            glue.create_table(DatabaseName="trino_raw", TableInput=view)


@pytest.fixture(scope="module")
def trino_lake(starting_trino, metastore, moto_url, tmp_path_factory):
    """For one module only: its databases stay in the shared metastore and in moto."""
    lake = Lake(starting_trino, metastore, moto_url, tmp_path_factory.mktemp("lake"))
    try:
        lake.connect(metastore)
        # Glue's tables answer 503 until its links have been looked for.
        plugin = Plugin(lake.gateway, "secret-of-trino")
        eventually(lambda: plugin.filters("trino", "lake.aws__trino_raw.clicks") != 503)
        with lake.asking():
            yield lake
    finally:
        lake.gateway.stop()
