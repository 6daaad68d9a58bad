"""What the tests of `check` share: a server with a SQLite source, and an address at which none answers."""

import json
import socket
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from tests.catalog.registration.deploys import Deploys, asset

POLICY = """
owners:
  - {resource: bi, owner: "group:bi"}
rules:
  - {id: see, effect: allow, actions: [describe], principals: ["*"]}
  - {id: alter, effect: allow, actions: [alter], resource: shop, principals: ["user:dev"]}
  - {id: govern, effect: allow, actions: [govern], resource: shop, principals: ["user:gus"]}
  - {id: vault, effect: deny, actions: [describe], resource: vault, principals: ["*"], except: ["user:dev"]}
  - {id: secret, effect: deny, actions: [describe], resource: "shop.main.secret*", principals: ["*"]}
  - {id: ssn, effect: deny, actions: [describe], columns: [ssn], principals: ["user:ana"]}
"""
_NUMBERS = count()


def record(*fields):
    spelled = [{"name": one, "type": "string"} if isinstance(one, str) else one for one in fields]
    return json.dumps({"type": "record", "name": "Row", "fields": spelled})


class Shop:
    """Its mount is never crawled."""

    def __init__(self, serve, folder, **settings):
        self.database, self.settings = folder / "shop.db", settings
        self.run("")
        mounts = {"shop": {"adapter": "sql", "url": f"sqlite:///{self.database}", "ttl": "1ms"}}
        self.start = lambda: serve(mounts, POLICY, folder=folder, settings=settings)
        self.gateway = self.start()

    def run(self, statements):
        with closing(sqlite3.connect(self.database)) as connection:
            connection.executescript(statements)

    def table(self, spelled="id INTEGER, email TEXT, note TEXT", start="t"):
        self.run(f"CREATE TABLE {(own := f'{start}{next(_NUMBERS)}')} ({spelled})")
        return f"shop.main.{own}"

    def reader(self, name, *columns, under="bi"):
        board = f"{under}.board{next(_NUMBERS)}"
        self.register(asset(board, "dashboard", reads=[{"name": name, "columns": columns}]))
        return board

    def register(self, *assets):
        Deploys(self.gateway).register(*assets)

    def topic(self, schema, kind="AVRO"):
        own, headers = f"topic{next(_NUMBERS)}", {"Content-Type": "application/json"}
        body = json.dumps({"schema": schema, "schemaType": kind}).encode()
        status, reply = self.gateway.request(f"/registry/subjects/{own}-value/versions", body, headers)
        assert status == 200, reply
        return f"topics.{own}"


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("METAGATE_STATE_DIR", str(tmp_path / "state"))
    return tmp_path


@pytest.fixture
def down():
    """The options for a server that is down, without the second of retries."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield "--address", f"127.0.0.1:{held.getsockname()[1]}", "--check-timeout", "20ms"


def proposing(name, text, file="change.sql"):
    """The arguments of a check. `{}` in SQL stands for the table."""
    with open(file, "w") as stream:
        stream.write(text.format(name.rpartition(".")[2]) if file.endswith(".sql") else text)
    return "check", name, "--schema", file
