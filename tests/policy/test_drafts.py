import itertools
import random

import pytest
from msgspec.structs import replace

from metagate.policy.decisions import decide
from metagate.policy.drafts import Draft
from metagate.policy.facts import Facts
from metagate.policy.files import read_policy
from metagate.policy.governing import governs_all
from metagate.policy.rules import FROM_SOURCE, Placement
from metagate.policy.visibility import may_list
from tests.policy.policies import NOW, index_of, link, load, question
from tests.policy.random_policies import COLUMNS, GROUPS, LEVELS, random_links, random_policy

NAMES = [".".join(path) for depth in (1, 2, 3) for path in itertools.product(*LEVELS[:depth])]


def answers(index, asked):
    return [
        (
            decide(index, one, NOW),
            may_list(index, one.subject, one.path, NOW),
            governs_all(index, one.subject, one.path, "", NOW),
            Facts(index, one.path).owner,
        )
        for one in asked
    ]


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 10), marks=pytest.mark.real)])
def test_an_index_changed_step_by_step_answers_as_a_fresh_one_and_earlier_ones_do_not_move(tmp_path, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        absent = []
        for _ in range(3):
            load(tmp_path, random_policy(rng))
            absent += read_policy(tmp_path / "policy.yaml").compile()
            absent += [link(*pair) for pair in random_links(rng) + random_links(rng)]
        absent += [replace(part, origin=FROM_SOURCE) for part in absent[::5] if isinstance(part, Placement)]
        # The store holds one owner for each spelling of a name.
        absent = list(
            {part.resource if hasattr(part, "owner") else id(part): part for part in absent}.values()
        )
        asked = [question(name, rng.sample(COLUMNS, 2), groups=rng.sample(GROUPS, 2)) for name in NAMES]
        present, index = [], index_of([])
        for step in range(12):
            before, expected = index, answers(index, asked)
            draft = Draft(index)
            for _ in range(40 if step in (0, 1, 11) else rng.randint(1, 3)):
                adding = step < 2 or (step < 11 and rng.random() < 0.5)
                source, target = (absent, present) if adding else (present, absent)
                if source:
                    target.append(source.pop(rng.randrange(len(source))))
                    (draft.add if adding else draft.remove)(target[-1])
            index = draft.finish(step)
            assert answers(index, asked) == answers(index_of(present), asked), f"seed {seed}, step {step}"
            before.top.kept = None
            assert answers(before, asked) == expected, f"seed {seed}, step {step}"


def test_removing_a_rule_leaves_no_node_behind(tmp_path):
    index = load(
        tmp_path, "rules: [{id: r, effect: allow, actions: select, resource: a.b.c, principals: '*'}]"
    )
    draft = Draft(index)
    draft.remove(*read_policy(tmp_path / "policy.yaml").compile())
    assert draft.finish(2).root.is_empty()


def test_a_change_keeps_the_covers_that_it_does_not_bear_on(tmp_path):
    rules = [
        {"id": name, "effect": "allow", "actions": "select", "resource": name, "principals": "*"}
        for name in ("lake.sales.orders", "lake.hr.people", "pg.sales.orders")
    ]
    index = load(tmp_path, {"rules": rules})
    before = {rule["id"]: index.cover(question(rule["id"]).path) for rule in rules}
    for resource, stale in [
        ("lake.sales.orders", {"lake.sales.orders"}),
        ("lake.Sales.o*", {"lake.sales.orders"}),
        ("lake", {"lake.sales.orders", "lake.hr.people"}),
        ("*.sales", set(before)),
    ]:
        load(tmp_path, {"rules": [rules[0] | {"effect": "deny", "resource": resource}]})
        draft = Draft(index)
        draft.add(*read_policy(tmp_path / "policy.yaml").compile())
        after = draft.finish(2)
        assert {name for name in before if after.cover(question(name).path) is not before[name]} == stale
        assert not decide(after, question("lake.sales.orders"), NOW).allowed
        assert decide(index, question("lake.sales.orders"), NOW).allowed


def test_names_without_a_node_are_not_kept(tmp_path):
    index = load(
        tmp_path, "rules: [{id: r, effect: allow, actions: select, resource: 'a.*', principals: '*'}]"
    )
    for name in ("a.b.c", "A.d", "e.f"):
        decide(index, question(name), NOW)
    assert list(index.top.kept) == ["a"]
    assert not index.top.kept["a"].kept
