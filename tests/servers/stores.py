"""Empty stores on both databases, small disks, and the calls that tests of the store share."""

import os
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.servers.processes import eventually, missing

TABLE = "lake.sales.orders"


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.real)])
def store_url(request, tmp_path):
    """A store that is not set up yet, as a configuration names it."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'store.db'}"
    return request.getfixturevalue("postgres").create_database()


def open_store(url):
    from metagate.store.store import Store

    return closing(Store(url.replace("postgresql:", "postgresql+psycopg:")))


def pause_outside_a_write(pid, file):
    """A process that was stopped while it held a lock of the SQLite store would hold up everyone."""

    def stopped():
        with suppress(psutil.NoSuchProcess):  # A thread has just ended.
            threads = psutil.Process(pid).threads()
            return all(psutil.Process(one.id).status() == psutil.STATUS_STOPPED for one in threads)

    def attempt():
        os.kill(pid, signal.SIGSTOP)
        eventually(stopped)
        try:
            with closing(sqlite3.connect(file, timeout=1)) as connection:
                connection.execute("BEGIN IMMEDIATE")
            return True
        except sqlite3.OperationalError:
            os.kill(pid, signal.SIGCONT)
            return False

    eventually(attempt, 60)


def set_up_together(url, barrier):
    """For a process of its own."""
    import alembic.command  # noqa: F401 - or the slow import would spread the processes out

    with open_store(url) as store:
        barrier.wait()
        store.set_up()
        return store.position()


def run_sql(url, statement):
    with open_store(url) as store, store.database.writing() as connection:
        connection.exec_driver_sql(statement)


def reading(user):
    """The rule that lets `user` read `TABLE`. Its id is the user's name."""
    whom = [f"user:{user}"]
    return {"id": user, "effect": "allow", "actions": ["select"], "resource": TABLE, "principals": whom}


def question(user, min_revision=0):
    return {"principal": {"user": user}, "action": "select", "resource": TABLE, "minRevision": min_revision}


def call(server, method, body=None):
    status, reply = server.post(method, body or {})
    assert status == 200, reply
    return reply


def grant(server, user):
    return int(call(server, "GovernanceService/PutRules", {"rules": [reading(user)]})["revision"])


def allows(server, user, min_revision=0):
    """None if the server refuses to decide."""
    status, reply = server.post("PolicyService/Decide", question(user, min_revision))
    return reply["decision"]["allowed"] if status == 200 else None


def listed(server, method, field):
    found, token = [], ""
    while True:
        page = call(server, method, {"pageToken": token})
        found += page.get(field, [])
        if not (token := page.get("nextPageToken")):
            return found


def rules_of(server):
    return {each["rule"]["id"]: each for each in listed(server, "GovernanceService/ListRules", "rules")}


def writes_of(server):
    return {int(each["revision"]): each for each in listed(server, "AuditService/ListWrites", "writes")}


@contextmanager
def filled(folder):
    """Leave no room on the small disk at `folder`."""
    ballast, room = folder / "ballast", os.statvfs(folder)
    with ballast.open("wb", buffering=0) as stream:
        stream.write(bytes(room.f_bavail * room.f_frsize + 1))
    try:
        yield
    finally:
        ballast.unlink()


@pytest.fixture
def small_disk():
    """`small_disk(megabytes)` mounts one. Ask for it before `serve`, so that it outlasts the servers."""
    with ExitStack() as stack:

        def mount(megabytes):
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="metagate-disk-"))
            command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "tmpfs", folder]
            if subprocess.run(command, capture_output=True).returncode:
                missing("the right to mount a tmpfs")
            stack.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
            return Path(folder)

        yield mount


@pytest.fixture
def store(store_url):
    with open_store(store_url) as opened:
        opened.set_up()
        yield opened
