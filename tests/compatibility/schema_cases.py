"""Short ways to write a schema and ask for a verdict."""

import json

from metagate.compatibility.modes import Mode
from metagate.compatibility.schemas import parse, violations
from metagate.v1.verdict_pb2 import SchemaText


def parsed(format, schema, references=None, version=0):
    def text(each):
        return each if isinstance(each, str) else json.dumps(each)

    named = {name: text(each) for name, each in (references or {}).items()}
    return parse(SchemaText(format=format, text=text(schema), references=named, version=version))


def under_full(old, new):
    found = violations(Mode.FULL, new, [old])
    assert all(each.cause.endswith(".") and each.fix.endswith(".") for each in found)
    return found


def verdict(old, new):
    """The directions that pass: `both`, `backward`, `forward` or `none`."""
    passing = {"backward", "forward"} - {each.rule for each in under_full(old, new)}
    return "both" if len(passing) == 2 else next(iter(passing), "none")


def record(*fields, name="Order", **more):
    return {"type": "record", "name": name, "fields": list(fields), **more}


def field(name, type="string", **more):
    return {"name": name, "type": type, **more}
