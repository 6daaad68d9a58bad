import random

import pytest

from metagate.catalog.inventory.sightings import shape_of
from metagate.compatibility.differences import changes_to, schema_changes
from metagate.v1.model_pb2 import Asset, Column


def table(keys=(), **types):
    return Asset(columns=[Column(name=name, type=text) for name, text in types.items()], partition_keys=keys)


def spelled(changes):
    return [(one.kind, ".".join([one.column, *one.field]), one.before, one.after) for one in changes]


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        ("int32", "int64", ("type_changed", "a", "int32", "int64")),
        ("struct<x date>", "struct<x date,y date>", ("added", "a.y", "", "date")),
        ("map<string,struct<x date,y date>>", "map<string,struct<y date>>", ("removed", "a.x", "date", "")),
        (
            "struct<x date>",
            "list<struct<x date>>",
            ("type_changed", "a", "struct<x date>", "list<struct<x date>>"),
        ),
    ],
)
def test_a_change_of_type_is_told_at_the_deepest_field_that_explains_it(before, after, change):
    assert spelled(schema_changes(table(a=before), table(a=after))) == [change]


def test_one_moved_column_is_one_change():
    before, after = (table(**dict.fromkeys(names, "date")) for names in ("abcd", "bcda"))
    assert spelled(schema_changes(before, after)) == [("moved", "a", "1", "4")]


def test_becoming_a_partition_key_is_a_change_to_that_column_alone():
    before, after = table(a="date", b="date"), table(["a"], a="date", b="date")
    assert spelled(changes_to("a", before, after)) == [("partitioning_changed", "", "", "a")]
    assert changes_to("b", before, after) == []


def test_there_are_changes_exactly_when_there_would_be_a_new_version():
    chance = random.Random(7)
    types = [
        "date",
        "unknown",
        "struct<x date>",
        "struct<x date,y date>",
        "struct<y date,x date>",
        "list<date>",
    ]

    def column():
        name, native = chance.choice("aA"), chance.choice(["odd", "odder"])
        return Column(
            name=name, type=chance.choice(types), native_type=native, nullable=chance.random() < 0.8
        )

    for _ in range(2_000):
        before, after = (Asset(columns=[column() for _ in range(chance.randrange(3))]) for _ in range(2))
        assert bool(schema_changes(before, after)) == (shape_of(before) != shape_of(after))
