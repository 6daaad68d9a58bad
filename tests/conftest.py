import logging
import os
from pathlib import Path

import pytest

# Before any of them is imported, since they import one another.
pytest.register_assert_rewrite("tests.servers")

from tests.servers.processes import QUIET_ENVIRONMENT  # noqa: E402

for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "METAGATE_"))]:
    if name != "METAGATE_CORPUS":
        del os.environ[name]
os.environ.update(QUIET_ENVIRONMENT)

# Each module in tests/servers brings the fixtures that start its server.
pytest_plugins = [f"tests.servers.{path.stem}" for path in sorted(Path(__file__).parent.glob("servers/*.py"))]


@pytest.fixture(autouse=True)
def _log_level():
    """A command that is run in process may quieten the log, which later tests read."""
    yield
    logging.getLogger("metagate").setLevel(logging.NOTSET)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep each file in one process, and all that need Java in one, so that each server starts once."""
    java = {item.path for item in items if _needs_java(item)}
    for item in items:
        group = "java" if item.path in java else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


def _needs_java(item):
    return not {"metastore", "starting_trino", "engine"}.isdisjoint(getattr(item, "fixturenames", ()))
