import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.real

POLICY = """\
rules:
  - {id: read, effect: allow, actions: select, resource: lake.sales, principals: group:analysts,
     where: "level <= :level AND code = :code", expires: 2030-01-01T00:00:00Z}
  - {id: hide, effect: mask, mask: hash, columns: email, principals: "*"}
"""
TESTS = """\
policy: policy.yaml
case: {lake: insensitive}
tests:
  - id: analysts read masked rows
    principal: {groups: analysts, attributes: {level: 3, code: "7"}}
    resource: lake.SALES.orders
    columns: [id, email]
    at: 2029-01-01T00:00:00Z
    expect: {allowed: true, masks: {email: hash}, row_filter: "level <= 3 AND code = '7'"}
  - id: access ends
    principal: {groups: analysts}
    resource: lake.sales.orders
    at: 2031-01-01T00:00:00Z
    expect: {allowed: false}
"""


@pytest.fixture
def run(tmp_path):
    def run(*arguments, policy=POLICY, tests=TESTS):
        (tmp_path / "policy.yaml").write_text(policy)
        (tmp_path / "policy.test.yaml").write_text(tests)
        command = [sys.executable, "-m", "metagate", "policy", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    return run


def test_check_accepts_a_valid_policy_and_warns_of_an_unknown_mount(run, tmp_path):
    (tmp_path / "metagate.yaml").write_text(
        "policy: policy.yaml\nmounts: {lakes: {adapter: sql, url: 'sqlite:///a.db'}}"
    )
    result = run("check", "--config", "metagate.yaml")
    assert (result.returncode, result.stdout.endswith("is valid: 2 rules\n")) == (0, True)
    assert 'no mount is named "lake"' in result.stderr


def test_check_lists_every_problem_and_exits_with_2(run):
    result = run(
        "check", "policy.yaml", "--json", policy=POLICY.replace("hash", "hsh").replace("select", "selct")
    )
    report = json.loads(result.stdout)
    assert (result.returncode, report["valid"]) == (2, False)
    assert [problem.split(": ")[0] for problem in report["problems"]] == ["policy.yaml:2", "policy.yaml:4"]


def test_expected_decisions_pass(run):
    result = run("test", "policy.test.yaml")
    assert (result.returncode, result.stdout) == (0, "2 passed, 0 failed\n")


def test_a_changed_decision_fails_with_the_difference(run):
    result = run("test", "policy.test.yaml", policy=POLICY.replace("mask: hash", "mask: redact"))
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        'policy.test.yaml:4: test "analysts read masked rows" failed',
        '  masks: expected {"email": "hash"}, got {"email": "redact"}',
        "1 passed, 1 failed",
    ]


def test_a_misspelt_expectation_is_an_error_rather_than_a_pass(run):
    result = run("test", "policy.test.yaml", tests=TESTS.replace("masks:", "mask:"))
    assert result.returncode == 2
    assert 'policy.test.yaml:9: test "analysts read masked rows": expect: unknown key "mask"' in result.stderr


def test_the_configuration_gives_the_mounts_case_rules(run, tmp_path):
    (tmp_path / "metagate.yaml").write_text("mounts: {lake: {adapter: sql, url: 'sqlite:///a.db'}}")
    tests = TESTS.replace("case: {lake: insensitive}\n", "")
    assert run("test", "policy.test.yaml", tests=tests).returncode == 1
    assert run("test", "policy.test.yaml", "--config", "metagate.yaml", tests=tests).returncode == 0
