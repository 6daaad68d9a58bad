"""dbt's tests, as checks on what they test."""

import re
from contextlib import suppress
from datetime import datetime

from metagate.lineage.dbt.artifacts import Artifacts, Node
from metagate.lineage.dbt.facts import tidy, unquoted
from metagate.v1.model_pb2 import Check

# `dbt docs generate` and `dbt compile` give `success` to a test that they only compiled.
_OUTCOMES = {"pass": "passed", "warn": "warned", "fail": "failed", "error": "failed"}


def checks_by_node(artifacts: Artifacts) -> dict[str, list[Check]]:
    found: dict[str, list[Check]] = {}
    for key, test in sorted(artifacts.nodes.items()):
        if test.resource_type != "test":
            continue
        check = Check(name=tidy(test.name), column=unquoted(test.column_name or ""))
        if (result := artifacts.results.get(key)) and result.status in _OUTCOMES:
            check.outcome = _OUTCOMES[result.status]
            with suppress(IndexError, ValueError, OverflowError):
                check.time.FromDatetime(datetime.fromisoformat(result.timing[-1].completed_at or ""))
        for tested in _tested(test, artifacts):
            found.setdefault(tested, []).append(check)
    return found


def _tested(test: Node, artifacts: Artifacts) -> list[str]:
    """`relationships` depends on two nodes and tests one. A test written as SQL tests all that it reads."""
    if test.attached_node:
        return [test.attached_node]
    arguments = (test.test_metadata or {}).get("kwargs")
    model = arguments.get("model") if isinstance(arguments, dict) else None
    named = re.findall(r"'([^']+)'", str(model))
    parents = {key: artifacts.nodes[key] for key in test.parents if key in artifacts.nodes}
    meant = [key for key, node in parents.items() if named in ([node.name], [node.source_name, node.name])]
    return meant or list(parents)
