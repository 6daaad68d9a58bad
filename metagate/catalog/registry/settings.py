"""PLACEHOLDER"""

from metagate.formats.fields import Section


class RegistrySettings(Section):
    pass
