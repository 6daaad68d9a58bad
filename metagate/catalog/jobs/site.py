"""What the background jobs that belong to no mount are given."""

from dataclasses import dataclass, field
from pathlib import Path

from metagate.catalog.jobs.attempts import Attempts, Report
from metagate.catalog.lineage.names import Names
from metagate.catalog.mounts import Wanted, importing_of
from metagate.store.store import Store


@dataclass
class Site:
    """Its mounts follow the configuration, so a job reads them anew in each round."""

    store: Store
    data_dir: Path
    report: Report
    names: Names = field(default_factory=Names)
    mounts: Wanted = field(default_factory=dict)
    """For their options alone: the adapters are closed."""
    importing: frozenset[str] = frozenset()
    """The folded names of the mounts whose sources' tags are enforced."""

    def configure(self, wanted: Wanted) -> None:
        self.names.configure(wanted)
        self.mounts = wanted
        self.importing = importing_of(wanted)

    def attempts(self, job: str) -> Attempts:
        return Attempts(job, "", self.report)
