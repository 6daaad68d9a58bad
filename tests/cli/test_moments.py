from datetime import UTC, datetime

import pytest

from metagate.cli.options import read_moment
from metagate.model.errors import InvalidArgument

THURSDAY = datetime(2030, 1, 31, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("now", "2030-01-31 12:00"),
        ("1h30m", "2030-01-31 10:30"),
        (" 2 Weeks ago", "2030-01-17 12:00"),
        ("an hour ago", "2030-01-31 11:00"),
        ("last week", "2030-01-24 12:00"),
        ("1 month", "2030-01-01 12:00"),
        ("yesterday", "2030-01-30 00:00"),
        ("last Tuesday", "2030-01-29 00:00"),
        ("thursday", "2030-01-24 00:00"),
        ("tues at 2:30 pm", "2030-01-29 14:30"),
        ("9:15", "2030-01-31 09:15"),
        ("January 3rd, 2030", "2030-01-03 00:00"),
        ("3 Jan 2030 9am", "2030-01-03 09:00"),
        ("2030/1/3", "2030-01-03 00:00"),
        ("20300103", "2030-01-03 00:00"),
        ("2030-01-03t08:00:00z", "2030-01-03 08:00"),
        ("2030-01-03T08:00+01:00", "2030-01-03 07:00"),
        ("2030-01-03 08:00:00 UTC", "2030-01-03 08:00"),
    ],
)
def test_a_time_is_read_as_people_type_it(text, moment):
    assert f"{read_moment('--as-of', text, THURSDAY):%Y-%m-%d %H:%M}" == moment


@pytest.mark.parametrize(
    "text",
    ["", "5", "01/02/2030", "01.02.30", "2030-02-30", "tuesday 25:00", "9 pm CET", "99999999999y", "am"],
)
def test_a_time_that_is_ambiguous_or_wrong_is_refused_with_examples(text):
    with pytest.raises(InvalidArgument, match=r"cannot read --as-of .* write it like"):
        read_moment("--as-of", text, THURSDAY)
