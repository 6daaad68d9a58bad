"""The `events` section."""

from metagate.formats.fields import Section


class EventSettings(Section):
    pass
