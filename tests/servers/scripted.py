"""An adapter that does what a JSON file says, installed through an entry point like any outside one."""

import itertools
import json
import os
import time
from contextlib import suppress
from pathlib import Path

import pytest
from google.protobuf.json_format import ParseDict
from pydantic import SecretStr

from metagate import adapters
from metagate.model.names import parse_name
from tests.servers.processes import eventually

_FOLLOWERS = itertools.count()


class ScriptedConfig(adapters.AdapterConfig):
    script: adapters.LocalPath
    password: SecretStr | None = None


class ScriptedAdapter(adapters.Adapter[ScriptedConfig]):
    config_class = ScriptedConfig
    case = adapters.Case.INSENSITIVE
    abilities = frozenset({adapters.Ability.PARTITIONS, adapters.Ability.CHANGES})
    watch_interval = None

    def __init__(self, config):
        super().__init__(config)
        # A file for each follower: every worker has one, and so has each background job.
        self._cursor = config.script.with_suffix(f".cursor-{os.getpid()}-{next(_FOLLOWERS)}")
        self._closed = False

    def close(self):
        self._closed = True
        self._cursor.unlink(missing_ok=True)

    def list_children(self, path, call):
        assets = self._begin("list", path, call)
        children = {
            name[len(path)]: "namespace" if len(name) > len(path) + 1 else asset.get("kind", "table")
            for name, asset in assets.items()
            if name[: len(path)] == path and len(name) > len(path)
        }
        if path and not children and path not in assets:
            raise adapters.NotFound("the source's own words")
        gaps = json.loads(self.config.script.read_text())["gaps"]
        return adapters.Listing([adapters.Child(*child) for child in children.items()], gaps)

    def read_changes(self, cursor, call):
        script = json.loads(self.config.script.read_text())
        if script["mode"] == "down":
            raise adapters.Unavailable("down")
        new = script["changes"][int(cursor) :] if cursor else []
        self._cursor.write_text(cursor)
        if self._closed:
            self.close()
        changes = [adapters.Change(kind, *map(parse_name, names)) for kind, *names in new]
        return adapters.ChangePage(changes, str(len(script["changes"])))

    def get_asset(self, path, call):
        assets = self._begin("get", path, call)
        if self.case is adapters.Case.INSENSITIVE:
            assets = {tuple(map(str.lower, name)): asset for name, asset in assets.items()} | assets
        if path in assets:
            if assets[path].get("refused"):
                raise adapters.SourceRefused("this one is forbidden")
            return ParseDict({"kind": "table"} | assets[path], adapters.Asset(), ignore_unknown_fields=True)
        if any(name[: len(path)] == path for name in assets):
            return adapters.Asset(kind="namespace", comment="a database")
        raise adapters.NotFound("the source's own words")

    def list_partitions(self, path, query, call):
        from metagate.formats.partition_values import matches

        rows = self._begin("partitions", path, call)[path]["partitions"]
        if query.condition:
            rows = [row for row in rows if matches(query.condition, dict(zip(query.keys, row, strict=True)))]
        start = int(query.page_token or 0)
        end = start + query.page_size
        page = [adapters.Partition(values=row) for row in rows[start:end]]
        return adapters.PartitionPage(page, str(end) if end < len(rows) else "")

    def _begin(self, what, path, call):
        script = json.loads(self.config.script.read_text())
        self._record(f"{what} {'.'.join(path)}")
        match script["mode"]:
            case "down":
                raise adapters.Unavailable(f"login with {self.config.password.get_secret_value()} failed")
            case "denied":
                raise adapters.SourceRefused("access denied")
            case "crash":
                raise RuntimeError(f"driver text with {self.config.password.get_secret_value()}")
            case "slow":
                call.sleep(0.5)
            case "hang":
                with call.on_cancel(lambda: self._record("cancelled")):
                    call.sleep(600)
            case "stuck":
                time.sleep(600)
        return {parse_name(name): asset for name, asset in script["assets"].items()}

    def _record(self, line):
        with self.config.script.with_suffix(".calls").open("a") as calls:
            calls.write(line + "\n")


class Script:
    """The test's end: sets what the source holds and how it behaves, and sees its calls."""

    def __init__(self, path, assets):
        self.path = path
        self.assets = assets
        self.gaps = []
        self.changes = []
        self._followers = 2
        path.with_suffix(".calls").touch()
        self.behave("up")

    def behave(self, mode):
        draft = self.path.with_suffix(".draft")
        draft.write_text(
            json.dumps({"mode": mode, "assets": self.assets, "gaps": self.gaps, "changes": self.changes})
        )
        draft.replace(self.path)

    def announce(self, *changes):
        """Put changes on the feed, and wait until a worker and the jobs have all taken them."""
        self.changes += changes
        self.behave("up")
        end = str(len(self.changes))
        eventually(lambda: len(found := list(self._cursors())) >= self._followers and set(found) == {end})

    def _cursors(self):
        """Where each living follower last read from, which it does once it has handled all before."""
        for file in self.path.parent.glob(f"{self.path.stem}.cursor-*"):
            with suppress(ProcessLookupError, FileNotFoundError):
                os.kill(int(file.suffix.split("-")[1]), 0)
                yield file.read_text()

    def mount(self, **options):
        if options.get("watch"):
            self._followers = 3 if options.get("import_tags") else 2
        return {"adapter": "scripted", "script": str(self.path), "password": "hunter2", **options}

    def calls(self):
        return self.path.with_suffix(".calls").read_text().splitlines()


def table(*names, **fields):
    return {"columns": [{"name": name, "type": "string"} for name in names], **fields}


@pytest.fixture(scope="session")
def scripted_environment(tmp_path_factory):
    """The environment for a server that can mount `scripted`."""
    return environment_in(tmp_path_factory.mktemp("site"))


def environment_in(site):
    (info := site / "scripted-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: scripted\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[metagate.adapters]\nscripted = {__name__}:ScriptedAdapter\n")
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(Path(__file__).parents[2])])}
