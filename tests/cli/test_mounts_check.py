import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.servers.processes import free_port

pytestmark = pytest.mark.real


def check(folder, mounts, *arguments, **options):
    (folder / "metagate.yaml").write_text(json.dumps({"mounts": mounts}, indent=1))
    command = [sys.executable, "-m", "metagate", "mounts", "check", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, **options)


def shop(folder):
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id INTEGER)")
    return {"adapter": "sql", "url": "sqlite:///shop.db"}


def test_each_failure_is_explained_in_the_users_terms(tmp_path, fake_glue):
    # An environment without the extras: importing their packages fails.
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(
        "import sys; sys.modules.update(deltalake=None, pyiceberg=None)"
    )
    fake_glue.add_table("sales", "orders", account="444455556666")
    fake_glue.forbidden_accounts.add("444455556666")
    port = free_port()
    mounts = {
        "shop": shop(tmp_path),
        "empty": {"adapter": "sql", "url": "sqlite:///shop.db", "exclude": "*.*"},
        "address": {"adapter": "hive", "uri": f"thrift://127.0.0.1:{port}"},
        "permission": {
            "adapter": "glue",
            "region": "eu-west-1",
            "endpoint_url": fake_glue.url,
            "catalog_id": "444455556666",
        },
        "credentials": {
            "adapter": "glue",
            "region": "eu-west-1",
            "endpoint_url": fake_glue.url,
            "profile": "none",
        },
        "extra": {"adapter": "delta", "root": "tables"},
        "other": {"adapter": "iceberg", "type": "rest", "uri": f"http://127.0.0.1:{port}"},
        "typo": {"adapter": "sql", "uri": "sqlite:///shop.db"},
    }
    result = check(tmp_path, mounts, "--json", env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    found = {
        mount["name"]: f"{mount['status']}: {mount['detail']}"
        for mount in json.loads(result.stdout)["mounts"]
    }
    assert (result.returncode, result.stderr) == (1, "")
    assert found["shop"] == "ok: read shop.main.orders"
    assert found["empty"].startswith("warning: it answers, but no asset was found")
    for name, cause in {
        "address": f"127.0.0.1:{port}",
        "permission": "allow glue:GetDatabases",
        "credentials": "profile",
        "extra": "pip install 'metagate[delta]'",
        "other": "pip install 'metagate[iceberg]'",
        "typo": 'did you mean "url"?',
    }.items():
        assert found[name].startswith("failed: ")
        assert cause in found[name]


def test_only_the_named_mounts_are_tried(tmp_path):
    mounts = {"shop": shop(tmp_path), "gone": {"adapter": "sql", "url": "sqlite:///gone.db"}}
    result = check(tmp_path, mounts, "shop")
    assert (result.returncode, result.stdout.splitlines()[1:]) == (0, ["shop  ok      read shop.main.orders"])
    assert 'did you mean "shop"?' in check(tmp_path, mounts, "shpo").stderr
