"""Seeded policies over a few names, so that rules often meet."""

from tests.policy.naive import STRENGTH

LEVELS = [["lake", "pg", "Lake"], ["sales", "Sales", "hr"], ["orders", "Orders", "order_lines"], ["part"]]
WILDCARDS = ["*", "*", "?a*", "*s", "order*", "*r*", "O*", "??", "*d*s"]
COLUMNS = ["id", "ID", "cost", "email", "Work_Email", "card", "profile"]
TYPES = ["string", "int64", "date", "struct<email string,n int32>", "list<struct<card string>>"]
TAGS = ["pii", "pii.email", "PII.Card", "piix", "open"]
GROUPS = ["a", "b", "c"]
PRINCIPALS = ["*", "*", "owner", "user:u", "user:v", "group:A", *(f"group:{group}" for group in GROUPS)]
ACTIONS = ["select", "select", "select", "describe", "insert"]
WHERES = ["p = 1", "q = 1", "r = 1 OR p = 0", "q = :level", "NOT (r = :level) AND p = 1"]


def random_name(rng, depth, wild=0.0):
    return ".".join(rng.choice(WILDCARDS if rng.random() < wild else level) for level in LEVELS[:depth])


def random_rule(rng, number):
    effect = rng.choice(["allow"] * 4 + ["deny", "mask", "mask", "filter"])
    rule = {"id": f"r{number}", "effect": effect, "principals": rng.sample(PRINCIPALS, rng.randint(1, 2))}
    optional = {
        "resource": (0.9, random_name(rng, rng.randint(1, 3), wild=0.3)),
        "actions": (
            1 if effect in ("allow", "deny") else 0.2,
            rng.sample([*ACTIONS, "*"], rng.randint(1, 2)),
        ),
        "columns": (0.35 * (effect != "filter"), rng.sample(COLUMNS, rng.randint(1, 4))),
        "tag": (0.35, rng.choice(TAGS)),
        "except": (0.2, [rng.choice(PRINCIPALS[2:])]),
        "expires": (0.1, rng.choice(["2020-01-01T00:00:00Z", "2040-01-01T00:00:00+02:00"])),
        "mask": (effect == "mask", rng.choice(STRENGTH)),
        "where": ({"filter": 1, "allow": 0.5}.get(effect, 0), rng.choice(WHERES)),
    }
    rule |= {key: value for key, (chance, value) in optional.items() if rng.random() < chance}
    if effect in ("allow", "deny") and "where" not in rule and rng.random() < 0.2:
        rule["override"] = True
    return rule


def random_policy(rng):
    owned = {(name := random_name(rng, rng.randint(1, 3))).lower(): name for _ in range(4)}
    return {
        "rules": [random_rule(rng, number) for number in range(rng.randint(3, 40))],
        "tags": [
            {"resource": random_name(rng, rng.randint(1, 3), wild=0.2), "tags": [rng.choice(TAGS)]}
            | ({"column": rng.choice(COLUMNS)} if rng.random() < 0.7 else {})
            for _ in range(8)
        ],
        "classifiers": [
            {"tag": "pii.email", "columns": ["*EMAIL*"]},
            {"tag": "pii.card", "columns": ["card"]},
        ],
        "owners": [{"resource": name, "owner": rng.choice(PRINCIPALS[3:])} for name in owned.values()],
    }


def random_inferred(rng):
    """Tags that only the store can hold, for a policy's `inferred`."""
    return [
        {"resource": random_name(rng, rng.choice([2, 3, 3])), "tags": [rng.choice(TAGS).lower()]}
        | {"origin": rng.choice(["source", "registration", "sample", "lineage"])}
        | ({"column": rng.choice(COLUMNS)} if rng.random() < 0.7 else {})
        for _ in range(10)
    ]


def random_links(rng):
    """Pairs of a link and its target. Chains and circles are common."""
    depths = [rng.choice([2, 3, 3]) for _ in range(rng.randint(1, 5))]
    return [(random_name(rng, depth).lower(), random_name(rng, depth).lower()) for depth in depths]
