"""Each YAML example goes through the reader of its kind of file. No source is contacted."""

import hashlib
import re
import time

import pytest
import yaml

from load_tests.inputs import read_requests, read_slos
from metagate.catalog.directory_file import read_members
from metagate.catalog.ownership.file import read_team_file
from metagate.catalog.registration.definitions import BUILT_IN
from metagate.cli.registration_files import RegistrationFiles
from metagate.cli.rule_files import read_rules
from metagate.gateway.config import read_plan
from metagate.gateway.mount_plans import MountPlan
from metagate.policy.expectations import run_expectations
from metagate.policy.files import read_policy
from metagate.policy.schema import PolicyFile
from tests.docs.exemptions import exemption
from tests.docs.pages import blocks
from tests.servers.certificates import Authority

# What a section may refer to without showing it.
SURROUNDINGS = {
    "mounts": "{lake: {adapter: hive, uri: 'thrift://metastore:9083'}, shop: {adapter: sql, url: 'sqlite:///a'},"
    " mesh: {adapter: consul, url: 'http://consul:8500'}}",
    "thrift": "{listeners: {address: '127.0.0.1:9083'}}",
}
VARIABLES = {
    "BILLING_URL": "postgresql://metagate@db/billing",
    "STORE_URL": "postgresql://metagate@db/metagate",
    "SCHEMA_BOT_SECRET": f"whsec_{'c2VjcmV0' * 4}",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the files that the examples name."""
    folder = tmp_path_factory.mktemp("examples")
    (folder / "certs").mkdir()
    authority = Authority(folder / "certs")
    server = authority.issue("server", hosts=["localhost"])
    for name in ("clients.pem", "engines.pem"):
        (folder / name).write_bytes(authority.root.pem.read_bytes())
    for file in (server.pem, server.key):
        file.rename(folder / file.name)
    for name in ("directory.yaml", "teams.yaml", "metagate.keytab"):
        (folder / name).touch()
    (folder / "policy.yaml").write_text(blocks("yaml", pages=["docs/policy.md"])[0].text)
    return folder


def check_configuration(path):
    text = path.read_text()
    shown = yaml.safe_load(text)
    wanted = {"mounts"} | ({"thrift"} if "trino" in shown else set())
    path.write_text(text + "".join(f"{key}: {SURROUNDINGS[key]}\n" for key in wanted - shown.keys()))
    plan = read_plan(path)
    faults = [str(one) for one in plan.mount_plans.values() if not isinstance(one, MountPlan)]
    # Only `make test-real` installs the one for Kerberos.
    assert [*plan.problems, *(one for one in faults if "Kerberos needs an extra" not in one)] == []


def check_policy(path):
    assert read_policy(path).rules


def check_policy_tests(path):
    outcomes = run_expectations(path, None, {}, time.time())
    assert [outcome.differences for outcome in outcomes if outcome.differences] == []


def check_condition(path):
    path.write_text(f"id: example\neffect: filter\nresource: lake\nprincipals: ['*']\n{path.read_text()}")
    read_rules(path)


def check_registration(path):
    assert RegistrationFiles([path], None).registrations(BUILT_IN.values())


BY_NAME = {"teams.yaml": read_team_file, "slos.yaml": read_slos, "requests.yaml": read_requests}
BY_KEY = {
    "tests": check_policy_tests,
    "where": check_condition,
    "deploy": check_registration,
    "users": read_members,
    **dict.fromkeys(PolicyFile.known_keys, check_policy),
}


@pytest.mark.parametrize("block", blocks("yaml"), ids=str)
def test_the_product_reads_the_example(block, folder, monkeypatch):
    data = yaml.safe_load(block.text)
    assert isinstance(data, dict | list)
    if exemption(block):
        return
    for name in re.findall(r"\$\{env:(\w+)\}", block.text):
        monkeypatch.setenv(name, VARIABLES.get(name, hashlib.sha256(name.encode()).hexdigest()))
    path = folder / "example.yaml"
    path.write_text(block.text)
    read = BY_NAME.get(block.file_name) or next((BY_KEY[key] for key in BY_KEY if key in data), None)
    (read or check_configuration)(path)
