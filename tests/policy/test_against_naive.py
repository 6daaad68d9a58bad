import itertools
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from metagate.policy.decisions import decide
from metagate.policy.explanations import explain
from metagate.policy.visibility import may_list, permits
from tests.policy.naive import STRENGTH, Naive
from tests.policy.policies import NOW, load, question
from tests.policy.random_policies import (
    ACTIONS,
    COLUMNS,
    GROUPS,
    LEVELS,
    TYPES,
    random_inferred,
    random_links,
    random_name,
    random_policy,
)


@pytest.fixture(scope="module")
def rows_where():
    """Filters are compared by the rows that they let through, not by their text."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (p, q, r)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?)", itertools.product([0, 1], repeat=3))

        def select(condition, attributes=None):
            if ":level" in condition and not attributes:
                return set()
            return set(database.execute(f"SELECT * FROM t WHERE {condition}", attributes or {}))

        yield select


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 150), marks=pytest.mark.real)])
def test_the_index_decides_as_the_naive_evaluator_does(tmp_path, rows_where, seeds):
    seen = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        policy = random_policy(rng)
        links = random_links(rng) if seed % 2 else []
        policy["inferred"] = random_inferred(rng) if seed % 3 else []
        index = load(tmp_path, policy, links)
        for _ in range(60):
            principal = {"user": rng.choice("uvw"), "groups": rng.sample(GROUPS, rng.randint(0, 3))}
            attributes = rng.choice([{}, {"level": 0}, {"level": 1}])
            resource = random_name(rng, rng.choice([1, 2, 3, 3, 3, 4]))
            action = rng.choice(ACTIONS)
            columns = rng.sample(COLUMNS, rng.choice([0, 1, 2, 4]))
            types = {column: rng.choice(TYPES) for column in columns if rng.random() < 0.7}
            asked = question(
                resource, columns, action=action, attributes=attributes, types=types, **principal
            )
            context = f"seed {seed}: {principal} {attributes} {action} {resource} {columns} {types}"

            naive = Naive(policy, {"lake"}, principal, resource, NOW)
            expected = naive.decide(action, columns, types, links)
            verdict = decide(index, asked, NOW)

            assert (verdict.allowed, list(verdict.denied_columns)) == (
                expected["allowed"],
                expected["denied"],
            ), context
            assert {column: kind for column, kind, _ in verdict.masks} == expected["masks"], context
            if verdict.allowed or len(verdict.denied_columns) < len(columns):
                rows = rows_where("TRUE")
                for clause in expected["rows"]:
                    rows &= set().union(*(rows_where(where, attributes) for where in clause))
                assert rows_where(verdict.row_filter or "TRUE") == rows, context
            explained = explain(index, asked, NOW)
            assert explained.verdict == verdict, context
            assert [rule.id for rule in explained.rules] == verdict.rule_ids, context
            partly = 0 < len(verdict.denied_columns) < len(columns)
            seen.update(allowed=+verdict.allowed, partly=+partly, masked=+bool(verdict.masks))
            seen.update(filtered=+bool(verdict.row_filter), denied=+(not verdict.allowed))
            seen.update(linked=+bool(naive.targets(links)))
    assert min(seen.values()) > 2 * len(seeds), f"the generator no longer reaches every outcome: {seen}"


def test_inferred_tags_only_restrict(tmp_path, rows_where):
    stricter = 0
    for seed in range(40):
        rng = random.Random(seed)
        policy = random_policy(rng)
        plain, tagged = load(tmp_path, policy), load(tmp_path, policy | {"inferred": random_inferred(rng)})
        for _ in range(60):
            columns, groups = rng.sample(COLUMNS, rng.randint(0, 1)), rng.sample(GROUPS, 2)
            asked = question(random_name(rng, 3), columns, action=rng.choice(ACTIONS), groups=groups)
            before, after = decide(plain, asked, NOW), decide(tagged, asked, NOW)
            stricter += before != after
            assert may_list(tagged, asked.subject, asked.path[:2], NOW) <= may_list(
                plain, asked.subject, asked.path[:2], NOW
            )
            if after.allowed:
                weaker, stronger = (
                    [STRENGTH.index(kind) for _, kind, _ in one.masks] for one in (before, after)
                )
                assert before.allowed, f"seed {seed}"
                assert weaker <= stronger, f"seed {seed}"
                assert rows_where(after.row_filter or "TRUE") <= rows_where(before.row_filter or "TRUE")
    assert stricter > 20


def test_the_order_of_rules_changes_nothing(tmp_path):
    for seed in range(30):
        rng = random.Random(seed)
        policy = random_policy(rng)
        forward, backward = (
            load(tmp_path, policy),
            load(tmp_path, {key: items[::-1] for key, items in policy.items()}),
        )
        for _ in range(30):
            asked = question(
                random_name(rng, 3), rng.sample(COLUMNS, 3), groups=GROUPS, attributes={"level": 1}
            )
            assert decide(forward, asked, NOW) == decide(backward, asked, NOW), f"seed {seed}"


def test_a_plain_allow_decides_as_one_that_has_a_condition_to_check(tmp_path):
    for seed in range(30):
        rng = random.Random(seed)
        policy, links = random_policy(rng), random_links(rng) if seed % 2 else []
        expiring = [{"expires": "2040-01-01T00:00:00Z"} | rule for rule in policy["rules"]]
        plain, checked = load(tmp_path, policy, links), load(tmp_path, policy | {"rules": expiring}, links)
        for _ in range(40):
            columns, groups = rng.sample(COLUMNS, rng.randint(0, 3)), rng.sample(GROUPS, 2)
            asked = question(random_name(rng, 3), columns, action=rng.choice(ACTIONS), groups=groups)
            assert decide(plain, asked, NOW) == decide(checked, asked, NOW), f"seed {seed}"


def test_whatever_may_be_described_can_be_reached_by_listing_its_ancestors(tmp_path):
    reached = 0
    for seed in range(150):
        rng = random.Random(seed)
        policy = random_policy(rng)
        # A deny that turns on the owner can hide an ancestor and still lift lower down, under another owner.
        policy["rules"] = [
            rule for rule in policy["rules"] if rule["effect"] != "deny" or "owner" not in str(rule)
        ]
        index = load(tmp_path, policy, random_links(rng) if seed % 2 else [])
        subject = question("lake", groups=rng.sample(GROUPS, 1)).subject
        for path in itertools.product(*LEVELS[:3]):
            if permits(index, subject, "describe", path, NOW):
                reached += 1
                assert may_list(index, subject, path[:1], NOW), f"seed {seed}: {path}"
                assert may_list(index, subject, path[:2], NOW), f"seed {seed}: {path}"
    assert reached > 1000
