import os
import re
import subprocess
import sys
from importlib.metadata import entry_points

import pytest

from metagate.catalog.ownership.file import read_team_file
from metagate.gateway.config import read_config
from metagate.policy.files import read_policy


def run(*arguments, cwd):
    command = [sys.executable, "-m", "metagate", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=60)


def test_init_writes_files_that_work_and_whose_every_example_is_valid(tmp_path, monkeypatch):
    assert run("init", cwd=tmp_path).returncode == 0
    config = tmp_path / "metagate.yaml"
    assert read_config(config).mounts == {}
    assert read_policy(tmp_path / "policy.yaml").warnings == []
    teams = read_config(config).settings.teams.file
    assert [team.name for team in read_team_file(teams)] == ["data-platform"]
    teams.write_text(teams.read_text().replace("\n  # ", "\n  "))
    assert [team.successor for team in read_team_file(teams)] == ["payments", "", ""]

    text = re.sub(r"(?m)^  # (?=[\w-]+:|  )", "  ", config.read_text())
    for name in re.findall(r"\$\{env:(\w+)", text):
        monkeypatch.setenv(name, "secret")
    config.write_text(text)
    used = {settings.adapter for settings, _ in read_config(config).mounts.values()}
    assert used == entry_points(group="metagate.adapters").names - {"datacatalog"}


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "policy.yaml").write_text("rules: []")
    assert run("init", cwd=tmp_path).returncode == 0
    (tmp_path / "metagate.yaml").write_text("mine")
    result = run("init", cwd=tmp_path)
    assert (result.returncode, "already exists" in result.stderr) == (2, True)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())[:2]] == ["mine", "rules: []"]


@pytest.mark.parametrize(("name", "cause"), [("../up", "lower-case words"), ("hive", "already installed")])
def test_a_bad_adapter_name_is_refused(tmp_path, name, cause):
    result = run("adapter", "new", name, cwd=tmp_path)
    assert (result.returncode, cause in result.stderr, os.listdir(tmp_path)) == (2, True, [])


@pytest.mark.parametrize("command", ["serve", "mounts check"])
def test_without_a_configuration_the_first_commands_point_to_init(metagate, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shown = metagate(*command.split())
    assert (shown.code, "metagate init" in shown.err) == (2, True)
