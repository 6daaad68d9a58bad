from metagate.adapters import Call, Change, Unavailable
from metagate.adapters.lakehouse.polling import MOST_CHANGES, poll_changes


def poll(cursor, positions, history=lambda *_: [], unread=()):
    return poll_changes(cursor, positions, history, Call(60), unread)


def test_the_first_read_gives_only_a_cursor_even_for_nothing():
    assert not poll("", {("t",): "1"}).changes
    assert poll("", {}).cursor


def test_a_table_that_moved_without_a_commit_was_altered():
    assert poll(poll("", {("t",): "1"}).cursor, {("t",): "2"}).changes == [Change("altered", ("t",))]


def test_what_could_not_be_read_is_neither_dropped_nor_created_again():
    tables = {("a", "t"): "1", ("b",): "1"}
    page = poll(poll("", tables).cursor, {}, unread=[("a",), ("b",)])
    assert page.changes == poll(page.cursor, tables).changes == []


def test_a_history_that_fails_is_admitted():
    def history(*_):
        raise Unavailable("gone")

    page = poll(poll("", {("t",): "1"}).cursor, {("t",): "2"}, history)
    assert page.changes == [Change("unknown", ("t",))]


def test_a_foreign_cursor_covers_the_mount():
    assert poll("17", {}).changes == [Change("unknown", ())]


def test_many_changes_come_in_pages():
    tables = {(f"t{number}",): "1" for number in range(MOST_CHANGES + 1)}
    first = poll(poll("", {}).cursor, tables)
    second = poll(first.cursor, tables)
    assert (first.more, second.more) == (True, False)
    assert [change.path for change in [*first.changes, *second.changes]] == sorted(tables)
