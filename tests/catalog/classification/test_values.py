import random

import pytest

from metagate.catalog.classification.values import tags_of_values

CARDS = ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005", "6011111111111117"]
IBANS = ["DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432", "nl91abna0417164300"]


@pytest.mark.parametrize(
    ("tag", "values"),
    [
        ("pii.email", ["ann@example.com", " o'neil+shop@mail.example.org ", "zoë@bücher.example"]),
        ("pii.email", ["a@example.com", "b@example.com", "c@example.com", *["n/a"] * 100, "", " "]),
        ("pii.phone", ["+44 20 7946 0958", "(202) 555-0143", "+12025550199", "202-555-0100"]),
        ("pii.national_id", ["078-05-1120", "219-09-9999", "123-45-6789"]),
        ("pii.card", CARDS),
        ("pii.iban", IBANS),
        ("pii.ip_address", ["192.0.2.1", "2001:db8::1", "10.0.0.7"]),
    ],
)
def test_values_of_one_sort_earn_its_tag(tag, values):
    assert tags_of_values(values) == {tag}


@pytest.mark.parametrize(
    "values",
    [
        [],
        ["ann@example.com"] * 50,
        ["a@example.com", "b@example.com", "c@example.com", "late", "broken", "call back", "refunded"],
        ["react@18.2.0", "vue@3.4.1", "lodash@4.17.21"],
        ["2024-01-02", "2024-03-04", "2024-05-06"],
        ["1700000000", "1700000001", "1700000002"],
        ["+12.345678", "+48.856613", "+51.507351"],
        ["1.2.0.14", "2.0.1.3", "4.11.0.0"],
        ["10:15:00", "11:20:30", "12:00:59"],
        ["000-12-3456", "666-12-3456", "900-12-3456"],
        [f"{card[:-1]}0" for card in CARDS],
        [f"{iban[:-1]}9" for iban in IBANS],
        [f"4{random.Random(seed).randrange(10**15):015d}" for seed in range(200)],
    ],
)
def test_look_alikes_and_stray_values_earn_none(values):
    assert tags_of_values(values) == set()
