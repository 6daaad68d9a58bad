"""The first segments under which Metagate names things that no source holds."""

from collections.abc import Iterable

from metagate.model.names import fold

JOBS = "jobs"
"""The jobs that events name."""
EXTERNAL = "external"
"""The datasets that no mount holds."""
DBT = "dbt"
"""dbt's exposures and metrics."""
KINDS = "kinds"
"""The policy knows a kind as `kinds.NAME`."""
TOPICS = "topics"
"""The topics whose schemas are in the registry."""
SUBJECTS = "subjects"
"""The registry's subjects that are named after no topic."""
CLIENTS = "clients"
"""Those who register and fetch schemas."""
ROOTS = (JOBS, EXTERNAL, DBT, KINDS, TOPICS, SUBJECTS, CLIENTS)


def free_root(root: str, mounts: Iterable[str]) -> str:
    """A mount keeps its name. Sharing one would merge unrelated assets, and the rules for them."""
    taken = set(map(fold, mounts))
    while root in taken:
        root += "_"
    return root
