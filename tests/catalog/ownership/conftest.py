from tests.cli.conftest import metagate

__all__ = ["metagate"]
