"""The package as users get it: installed in an environment of its own, away from the checkout."""

import runpy
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from metagate.v1.catalog_pb2 import ResolveRequest
from tests.servers.glue import glue_client
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]
POLICY = """
rules:
  - {id: read, effect: allow, actions: select, principals: "*", where: "region = 'EU'"}
  - {id: hide, effect: mask, mask: redact, columns: email, principals: "*"}
"""


def run(*command, cwd):
    subprocess.run([str(part) for part in command], cwd=cwd, check=True, timeout=280)


def from_wheel(folder):
    run(*UV, "build", "--out-dir", folder / "dist", cwd=ROOT)
    return next(folder.glob("dist/*.whl"))


def from_git(folder):
    """A repository of the files as they are now, so that uncommitted work is tested too."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / "repository" / name)
    git = ["git", "-c", "user.name=tests", "-c", "user.email=tests@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot"]):
        run(*git, *arguments, cwd=folder / "repository")
    return f"git+file://{folder}/repository"


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_the_installed_command_does_the_main_job(package, tmp_path, serve, spark_tables, moto_url):
    run(*UV, "venv", "--python", sys.executable, "environment", cwd=tmp_path)
    pins = ROOT / "requirements/dev.txt"
    run(
        *UV,
        "pip",
        "install",
        "--python",
        "environment",
        "--constraint",
        pins,
        package(tmp_path),
        cwd=tmp_path,
    )
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.execute("CREATE TABLE orders (email TEXT, region TEXT)")
    glue, database = glue_client(moto_url), package.__name__
    glue.create_database(DatabaseInput={"Name": database})
    table = {"Name": "orders", "StorageDescriptor": {"Columns": [{"Name": "email", "Type": "string"}]}}
    glue.create_table(DatabaseName=database, TableInput=table)
    mounts = {
        "lake": {"adapter": "hive", "uri": spark_tables.uri, "timeout": "60s"},
        "aws": {
            "adapter": "glue",
            "region": "eu-west-1",
            "endpoint_url": moto_url,
            "lake_formation_tags": False,
        },
        "shop": {"adapter": "sql", "url": "sqlite:///shop.db"},
    }
    gateway = serve(mounts, POLICY, tmp_path, program=[tmp_path / "environment/bin/metagate"], cwd="/")

    names = ["lake.sales.orders", f"aws.{database}.orders", "shop.main.orders"]
    request = ResolveRequest(principal={"user": "u"}, names=names)
    decisions = [result.decision for result in gateway.catalog.Resolve(request).results]
    assert [(d.allowed, d.masks[0].kind, d.row_filter) for d in decisions] == [
        (True, "redact", "region = 'EU'")
    ] * 3
    assert [gateway.request(path)[0] for path in ("/", "/console/vendor/preact.js")] == [200, 200]

    gateway.write_policy("rules: []")
    assert eventually(lambda: gateway.catalog.Resolve(request).results[0].error.code) == "not_found"


def test_a_generated_adapter_passes_its_tests_and_is_read_through_grpc(tmp_path, serve):
    run(*UV, "venv", "--python", sys.executable, "environment", cwd=tmp_path)
    install = [
        *UV,
        "pip",
        "install",
        "--python",
        "environment",
        "--constraint",
        ROOT / "requirements/dev.txt",
    ]
    wheel, programs = from_wheel(tmp_path), tmp_path / "environment/bin"
    run(*install, wheel, cwd=tmp_path)
    run(programs / "metagate", "adapter", "new", "acme-catalog", cwd=tmp_path)
    package = tmp_path / "metagate-acme-catalog"
    run(*install, wheel, f"{package}[test]", cwd=tmp_path)
    run(programs / "pytest", "-q", "-W", "error", cwd=package)

    with runpy.run_path(package / "tests/conftest.py")["FakeSource"]() as source:
        source.add_table("sales", "orders")
        threading.Thread(target=source.serve_forever, daemon=True).start()
        try:
            mounts = {"acme": {"adapter": "acme-catalog", "url": f"http://127.0.0.1:{source.server_port}"}}
            gateway = serve(mounts, POLICY, program=[programs / "metagate"], cwd="/")
            request = ResolveRequest(principal={"user": "u"}, names=["acme.sales.orders"])
            [result] = gateway.catalog.Resolve(request).results
        finally:
            source.shutdown()
    assert [column.type for column in result.asset.columns] == ["int64", "varchar(80)"]
    assert [mask.column for mask in result.decision.masks] == ["email"]
