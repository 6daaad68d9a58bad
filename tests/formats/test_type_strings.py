import json
import random
from pathlib import Path

import pytest

from metagate.formats.type_strings import exceeds_nesting, read_hive_type, read_type
from metagate.model import limits
from metagate.model.types import UNKNOWN, DataType

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "cases/hive-types.jsonl").read_text("utf-8").splitlines()
]
WORDS = [
    *("boolean", "int8", "int16", "int32", "int64", "float32", "float64", "decimal", "string", "binary"),
    *("date", "time", "timestamp", "timestamptz", "interval", "uuid", "json", "variant", "geography"),
    *("null", "unknown"),
]
NAME_PIECES = [*"aZ_9 :,<>()\"`'\\\n.é名", "comment", "not null", "struct", "int32", "with"]


def random_type(generator, depth=0):
    shape = generator.choice(
        ["word", "sized", "decimal", "list", "map", "union", "struct"][: 3 + 4 * (depth < 4)]
    )
    if shape == "word":
        return DataType(generator.choice(WORDS))
    if shape == "sized":
        name = generator.choice(["varchar", "char", "time", "timestamp", "timestamptz"])
        return DataType(name, (generator.randrange(13),))
    if shape == "decimal":
        precision = generator.randint(1, 76)
        return DataType(shape, (precision, generator.randint(0, precision)))
    count = {"list": 1, "map": 2, "union": generator.randint(1, 3), "struct": generator.randrange(4)}[shape]
    members = tuple(random_type(generator, depth + 1) for _ in range(count))
    names = tuple("".join(generator.choices(NAME_PIECES, k=generator.randrange(4))) for _ in members)
    return DataType(shape, members=members, field_names=names if shape == "struct" else ())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["input"])
def test_each_recorded_spelling_gives_its_canonical_type(case):
    assert str(read_hive_type(case["input"])) == case["expect"], case["why"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("array(varchar(3))", "list<varchar(3)>"),
        ("map(varchar, array(decimal(5, 2)))", "map<string,list<decimal(5,2)>>"),
        ('row("sku" varchar,"a ""b"", c" integer)', 'struct<sku string,"a ""b"", c" int32>'),
        ("ROW(at timestamp(3) with time zone, größe real)", 'struct<at timestamptz(3),"größe" float32>'),
        ("row(date date, row row(map map(int,int)))", "struct<date date,row struct<map map<int32,int32>>>"),
        ("row(double precision, array(int))", "struct<field0 float64,field1 list<int32>>"),
        ("row(timestamp with time zone, decimal(3,1))", "struct<field0 timestamptz,field1 decimal(3,1)>"),
        ("struct<a INT, `b c` STRING NOT NULL COMMENT 'x: y'>", 'struct<a int32,"b c" string>'),
        ("struct<a int comment 'x:int'>", "struct<a int32>"),
        (r"struct<a:int COMMENT 'it\'s, >',b:int COMMENT 'it''s'>", "struct<a int32,b int32>"),
        ("struct<price (eur):double,it's:int>", 'struct<"price (eur)" float64,"it\'s" int32>'),
        ("struct<comment:string, comment : int>", "struct<comment string,comment int32>"),
        ("struct<`a`:decimal>", "struct<a decimal(10,0)>"),
        ("interval day to second", "interval"),
        ("array<INTERVAL YEAR>", "list<interval>"),
        ("string collate UTF8_LCASE", "string"),
        ("timestamp(6) without time zone", "timestamp(6)"),
        ("timestamp_ltz", "timestamptz"),
        ("time(6)", "time(6)"),
        ("numeric(9)", "decimal(9,0)"),
        ("character varying(20)", "varchar(20)"),
        ("geography(OGC:CRS84, spherical)", "geography"),
        *[
            (text, "unknown")
            for text in (
                *("", "int8", "int(11)", "varchar(1,2)", "decimal(0)", "varchar(-1)", "varchar(٣)", "row(a)"),
                *("array(int>", "array<int>>", "int,", "map<int>", "uniontype<>", "struct<a:int,>"),
                *("date with time zone", "time with time zone", "varchar(" + "9" * 5000 + ")"),
            )
        ],
    ],
    ids=lambda text: text[:50],
)
def test_other_engines_spellings_are_read(text, expected):
    assert str(read_hive_type(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("decimal", "decimal"),
        ("int8", "int8"),
        (" struct<a decimal, b list<int8>> ", "struct<a decimal,b list<int8>>"),
        ("struct<a:decimal>", "struct<a decimal(10,0)>"),
        ("struct<`a`:decimal>", "struct<a decimal(10,0)>"),
        ("array(decimal)", "list<decimal(10,0)>"),
        ("BIGINT", "int64"),
        ("varchar", "string"),
        ("row(email varchar)", "struct<email string>"),
        ("strng", "unknown"),
    ],
)
def test_a_callers_type_is_read_as_canonical_first(text, expected):
    assert str(read_type(text)) == expected


def test_every_canonical_spelling_reads_back_as_the_same_type():
    generator = random.Random(1)
    for _ in range(2000):
        expected = random_type(generator)
        assert read_type(str(expected)) == expected
        assert not exceeds_nesting(str(expected))


def test_damaged_text_never_raises_and_what_is_read_from_it_is_canonical():
    generator = random.Random(2)
    for _ in range(5000):
        text = generator.choice(CASES)["input"]
        cut = generator.randrange(len(text))
        found = read_type(text[:cut] + generator.choice(NAME_PIECES) + text[cut + generator.randrange(3) :])
        assert read_type(str(found)) == found


@pytest.mark.parametrize(
    ("opener", "closer"), [("array<", ">"), ("list<", ">"), ("struct<a:", ">"), ('row("<(" ', ")")]
)
def test_nesting_is_read_up_to_the_limit_and_no_further(opener, closer):
    def nested(depth):
        return opener * depth + "decimal(3,1)" + closer * depth

    deepest = read_type(nested(limits.TYPE_NESTING))
    assert deepest != UNKNOWN
    assert read_type(str(deepest)) == deepest
    assert not exceeds_nesting(nested(limits.TYPE_NESTING))
    for depth in (limits.TYPE_NESTING + 1, 50_000):
        assert read_type(nested(depth)) == UNKNOWN
        assert exceeds_nesting(nested(depth))


def test_a_wide_type_is_not_a_deep_one():
    text = "struct<" + ",".join(f"f{index}:array<decimal(3,1)>" for index in range(10_000)) + ">"
    assert len(read_type(text).members) == 10_000
    assert not exceeds_nesting(text)


def test_text_past_the_length_limit_is_unknown():
    assert read_type("int" + " " * limits.TYPE_LENGTH) == UNKNOWN


@pytest.mark.parametrize("filler", [" ", '"', "`", ":", " comment '", '\\" comment "\\', "(1", "a"])
def test_long_runs_that_would_make_a_pattern_backtrack_are_read_to_the_end(filler):
    text = "struct<" + "x:array<int>," * 101 + filler * (300_000 // len(filler)) + "!"
    assert read_type(text) == UNKNOWN
    assert exceeds_nesting(text) == (filler == "(1")
