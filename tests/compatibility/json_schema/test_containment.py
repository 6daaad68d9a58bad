import pytest

from metagate.model.errors import InvalidArgument
from tests.compatibility.schema_cases import parsed, under_full, verdict

TEXT, WHOLE, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def schema(document, references=None):
    return parsed("json_schema", document, references)


def opened(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def closed(*required, **properties):
    return opened(*required, **properties) | {"additionalProperties": False}


def event(kind, **properties):
    return opened("kind", kind={"const": kind}, **properties)


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        (opened(), opened(a=TEXT), "forward"),
        (opened(), opened(a={"description": "Anything"}), "both"),
        (closed(), closed(a=TEXT), "backward"),
        (opened(a=TEXT), opened(), "backward"),
        (closed(a=TEXT), closed(), "forward"),
        (opened(a=TEXT), opened("a", a=TEXT), "forward"),
        (opened(a=TEXT), opened("a", a=TEXT | {"default": ""}), "both"),
        (opened(a=TEXT), closed(a=TEXT), "forward"),
        (closed(a=TEXT), opened(a=TEXT) | {"unevaluatedProperties": False}, "both"),
        (closed(x_a=TEXT), closed() | {"patternProperties": {"^x_": TEXT}}, "backward"),
        (closed(a=TEXT, b=TEXT), closed(a=TEXT, b=TEXT) | {"dependentRequired": {"a": ["b"]}}, "forward"),
        ({"allOf": [opened(a=WHOLE), opened(b=TEXT)]}, opened(a=NUMBER, b=TEXT), "backward"),
        ({"enum": ["a"]}, {"enum": ["a", "b"]}, "backward"),
        ({"enum": [1]}, {"enum": [True]}, "none"),
        ({"enum": [1]}, {"const": 1.0}, "both"),
        ({"enum": ["ab"]}, TEXT | {"pattern": "^[a-z]+$"}, "backward"),
        (WHOLE | {"exclusiveMinimum": 0}, WHOLE | {"minimum": 1}, "both"),
        (NUMBER | {"multipleOf": 0.3}, NUMBER | {"multipleOf": 0.1}, "backward"),
        (TEXT, TEXT | {"format": "uuid"}, "forward"),
        ({"type": ["string", "null"]}, {"oneOf": [NULL, TEXT]}, "both"),
        (TEXT, {"anyOf": [TEXT, NULL]}, "backward"),
        ({"oneOf": [event("a"), event("b")]}, {"oneOf": [event("b"), event("a"), event("c")]}, "backward"),
        ({"items": [TEXT], "additionalItems": False}, {"prefixItems": [TEXT], "maxItems": 1}, "both"),
        (TEXT | {"title": "A"}, TEXT | {"title": "B", "x-owner": "shop"}, "both"),
        (DRAFT_7 | {"prefixItems": [TEXT]}, DRAFT_7, "both"),
        (
            opened(a=WHOLE) | {"not": {"required": ["b"]}},
            opened(a=NUMBER) | {"not": {"required": ["b"]}},
            "backward",
        ),
    ],
)
def test_a_reader_must_accept_all_that_the_writer_does(old, new, passes):
    assert verdict(schema(old), schema(new)) == passes
    assert not any(each.unjudged for each in under_full(schema(old), schema(new)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TEXT | {"pattern": "^a+$"}, TEXT | {"pattern": "^a*$"}),
        ({"not": {"required": ["a"]}}, {"not": {"required": ["b"]}}),
        ({"if": {"required": ["a"]}, "then": False}, {"if": {"required": ["b"]}, "then": False}),
        ({"$ref": "https://schemas.invalid/1"}, {"$ref": "https://schemas.invalid/2"}),
        ({"$dynamicRef": "#a", "$defs": {"a": TEXT}}, {"$dynamicRef": "#a", "$defs": {"a": WHOLE}}),
        (
            {"allOf": [opened(b=True)], "unevaluatedProperties": False},
            {"allOf": [opened(c=True)], "unevaluatedProperties": False},
        ),
        ({"oneOf": [opened(b=WHOLE), opened(c=TEXT)]}, {"oneOf": [opened(b=NUMBER), opened(c=TEXT)]}),
        ({"enum": ["a" * 60 + "!"]}, {"enum": ["a" * 60 + "!"], "pattern": "^(a+)+$"}),
    ],
)
def test_what_cannot_be_judged_is_reported_only_if_it_changed(old, new):
    assert any(
        each.unjudged and each.field == "a"
        for each in under_full(schema(opened(a=old)), schema(opened(a=new)))
    )
    if "$dynamicRef" not in new:
        [found] = under_full(schema(opened(a=new, n=WHOLE)), schema(opened(a=new, n=NUMBER)))
        assert (found.field, found.unjudged) == ("n", False)


def test_a_violation_has_the_path_the_cause_and_the_fix():
    def order(most):
        line = opened(sku=TEXT | {"maxLength": most})
        return schema(opened(lines={"oneOf": [NULL, {"type": "array", "items": line}]}))

    [found] = under_full(order(20), order(10))
    assert (found.field, found.rule) == ("lines.sku", "backward")
    assert 'from "maxLength": 20 to "maxLength": 10' in found.cause
    assert found.fix.startswith('Keep "maxLength": 20.')


def test_another_mode_is_named_only_when_it_would_allow_the_whole_change():
    old = schema(closed(a=TEXT))
    [found] = under_full(old, schema(closed(a=TEXT, b=TEXT)))
    assert "The mode backward allows" in found.fix
    assert not any("mode" in each.fix for each in under_full(old, schema(closed(b=TEXT))))


def test_references_are_followed_by_name_and_by_id():
    def order(kind):
        references = {
            "customer.json": opened(home={"$ref": "https://shop.invalid/address#/$defs/Address"}),
            "other": {"$id": "https://shop.invalid/address", "$defs": {"Address": opened(code=kind)}},
        }
        return schema(opened(customer={"$ref": "customer.json"}), references)

    assert order(WHOLE).columns[0].type == "struct<home struct<code int64>>"
    assert [each.field for each in under_full(order(WHOLE), order(NUMBER))] == ["customer.home.code"]


def test_a_recursive_schema_is_compared_once():
    def tree(kind):
        return schema(opened(size=kind, children={"type": "array", "items": {"$ref": "#"}}))

    assert [(each.field, each.rule) for each in under_full(tree(WHOLE), tree(NUMBER))] == [
        ("size", "forward")
    ]


def test_a_chain_past_the_limit_is_unjudged():
    def chain(kind):
        links = {f"d{n}": opened(next={"$ref": f"#/$defs/d{n + 1}"}) for n in range(120)}
        return schema({"$ref": "#/$defs/d0", "$defs": links | {"d120": kind}})

    [found] = under_full(chain(WHOLE), chain(TEXT))
    assert found.unjudged
    assert "100 levels" in found.cause


def test_the_order_of_keys_and_white_space_do_not_make_another_schema():
    assert (
        schema('{"type":"string", "title":"A"}').canonical
        == schema('{"title": "A",\n"type": "string"}').canonical
    )


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (opened(a={"type": "text"}), '"type" at "#/properties/a" cannot be "text"'),
        (opened(a={"required": True}), '"required" at "#/properties/a"'),
        (opened(a="string"), "must be an object, true or false"),
        ({"minLength": -1}, '"minLength"'),
        ({"multipleOf": 0}, '"multipleOf"'),
        ({"maximum": float("inf")}, "not a finite number"),
        ({"anyOf": []}, "one or more schemas"),
        ({"properties": []}, "an object of schemas"),
        ({"$ref": "#/$defs/Gone"}, "which is not there"),
        ({"anyOf": [TEXT, {"$ref": "#"}]}, "refers to itself"),
        ({"$schema": "http://json-schema.org/draft-03/schema#"}, "draft 4 or later"),
        ([], "must be an object"),
    ],
)
def test_a_wrong_schema_is_refused_with_the_cause(document, cause):
    with pytest.raises(InvalidArgument, match=cause):
        schema(document)
