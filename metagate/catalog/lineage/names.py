"""Which asset a name in a statement stands for."""

from metagate.catalog.mount import canonical_path
from metagate.catalog.mounts import Wanted
from metagate.lineage.statements import OWN, Ref
from metagate.model.names import Case, Path, fold, format_name, parse_name

JOBS, EXTERNAL = "jobs", "external"
"""The first segments of the jobs that events name, and of the datasets that no mount holds."""


class Names:
    """Any thread may use it. It calls no source."""

    def __init__(self) -> None:
        self._mounts: dict[str, tuple[str, Case]] = {}

    def configure(self, wanted: Wanted) -> None:
        self._mounts = {
            fold(name): (name, settings.case or adapter.case) for name, (settings, adapter) in wanted.items()
        }

    @property
    def cases(self) -> dict[str, Case]:
        """By mount."""
        return dict(self._mounts.values())

    def canonical(self, path: Path) -> Path:
        """A name under no mount stays as it is."""
        mount = self._mounts.get(fold(path[0]))
        return canonical_path(*mount, path) if mount else path

    def of_job(self, ref: Ref) -> str:
        return self.of_dataset(ref) if ref.namespace == OWN else format_name((JOBS, ref.namespace, ref.name))

    def of_dataset(self, ref: Ref) -> str:
        if ref.namespace == OWN:
            return format_name(self.canonical(parse_name(ref.name)))
        return format_name((EXTERNAL, ref.namespace, ref.name))
