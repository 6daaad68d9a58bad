"""A dbt project's artifacts, as registrations."""

from metagate.lineage.dbt.artifacts import Artifacts, read_artifacts
from metagate.lineage.dbt.project import Project

__all__ = ["Artifacts", "Project", "read_artifacts"]
