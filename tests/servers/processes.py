"""Starting and stopping the servers that tests talk to, all on loopback."""

import os
import secrets
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest

# Nothing may call home, read the developer's credentials or probe a cloud metadata address.
QUIET_ENVIRONMENT = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "CHECKPOINT_DISABLE": "1",
    "DO_NOT_TRACK": "1",
    "SPARK_LOCAL_IP": "127.0.0.1",
}


def free_port():
    """Below those that the kernel hands out, which any connection may take before a server binds."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port := 10_000 + secrets.randbelow(22_000)))
            return port


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def missing(what):
    """Skip on a developer's machine, fail in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def eventually(condition, timeout=20):
    """Poll until `condition()` is truthy, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout}s"
        time.sleep(0.05)
    return value


class Process:
    """A server in a process group of its own, with its output in `log`."""

    def __init__(self, command, log, **options):
        self.log = log
        with open(log, "ab") as output:
            self.popen = subprocess.Popen(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_until(self, ready, timeout=120):
        def check():
            assert self.popen.poll() is None, f"exited with {self.popen.returncode}:\n{self.output()[-4000:]}"
            return ready()

        try:
            return eventually(check, timeout)
        except BaseException:
            self.kill()
            raise

    def send(self, number):
        if self.popen.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, number)

    def kill(self):
        self.send(signal.SIGKILL)
        self.popen.wait()

    def stop(self, number=signal.SIGTERM):
        self.send(signal.SIGCONT)
        self.send(number)
        try:
            self.popen.wait(15)
        except subprocess.TimeoutExpired:
            self.kill()
        return self.popen.returncode
