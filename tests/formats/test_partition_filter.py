import itertools
import random
import sqlite3
from contextlib import closing, suppress
from datetime import date, datetime
from decimal import Decimal

import pytest

from metagate.formats.partition_filter import read_partition_filter
from metagate.formats.partition_values import matches
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.model.partitions import AllOf, AnyOf, Comparison

NULL = "__HIVE_DEFAULT_PARTITION__"
KEYS = {
    "year": "int32",
    "Region": "string",
    "date": "date",
    "at": "timestamp(3)",
    "price": "decimal(9,2)",
    "live": "boolean",
    "end": "varchar(8)",
    "odd key": "unknown",
}


def read(text):
    return read_partition_filter(text, KEYS)


@pytest.mark.parametrize(
    ("text", "key", "operator", "value"),
    [
        ("year = 2024", "year", "=", Decimal(2024)),
        ("2024 < YEAR", "year", ">", Decimal(2024)),
        ("year != '7'", "year", "<>", Decimal(7)),
        ("((year)) >= (-3)", "year", ">=", Decimal(-3)),
        ("NOT year <= 1", "year", ">", Decimal(1)),
        ("NOT NOT year IN (1)", "year", "=", Decimal(1)),
        ("price < .5", "price", "<", Decimal("0.5")),
        ("region = 'it''s \\'", "Region", "=", "it's \\"),
        ("region = 2024", "Region", "=", "2024"),
        ("region = 07", "Region", "=", "07"),
        ("region = -1.50", "Region", "=", "-1.50"),
        ("region = DATE '2024-01-31'", "Region", "=", "2024-01-31"),
        ("date = DATE '2024-01-31'", "date", "=", date(2024, 1, 31)),
        ("'2024-01-31' >= date", "date", "<=", date(2024, 1, 31)),
        ("at > TIMESTAMP '2024-01-31 10:00:00.5'", "at", ">", datetime(2024, 1, 31, 10, 0, 0, 500000)),
        ("at > TIMESTAMP '2024-01-31 10:00:00 +02:00'", "at", ">", datetime(2024, 1, 31, 8)),
        ("at > DATE '2024-01-31'", "at", ">", datetime(2024, 1, 31)),
        ("live = TRUE", "live", "=", True),
        ("end = 'x' -- a comment", "end", "=", "x"),
        ("\"ODD key\" = 'x'", "odd key", "=", "x"),
    ],
)
def test_a_comparison_gets_the_spelling_and_type_of_its_key(text, key, operator, value):
    condition = read(text)
    assert condition == Comparison(key, operator, value)
    assert type(condition.value) is type(value)


def test_in_between_and_not_become_plain_comparisons():
    def year(operator, value):
        return Comparison("year", operator, Decimal(value))

    assert read("year IN (1, 2) OR year = 3") == AnyOf((year("=", 1), year("=", 2), year("=", 3)))
    assert read("year NOT IN (1, 2)") == AllOf((year("<>", 1), year("<>", 2)))
    assert read("year BETWEEN 1 AND 2") == AllOf((year(">=", 1), year("<=", 2)))
    assert read("year NOT BETWEEN 1 AND 2") == AnyOf((year("<", 1), year(">", 2)))


def test_a_filter_may_be_as_long_as_the_limit():
    assert len(read(" OR ".join(["year=1"] * (limits.FILTER_LENGTH // 10))).conditions) == 1638


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("regoin = 'EU'", 'unknown partition key "regoin"; did you mean "Region"?'),
        ("timestamp = 1", 'unknown partition key "timestamp"'),
        ('region = "EU"', '"EU" is not a literal; write text in single quotes'),
        ("region = 'EU", "left open"),
        ("region LIKE 'E%'", 'cannot use "LIKE"'),
        ("region IS NULL", 'cannot use "IS"'),
        ("region = NULL", 'cannot use "NULL"'),
        ("lower(region) = 'eu'", 'cannot use "lower"'),
        ("year IN (SELECT 1)", 'cannot use "SELECT"'),
        ("year = 1; year = 2", 'cannot use ";"'),
        ("year = 2 - 1", "not a literal"),
        ("year IN ()", "not a condition"),
        ("year", "not a condition"),
        ("year =", "cannot read the filter"),
        ("1 = 1", "not a partition key"),
        ("t.year = 1", "not a partition key"),
        ("year = 'soon'", 'the key "year" is int32, but "soon" is not a number'),
        ("year = 'NaN'", "not a number"),
        ("year = 1e999999999", "not a number"),
        ("date = '2024-02-30'", "not a date"),
        ("region = DATE 'soon'", "not a date"),
        ("at = '0001-01-01 00:00:00+05:00'", "not a time"),
        ("live = 2", "true or false"),
        pytest.param("(" * 4000 + "year = 1" + ")" * 4000, "nested too deeply", id="parentheses"),
        pytest.param("NOT " * 4000 + "year = 1", "nested too deeply", id="negations"),
        pytest.param("year = 1" + " " * limits.FILTER_LENGTH, "too many characters", id="length"),
    ],
)
def test_anything_else_is_refused_with_a_reason(text, message):
    with pytest.raises(InvalidArgument) as refusal:
        read(text)
    assert message in str(refusal.value)


def test_a_jumble_of_words_is_read_or_refused_and_never_crashes():
    words = [
        "year",
        "date",
        "DATE",
        "'x'",
        "1",
        "-",
        ".",
        ",",
        "(",
        ")",
        "=",
        "<",
        "IN",
        "BETWEEN",
        "AND",
        "NOT",
    ]
    generator, readable = random.Random(1), 0
    for _ in range(3000):
        # Words alone almost never make a condition, so some jumbles get the start of one.
        start = generator.choice(["", "year = ", "year = 1 AND year "])
        with suppress(InvalidArgument):
            read(start + " ".join(generator.choices(words, k=generator.randint(1, 7))))
            readable += 1
    assert 0 < readable < 3000


@pytest.mark.parametrize(
    ("text", "stored", "expected"),
    [
        ("year > 9", {"year": "10"}, True),
        ("region > 9", {"Region": "10"}, False),
        ("year = 7", {"year": "07"}, True),
        ("price = 1.5", {"price": "1.50"}, True),
        ("at = '2024-01-31 10:00'", {"at": "2024-01-31 10:00:00.0"}, True),
        ("date < '2024-02-01'", {"date": "2024-01-31"}, True),
        ("live = true", {"live": "TRUE"}, True),
        ("region <> 'EU'", {"Region": NULL}, False),
        (f"region = '{NULL}'", {"Region": NULL}, False),
        ("year <> 1", {"year": "soon"}, False),
        ("year <> 1", {}, False),
    ],
)
def test_stored_values_compare_by_the_type_of_their_key(text, stored, expected):
    assert matches(read(text), stored) is expected


def test_random_filters_select_what_sqlite_selects():
    generator = random.Random(2)

    def draw(depth):
        negation = generator.choice(["", "NOT"])
        if depth and generator.random() < 0.7:
            return f"{negation} ({draw(depth - 1)} {generator.choice(['AND', 'OR'])} {draw(depth - 1)})"
        key, values = generator.choice([("year", ["-1", "2", "10"]), ("region", ["'a'", "'B'", "'b'"])])
        one, other = generator.choices(values, k=2)
        operator = generator.choice(["=", "<>", "<", "<=", ">", ">="])
        return generator.choice(
            [
                f"{key} {operator} {one}",
                f"{one} {operator} {key}",
                f"{key} {negation} IN ({one}, {other})",
                f"{key} {negation} BETWEEN {one} AND {other}",
            ]
        )

    rows = list(itertools.product([-1, 2, 10, None], ["a", "B", "b", None]))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE partitions (year INTEGER, region TEXT)")
        database.executemany("INSERT INTO partitions VALUES (?, ?)", rows)
        for text in (draw(3) for _ in range(300)):
            condition = read(text)
            selected = [
                row
                for row in rows
                if matches(condition, {"year": str(row[0] or NULL), "Region": row[1] or NULL})
            ]
            assert selected == database.execute(f"SELECT * FROM partitions WHERE {text}").fetchall(), text


@pytest.mark.parametrize(("key_type", "found"), [("char(4)", True), ("varchar(4)", False), ("string", False)])
def test_trailing_spaces_count_except_in_a_char_key(key_type, found):
    assert matches(read_partition_filter("c = 'ab'", {"c": key_type}), {"c": "ab  "}) is found
