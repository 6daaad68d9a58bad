"""The real dbt, on DuckDB, and small manifests made without it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.servers.processes import missing

PROFILES = {"shop": {"target": "t", "outputs": {"t": {"type": "duckdb", "path": "shop.duckdb"}}}}


def write_project(folder, files, first_statement):
    """`files` holds text, or a dict for a YAML file."""
    project = {"name": "shop", "profile": "shop", "flags": {"send_anonymous_usage_stats": False}}
    project["on-run-start"] = first_statement
    for name, content in ({"dbt_project.yml": project, "profiles.yml": PROFILES} | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def run_dbt(folder, *arguments):
    program = Path(sys.prefix, "dbt", "bin", "dbt")
    if not program.exists():
        missing("dbt")
    own = {name: value for name, value in os.environ.items() if not name.startswith(("DBT_", "PYTHON"))}
    environment = own | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_PROFILES_DIR": str(folder)}
    return subprocess.run([program, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


def node(key, *parents, **fields):
    """`key` is like `model.orders`, as `parents` are."""
    kind, _, name = key.partition(".")
    usual = {"resource_type": kind, "name": name, "package_name": "p", "database": "db", "schema": "main"}
    return key, usual | {"depends_on": {"nodes": list(parents)}} | fields


def write_manifest(folder, *nodes, version=12, project="p"):
    url = f"https://schemas.getdbt.com/dbt/manifest/v{version}.json"
    manifest = {"metadata": {"dbt_schema_version": url, "project_name": project, "adapter_type": "duckdb"}}
    manifest["nodes"] = {}
    for key, fields in nodes:
        kind = fields["resource_type"]
        section = "nodes" if kind in ("model", "seed", "snapshot", "test") else f"{kind}s"
        manifest.setdefault(section, {})[key] = fields
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder
