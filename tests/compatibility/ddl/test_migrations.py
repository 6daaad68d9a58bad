"""Whole verdicts on migrations as people and their tools write them."""

import pytest

from metagate.compatibility.messages import as_text
from metagate.compatibility.proposals import assess
from metagate.compatibility.verdicts import conclude
from metagate.model.errors import InvalidArgument
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import Baseline, SchemaText

COLUMNS = [
    Column(name="id", type="int32", native_type="integer"),
    Column(name="email", type="varchar(9)", native_type="character varying(9)", nullable=True),
    Column(name="Seen", type="timestamptz", native_type="timestamp with time zone", nullable=True),
    Column(name="state", type="string", native_type="mood", nullable=True),
]
DROP, ADD = "ALTER TABLE orders DROP email;\n", "ALTER TABLE orders ADD email varchar(9);\n"
NEW = "ALTER TABLE orders ADD x int;\n"


def judged(text, mode="full", kind="table"):
    baseline = Baseline(name="shop.public.orders", mode=mode, shapes=[Asset(kind=kind, columns=COLUMNS)])
    verdict = assess(baseline, SchemaText(format="sql", text=text))
    conclude(verdict, [])
    return verdict


@pytest.mark.parametrize(
    "layout",
    [
        "-- Up Migration\n{}-- Down Migration\n{}",
        "-- Up\r\n{}-- Down\r\n{}",
        "-- // orders\n{}-- //@UNDO\n{}",
        "{}---- create above / drop below ----\n{}",
    ],
)
def test_only_the_way_up_is_judged(layout):
    assert [change.kind for change in judged(layout.format(DROP, ADD)).changes] == ["removed"]
    assert judged(layout.format(NEW, "DROP TABLE orders")).outcome == "compatible"


@pytest.mark.parametrize(
    ("text", "field"),
    [
        (DROP + ADD, "email"),
        (f"ALTER TABLE orders RENAME email TO old; {ADD}", "email"),
        (f"{DROP} ALTER TABLE orders ADD x varchar(9); ALTER TABLE orders RENAME x TO email", "email"),
        ('ALTER TABLE orders RENAME email TO "Email"', "email"),
        ('ALTER TABLE orders RENAME "Seen" TO seen', "Seen"),
        (
            'CREATE TABLE orders (id int NOT NULL, "Email" varchar(9), "Seen" timestamptz, state mood)',
            "email",
        ),
        (f"{NEW}-- down\n{DROP}", "email"),
        (f"-- Up\n{NEW}-- down to three columns\n{DROP}", "email"),
        (f"DO $$ BEGIN {DROP} EXCEPTION WHEN duplicate_object THEN null; END $$;", "email"),
    ],
)
def test_a_break_that_leaves_a_like_name_behind_is_rejected(text, field):
    verdict = judged(text)
    assert (verdict.outcome, [one.field for one in verdict.violations]) == ("rejected", [field])
    assert judged(text, "none").outcome == "compatible"


def test_a_table_that_changes_only_its_case_is_gone():
    assert judged('ALTER TABLE orders RENAME TO "Orders"').dropped


def test_a_view_may_go_with_a_column_of_another_table():
    assert judged("ALTER TABLE base DROP COLUMN a CASCADE", kind="view").outcome == "unjudged"


@pytest.mark.parametrize(
    "text",
    [
        "CREATE INDEX CONCURRENTLY i ON orders (email)",
        "DROP INDEX i",
        "COMMENT ON COLUMN public.orders.email IS 'Where receipts go'",
        "UPDATE orders SET email = lower(email)",
        "ALTER TYPE mood ADD VALUE 'late'",
        f"DO $$ BEGIN\n CREATE TYPE k AS ENUM();\nEXCEPTION WHEN duplicate_object THEN null;\nEND $$;{NEW}",
        f"ALTER TABLE orders RENAME email TO old; {ADD} UPDATE orders SET email = old",
    ],
)
def test_a_harmless_migration_passes(text):
    assert judged(text).outcome == "compatible"


def test_a_migration_for_another_table_is_still_an_error():
    with pytest.raises(InvalidArgument, match="it names 'items'"):
        judged("ALTER TABLE items DROP a; CREATE INDEX i ON items (b); DROP INDEX j")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("ALTER TYPE mood ADD VALUE 'late'", "Note: The enum mood gains a value"),
        ("DROP TABLE orders; CREATE TABLE orders (id int)", "Note: The table is dropped and made again"),
        (DROP, "remove it with an override, or under the mode backward"),
        ("ALTER TABLE orders ALTER email TYPE text", "widen it with an override, or under the mode backward"),
        ("CALL migrate()", "--override"),
    ],
)
def test_the_verdict_says_what_it_let_pass_and_how_to_go_on(text, told):
    assert told in as_text(judged(text))
