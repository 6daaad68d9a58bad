"""What is judged compatible is read by a real reader, over random schemas and random changes."""

import io
import random
from copy import deepcopy

import fastavro
from jsonschema import Draft202012Validator

from metagate.compatibility.modes import Mode
from metagate.compatibility.schemas import violations
from tests.compatibility.schema_cases import field, parsed, record

SAMPLES = {
    "null": None,
    "boolean": True,
    "int": 7,
    "long": 2**40,
    "float": 0.5,
    "double": 0.25,
    "string": "é",
    "bytes": b"b",
}
SCALARS = [None, True, False, -1, 0, 1, 2, 3, 6, 0.5, 2.5, "", "a", "b", "ab", "abc"]
NAMES = ["a", "b", "ab"]


class Drifting(random.Random):
    """Repeats the choices of a seed but for a few, so that two schemas come out nearly alike."""

    def __init__(self, seed, drift):
        super().__init__(seed)
        self._other, self._drift = random.Random(-seed - 1), drift

    def random(self):
        own = super().random()
        return self._other.random() if self._other.random() < self._drift else own

    def choice(self, options):
        return options[int(self.random() * len(options))]


def avro_type(rng, name, depth):
    kind = rng.choice(
        [*SAMPLES, "enum", "fixed", *(["record", "array", "map", "union", "union"] if depth else [])]
    )
    match kind:
        case "enum":
            return {
                "type": kind,
                "name": f"E{name}",
                "symbols": rng.choice([["A"], ["A", "B"], ["B", "A", "C"]]),
            } | rng.choice([{}, {"default": "A"}])
        case "fixed":
            return {"type": kind, "name": f"F{name}", "size": rng.choice([1, 2])}
        case "record":
            return avro_record(rng, name, depth - 1)
        case "array" | "map":
            return {"type": kind, "items" if kind == "array" else "values": avro_type(rng, name, depth - 1)}
        case "union":
            return list(
                {str(each): each for each in (avro_type(rng, name, 0), rng.choice(["null", "long"]))}.values()
            )
    return kind


def avro_record(rng, name, depth):
    fields = []
    for letter in "ab":
        own = field(letter, avro_type(rng, name + letter, depth))
        if own["type"] in ("null", "int", "string") and rng.random() < 0.7:
            own["default"] = SAMPLES[own["type"]]
        if rng.random() < 0.8:
            fields.append(own)
    return record(*fields, name=f"R{name}")


def avro_value(rng, schema):
    match schema:
        case str():
            return SAMPLES[schema]
        case list():
            return avro_value(rng, rng.choice(schema))
        case {"symbols": symbols}:
            return rng.choice(symbols)
        case {"size": size}:
            return b"f" * size
        case {"items": items}:
            return [avro_value(rng, items)]
        case {"values": values}:
            return {"key": avro_value(rng, values)}
    return {each["name"]: avro_value(rng, each["type"]) for each in schema["fields"]}


def test_fastavro_reads_whatever_is_judged_compatible():
    changes_read = 0
    for seed in range(200):
        old, new = avro_record(Drifting(seed, 0), "", 2), avro_record(Drifting(seed, 0.2), "", 2)
        if old == new or violations(Mode.BACKWARD, parsed("avro", new), [parsed("avro", old)]):
            continue
        rng, writer, reader = random.Random(seed), fastavro.parse_schema(old), fastavro.parse_schema(new)
        for _ in range(10):
            written = io.BytesIO()
            fastavro.schemaless_writer(written, writer, avro_value(rng, old))
            read = fastavro.schemaless_reader(io.BytesIO(written.getvalue()), writer, reader)
            assert read.keys() == {each["name"] for each in new["fields"]}, seed
        changes_read += 1
    assert changes_read > 15


def json_keyword(rng, depth):
    def inner():
        return json_schema(rng, depth - 1)

    def some(options):
        return [each for each in options if rng.random() < 0.5] or options[:1]

    plain = [
        lambda: {"type": some(["object", "string", "integer", "number", "array", "null"])},
        lambda: {"type": rng.choice(["object", "string", "integer", "number", "array", "boolean"])},
        lambda: {"enum": some([1, "a", None, 2.5, "ab", True, [], {"a": 1}])},
        lambda: {"const": rng.choice(SCALARS)},
        lambda: {
            rng.choice(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]): rng.choice(
                [0, 0.5, 1, 2]
            )
        },
        lambda: {
            rng.choice(["min", "max"]) + rng.choice(["Length", "Items", "Properties"]): rng.choice([0, 1, 2])
        },
        lambda: {"multipleOf": rng.choice([0.5, 1, 2, 3])},
        lambda: {"pattern": rng.choice(["^a", "b$", "^(a|b)+$"])},
        lambda: {"required": some(NAMES)},
        lambda: {"uniqueItems": rng.random() < 0.5},
        lambda: {"dependentRequired": {rng.choice(NAMES): some(NAMES)}},
    ]
    single = [
        "additionalProperties",
        "items",
        "not",
        "propertyNames",
        "unevaluatedProperties",
        "unevaluatedItems",
    ]
    nested = [
        lambda: {"properties": {name: inner() for name in some(NAMES)}},
        lambda: {"properties": {rng.choice(NAMES): inner()}, "additionalProperties": inner()},
        lambda: {"properties": {"a": {"$ref": "#"}, "b": inner()}},
        lambda: {"patternProperties": {pattern: inner() for pattern in some(["^a", "b$", "^(a|b)+$"])}},
        lambda: {rng.choice(single): inner()},
        lambda: {rng.choice(["allOf", "anyOf", "oneOf", "prefixItems"]): [inner(), inner()]},
        lambda: {rng.choice(["anyOf", "oneOf"]): [inner(), inner()]},
        lambda: {"if": inner(), "then": inner(), "else": inner()},
        lambda: {"contains": inner(), rng.choice(["minContains", "maxContains"]): rng.choice([0, 1, 2])},
        lambda: {"dependentSchemas": {rng.choice(NAMES): inner()}},
    ]
    return rng.choice(plain + 2 * nested if depth else plain)()


def json_schema(rng, depth):
    if rng.random() < 0.1:
        return rng.random() < 0.5
    return {
        key: value for _ in range(rng.choice([1, 2, 2])) for key, value in json_keyword(rng, depth).items()
    }


def changed(rng, schema):
    """With one subschema replaced, or one keyword added or taken out."""
    root = node = deepcopy(schema) if isinstance(schema, dict) else {}
    while rng.random() < 0.7:
        below = []
        for word, value in node.items():
            if word in ("properties", "patternProperties", "dependentSchemas"):
                below += value.values()
            elif word not in ("enum", "const", "dependentRequired"):
                below += value if isinstance(value, list) else [value]
        node = rng.choice([each for each in below if isinstance(each, dict)] or [node])
    if node and rng.random() < 0.6:
        del node[rng.choice(sorted(node))]
    if rng.random() < 0.6:
        node |= json_keyword(rng, rng.choice([0, 1]))
    return root


def json_value(rng, depth):
    kind = rng.choice(["scalar", "array", "object", "object"]) if depth else "scalar"
    if kind == "array":
        return [json_value(rng, depth - 1) for _ in range(rng.choice([0, 1, 2, 3]))]
    if kind == "object":
        return {name: json_value(rng, depth - 1) for name in [*NAMES, "c"] if rng.random() < 0.4}
    return rng.choice(SCALARS)


def test_a_validator_accepts_under_the_new_schema_what_it_did_under_the_old():
    changes_read = 0
    for seed in range(100):
        rng = random.Random(seed)
        one = json_schema(rng, rng.choice([1, 2]))
        other = changed(rng, one)
        values = SCALARS + [json_value(rng, 2) for _ in range(25)]
        for old, new in ((one, other), (other, one)) if one != other else ():
            if not violations(Mode.BACKWARD, parsed("json_schema", new), [parsed("json_schema", old)]):
                written = filter(Draft202012Validator(old).is_valid, values)
                assert [each for each in written if not Draft202012Validator(new).is_valid(each)] == [], (
                    old,
                    new,
                )
                changes_read += 1
    assert changes_read > 40
