from metagate.lineage.memo import Memo


def test_what_is_in_use_stays_and_the_rest_makes_room():
    memo = Memo(10_000)
    memo.put(b"used", 0, 750)
    for number in range(20):
        memo.put(b"%d" % number, number, 750)
        assert memo.get(b"used") == 0
    assert (memo.get(b"19"), memo.get(b"10")) == (19, None)


def test_an_answer_too_large_to_keep_pushes_nothing_out():
    memo = Memo(10_000)
    memo.put(b"small", 1, 10)
    assert [memo.put(b"large", 2, 6_000) for _ in range(3)] == [2, 2, 2]
    assert (memo.get(b"small"), memo.get(b"large")) == (1, None)
