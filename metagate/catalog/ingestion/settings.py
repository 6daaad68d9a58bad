"""The `ingestion` section."""

from metagate.formats.fields import Section


class IngestionSettings(Section):
    pass
