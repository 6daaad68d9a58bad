"""PLACEHOLDER"""

from metagate.formats.fields import Section


class TeamSettings(Section):
    pass
