import threading
from queue import SimpleQueue

import pytest

from metagate.adapters import Call
from metagate.adapters.lakehouse.abandoning import MOST_ABANDONED, within_deadline
from metagate.model.errors import Cancelled, Unavailable


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


def test_the_result_or_the_error_is_passed_on():
    assert within_deadline(lambda: 7, Call(60)) == 7
    with pytest.raises(ZeroDivisionError):
        within_deadline(lambda: 1 / 0, Call(60))


def test_a_panic_is_unavailable():
    def panic():
        raise BaseException("panicked")

    with pytest.raises(Unavailable, match="library"):
        within_deadline(panic, Call(60))


def test_the_deadline_ends_the_wait(release):
    with pytest.raises(Unavailable, match="no answer within"):
        within_deadline(release.wait, Call(0.02))


def test_work_does_not_start_for_a_call_that_is_over():
    call, started = Call(60), threading.Event()
    call.cancel()
    with pytest.raises(Cancelled):
        within_deadline(started.set, call)
    assert not started.is_set()


def test_a_source_with_many_stuck_threads_is_refused_alone_and_only_until_they_end(release):
    threads = SimpleQueue()

    def hang(call):
        threads.put(threading.current_thread())
        call.cancel()
        release.wait()

    for call in [Call(60) for _ in range(MOST_ABANDONED)]:
        with pytest.raises(Cancelled):
            within_deadline(lambda call=call: hang(call), call, source="stuck")
    with pytest.raises(Unavailable, match="earlier reads"):
        within_deadline(lambda: 1, Call(60), source="stuck")
    assert within_deadline(lambda: 1, Call(60), source="other") == 1

    release.set()
    while not threads.empty():
        threads.get().join()
    assert within_deadline(lambda: 1, Call(60), source="stuck") == 1
