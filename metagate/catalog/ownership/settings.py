"""The configuration's `teams` section."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ModelWrapValidatorHandler, model_validator

from metagate.catalog.settings import MountSettings
from metagate.formats.documents import Place
from metagate.formats.fields import LocalPath, Many, Section, is_off, suggest
from metagate.model.names import fold


class TeamSettings(Section):
    file: LocalPath | None = None
    """A file of teams. `metagate init` writes one."""
    registries: Many[str] = ()
    """The mounts whose services' owners are teams."""

    @model_validator(mode="wrap")
    @classmethod
    def _or_word(cls, data: Any, validate: ModelWrapValidatorHandler["TeamSettings"]) -> "TeamSettings":
        if is_off(data):
            return TeamsOff.model_construct()
        return validate({"file": data} if isinstance(data, str) else data)

    def faults(self, mounts: Mapping[str, MountSettings]) -> Iterator[tuple[Place, str]]:
        folded = {fold(name): settings for name, settings in mounts.items()}
        for position, name in enumerate(self.registries):
            if (mount := folded.get(fold(name))) is None:
                hint = suggest(name, mounts) if mounts else "there is none"
                yield ("registries", position), f'no mount is named "{name}"; {hint}'
            elif not mount.crawl:
                yield ("registries", position), f'teams are found by crawls, and "{name}" has crawl: off'


class TeamsOff(TeamSettings):
    """`teams: off`, which removes the store's directory. A section that is only left out does not."""
