"""OpenLineage's run, job and dataset events."""

from metagate.lineage.openlineage.events import job_of, read_event

__all__ = ["job_of", "read_event"]
