"""One mount's part of the configuration."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

from metagate.adapters import Ability, Adapter, AdapterConfig
from metagate.adapters.registry import find_adapter
from metagate.adapters.sampling import Sampling
from metagate.catalog.settings import MountSettings
from metagate.formats.documents import Document, Place
from metagate.formats.fields import named, normal_key, suggest
from metagate.model.errors import InvalidArgument, InvalidFile
from metagate.model.names import fold

_MOUNT_NAME = re.compile(r"\w[\w-]{0,127}")


class MountPlan(NamedTuple):
    settings: MountSettings
    adapter_class: type[Adapter[Any]]
    config: AdapterConfig

    def build(self, name: str, document: Document) -> tuple[MountSettings, Adapter[Any]]:
        try:
            return self.settings, self.adapter_class(self.config)
        except (InvalidArgument, ValueError) as error:
            raise InvalidFile([document.problem(("mounts", name), str(error))]) from None


def plan_mount(name: str, options: dict[str, Any], earlier: Iterable[str], document: Document) -> MountPlan:
    place = ("mounts", name)
    if not _MOUNT_NAME.fullmatch(name):
        raise InvalidFile([document.problem(place, "a mount's name takes letters, digits, _ and -")])
    if fold(name) in map(fold, earlier):
        raise InvalidFile([document.problem(place, "another mount has this name in another case")])
    shared = {key: value for key, value in options.items() if normal_key(key) in MountSettings.known_keys}
    own = {key: value for key, value in options.items() if key not in shared}
    if "adapter" not in map(normal_key, shared):
        # Its own keys cannot be told from unknown ones yet, but a slip for this very key can.
        _refuse_unknown(get_close_matches("adapter", own), ["adapter"], place, document)
    settings = document.validate(MountSettings, shared, place)
    try:
        adapter_class = find_adapter(settings.adapter)
    except InvalidArgument as error:
        raise InvalidFile([document.problem((*place, "adapter"), str(error))]) from None
    _refuse_unknown(own, adapter_class.config_class.known_keys | MountSettings.known_keys, place, document)
    if settings.watch and Ability.CHANGES not in adapter_class.abilities:
        raise InvalidFile([document.problem((*place, "watch"), f"{settings.adapter} has no change feed")])
    if settings.sample_values and not issubclass(adapter_class, Sampling):
        fault = f"{settings.adapter} cannot read values; only sql mounts can be sampled"
        raise InvalidFile([document.problem((*place, "sample_values"), fault)])
    if settings.timestamp_columns and not issubclass(adapter_class, Sampling):
        fault = f"{settings.adapter} cannot read values; only sql mounts have timestamp_columns"
        raise InvalidFile([document.problem((*place, "timestamp_columns"), fault)])
    return MountPlan(settings, adapter_class, document.validate(adapter_class.config_class, own, place))


def _refuse_unknown(keys: Iterable[str], known: Collection[str], place: Place, document: Document) -> None:
    for key in keys:
        if normal_key(key) not in known:
            problem = f"{named('unknown key', key)}; {suggest(normal_key(key), known)}"
            raise InvalidFile([document.problem(place, problem, key)])
