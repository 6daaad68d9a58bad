from importlib.util import find_spec

# Only `make test-real` installs it.
collect_ignore_glob = [] if find_spec("playwright") else ["test_*.py"]
