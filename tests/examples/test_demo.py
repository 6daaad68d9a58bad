import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from metagate.client import Client, make_principal
from tests.servers.processes import Process, eventually, free_port, listening

pytestmark = pytest.mark.real

ROOT = Path(__file__).parents[2]


def test_the_demo_gives_its_tour_serves_its_suggestions_and_stops_cleanly(tmp_path):
    folder = tmp_path / "working copies"
    # The user's own settings, each of which would break the demo if it were heeded.
    nowhere = f"127.0.0.1:{free_port()}"
    environment = os.environ | {
        "AWS_PROFILE": "production",
        "METAGATE_ADDRESS": nowhere,
        "http_proxy": f"http://{nowhere}",
        "no_proxy": "",
        "COLUMNS": "80",
    }
    command = [sys.executable, "-m", "examples.demo", "--folder", folder, "--free-ports"]
    demo = Process(command, tmp_path / "log", cwd=ROOT, env=environment)
    try:
        ready = demo.wait_until(
            lambda: re.search(r"Serving gRPC on (\S+) and HTTP on \S+:(\d+)", demo.output())
        )
        _, namespace, analyst, support, impact, mart, gate, latency, suggestions = re.split(
            r"\n(?:One namespace|One table|The same table|What breaks|The mart|The gate"
            "|Decision latency|Try these)",
            demo.output(),
        )
        assert {"aws.web.page_views", "shop.main.customers"} <= set(namespace.split())
        assert {"gcp.marketing.subscribers", "services.default.CHECKOUT"} <= set(namespace.split())
        assert "stand-in" in namespace
        assert analyst.count("****") == 6
        assert "1974-01-01" in analyst
        assert not re.search(r"@example\.com|┃ card", analyst)
        assert re.findall(r"customer-(\d+)@example\.com", support) == ["001", "003", "005"]
        assert "****0003" in support
        assert set(re.findall(r"\b(?:bi|alerts)\.\w+", impact)) == {"bi.best_customers", "bi.buyers"}
        assert {"jobs.spark.land_orders", "aws.sales.orders"} <= set(impact.split())
        assert "group:support" in impact
        assert re.search(r"contact\b.*hash", mart)
        assert set(re.findall(r"\b(?:bi|alerts)\.\w+", gate)) == {"bi.revenue", "alerts.revenue_drop"}
        assert re.search(r"median \d+\.\d+ ms, p99 \d+\.\d+ ms", latency)

        commands = re.findall(r"^  (\S.*)", suggestions, re.MULTILINE)
        assert len(commands) > 5
        for line in commands:
            if not line.startswith("curl"):
                assert paste(line, environment)
            elif shutil.which("curl"):
                assert re.search(r'"allowed": ?true', paste(line, environment))

        policy = folder / "policy.yaml"
        policy.write_text(policy.read_text().replace("group:analysts", "group:guests"))
        with Client(ready[1]) as client:
            eventually(
                lambda: client.decide(make_principal(groups=["guests"]), "select", "shop.main.orders").allowed
            )

        demo.popen.send_signal(signal.SIGTERM)  # To the demo alone: stopping the server is its job.
        assert demo.popen.wait(30) == 0
        assert not listening(int(ready[2]))
        with pytest.raises(ProcessLookupError):
            os.killpg(demo.popen.pid, 0)
        assert "Traceback" not in demo.output()
    finally:
        demo.stop()


def paste(line, environment):
    ended = subprocess.run(
        line, shell=True, cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    assert (ended.returncode, ended.stderr if ended.returncode else "") == (0, ""), line
    return ended.stdout
