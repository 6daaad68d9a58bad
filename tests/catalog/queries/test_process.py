"""A worker that is searched much moves its searches and walks into another process."""

import re
import signal
from itertools import pairwise

import psutil
import pytest

from tests.catalog.search.shelf import allow, asset, found, govern, hide, register
from tests.servers.processes import eventually
from tests.servers.stores import call

pytestmark = pytest.mark.real

NAMES = [f"app.s.orders_{number}" for number in range(90)]


def affected(server, user="ann"):
    reply = call(server, "LineageService/GetImpact", {"name": NAMES[0], "principal": {"user": user}})
    return [one["name"] for one in reply["affected"]]


def orders(server):
    return set(found(server, "orders", "ann", pageSize=200))


@pytest.fixture
def busy(serve):
    """A server, and its query process."""
    server = serve(policy={"rules": [allow("ann", "app"), hide("ann", NAMES[1])]})
    chain = [{"asset": asset(name, "id"), "reads": [{"name": before}]} for before, name in pairwise(NAMES)]
    register(server, asset(NAMES[0], "id"))
    call(server, "RegistrationService/RegisterAssets", {"deploy": "chain", "assets": chain})

    def started():
        for _ in range(20):
            assert affected(server) == NAMES[2:]
        return re.search(r"the query process has pid (\d+)", server.process.output())

    return server, psutil.Process(int(eventually(started, 60)[1]))


def test_it_does_the_work_under_the_policy_of_the_moment(busy):
    server, process = busy
    worker = psutil.Process(server.pid_of("worker-0"))
    assert process.nice() > worker.nice()
    before = process.cpu_times().user
    for hidden in range(2, 22):
        govern(server, "PutRules", rules=[hide("ann", NAMES[hidden])])
        assert affected(server) == NAMES[hidden + 1 :]
        assert orders(server) == {NAMES[0], *NAMES[hidden + 1 :]}
    assert process.cpu_times().user > before
    server.stop()
    eventually(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)


def test_the_worker_answers_when_it_is_lost(busy):
    server, process = busy
    process.send_signal(signal.SIGKILL)
    assert affected(server) == NAMES[2:]
    assert orders(server) == set(NAMES) - {NAMES[1]}
    server.wait_for_log("for lack of a query process")


def test_it_ends_with_a_worker_that_is_killed(busy):
    server, process = busy
    psutil.Process(server.pid_of("worker-0")).kill()
    eventually(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
