"""A reader's terminal beside `make demo`, into which examples are pasted."""

import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.docs.commands import Command, commands
from tests.servers.processes import Process

# Without its option, curl ends well whatever the server answers. There is no pull request for gh.
_PRELUDE = """set -o pipefail
curl() { command curl --fail-with-body --silent --show-error --noproxy '*' "$@"; }
gh() { test -s "${@: -1}"; }
"""
# These change nothing, and may ask before the background process or the audit's writer has caught up.
_REPEATABLE = re.compile(r"jq -c|metagate (audit|history|impact|policy diff|search|show) ")
_PATIENCE_SECONDS = 15


class Terminal:
    def __init__(self, metagate, variables, monkeypatch):
        self.metagate = metagate
        self.address = variables["METAGATE_ADDRESS"]
        self.url = f"http://{variables['DEMO_HTTP_ADDRESS']}"
        self.state = Path(variables["METAGATE_STATE_DIR"])
        self.replacements = {
            "127.0.0.1:7470": self.address,
            "127.0.0.1:7471": variables["DEMO_HTTP_ADDRESS"],
        }
        self.while_watching = None
        self._monkeypatch = monkeypatch

    def localize(self, text):
        for shown, actual in self.replacements.items():
            text = text.replace(shown, actual)
        assert set(re.findall(r"https?://[^/\s\"']+", text)) <= {self.url}, "the example names another host"
        assert not re.search(r"Client\(\)", text), "the example would ask the default port"
        return text

    def paste(self, block):
        block = block._replace(text=self.localize(block.text))
        # Lines that share a variable need one shell.
        for command in [Command(block.text.rstrip())] if "$?" in block.text else commands(block):
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while True:
                code, output = self._run(command)
                outcome = (code, command.missing_from(output))
                if outcome == (command.code, None):
                    break
                again = _REPEATABLE.match(command.text) and time.monotonic() < deadline
                assert again, f"{block}: {command.text}\ngave (code, line not printed) {outcome}:\n{output}"
                time.sleep(0.05)

    def _run(self, command):
        words = command.words
        if words[0] != "metagate" or {"|", "||", "&", "&&"} & set(words):
            ended = subprocess.run(
                ["bash", "-c", _PRELUDE + command.text], capture_output=True, text=True, check=False
            )
            return ended.returncode, ended.stdout + ended.stderr
        if words[1] == "watch":
            return self._watch(words)
        if "# while it is down" in command.text:
            with self._server_out_of_reach():
                return self._in_process(words)
        return self._in_process(words)

    def _in_process(self, words):
        if words[-2] != ">":
            ended = self.metagate(*words[1:])
            return ended.code, ended.out + ended.err
        ended = self.metagate(*words[1:-2])
        Path(words[-1]).write_text(ended.out)
        return ended.code, ended.err

    def _watch(self, words):
        watch = Process([sys.executable, "-m", *words], Path("watch.log"))
        try:
            watch.wait_until(lambda: "watching" in watch.output())
            self.while_watching()
            watch.wait_until(lambda: " UTC " in watch.output())
        finally:
            code = watch.stop(signal.SIGINT)
        return code, watch.output()

    @contextmanager
    def _server_out_of_reach(self):
        """A port that is held and does not listen stands for the stopped server."""
        with socket.socket() as held, self._monkeypatch.context() as patch:
            held.bind(("127.0.0.1", 0))
            closed = "{}:{}".format(*held.getsockname())
            patch.setenv("METAGATE_ADDRESS", closed)
            yield
        # A record is sent only to the address that it was meant for.
        for record in filter(Path.is_file, self.state.rglob("*")):
            record.write_bytes(record.read_bytes().replace(closed.encode(), self.address.encode()))
