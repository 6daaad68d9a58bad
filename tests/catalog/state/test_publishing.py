"""Policy files reach the store whole, and hold up other writes only for what changed."""

import json
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from metagate.catalog.state.entries import FILE_RULES
from metagate.catalog.state.publishing import publish
from metagate.policy.files import read_policy


@pytest.fixture
def policy(tmp_path):
    def make(**resources):
        rules = [
            {"id": name, "effect": "allow", "actions": ["select"], "principals": ["*"], "resource": resource}
            for name, resource in resources.items()
        ]
        (file := tmp_path / "policy.json").write_text(json.dumps({"rules": rules}))
        return read_policy(file)

    return make


def resources_in(store):
    with store.view() as view:
        return {rule.id: rule.resource for _, rule in FILE_RULES.under(view, "")}


@pytest.mark.parametrize("pruned", [False, True])
def test_files_replace_those_that_another_replica_loaded_a_moment_before(store, policy, monkeypatch, pruned):
    publish(store, policy(a="x", b="x", c="x", d="x"), "one", edited=True)

    def overtaken(intent):
        monkeypatch.undo()
        publish(store, policy(a="y", c="y", d="x", theirs="y"), "two", edited=True)
        if pruned:
            store.prune(float("inf"), 0)
        return store.write(intent)

    monkeypatch.setattr(store, "write", overtaken)
    publish(store, policy(a="x", b="x", c="z", ours="z"), "one", edited=True)
    assert resources_in(store) == {"a": "x", "b": "x", "c": "z", "ours": "z"}


def test_one_edit_takes_no_more_statements_under_the_lock_in_a_large_policy(store, policy, monkeypatch):
    write, statements = store.write, []

    @contextmanager
    def counted(intent):
        statements.append(ran := [])
        with write(intent) as transaction:
            event.listen(transaction.connection, "before_cursor_execute", lambda *_: ran.append(1))
            yield transaction

    monkeypatch.setattr(store, "write", counted)
    for size in (10, 2_000):
        rules = {f"r{number}": "x" for number in range(size)}
        publish(store, policy(**rules), "one", edited=True)
        publish(store, policy(**rules | {"r0": "y"}), "one", edited=True)
        assert resources_in(store) == rules | {"r0": "y"}
    assert len(statements[1]) == len(statements[3]) > 0
