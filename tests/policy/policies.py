"""Loading a policy and asking it questions, as briefly as a test would like."""

import json

from metagate.model.links import MountedCatalog, Target
from metagate.model.names import Case, parse_name
from metagate.policy.drafts import build_index
from metagate.policy.files import read_policy
from metagate.policy.question import Question, Subject
from metagate.policy.rules import Link, place

NOW = 1_900_000_000  # 2030-03-17
CASES = {"lake": Case.INSENSITIVE, "pg": Case.SENSITIVE}
CATALOGS = {mount: MountedCatalog(mount, f"id-of-{mount}", "eu-west-1", "") for mount in CASES}


def link(name, target):
    mount, *below = parse_name(target)
    return Link(parse_name(name), Target(f"id-of-{mount}", "", *below))


def index_of(parts):
    index = build_index(parts, CASES)
    index.catalogs = CATALOGS
    return index


def load(folder, policy, links=()):
    path, inferred = folder / "policy.yaml", []
    if isinstance(policy, dict) and "inferred" in policy:
        policy = dict(policy)
        for one in policy.pop("inferred"):
            inferred.append(
                place(parse_name(one["resource"]), one.get("column", ""), tuple(one["tags"]), one["origin"])
            )
    path.write_text(policy if isinstance(policy, str) else json.dumps(policy), encoding="utf-8")
    return index_of([*read_policy(path).compile(), *inferred, *(link(*pair) for pair in links)])


def question(resource, columns=(), *, action="select", user="u", groups=(), attributes=None, types=None):
    subject = Subject(user, groups, attributes)
    return Question(subject, action, parse_name(resource), list(columns), types or {})
