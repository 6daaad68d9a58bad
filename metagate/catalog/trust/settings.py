"""PLACEHOLDER"""

from metagate.formats.fields import Section


class HealthSettings(Section):
    pass
