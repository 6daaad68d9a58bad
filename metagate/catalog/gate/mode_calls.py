"""Setting and showing compatibility modes."""

from contextlib import suppress
from itertools import islice

from metagate.catalog.caller import Caller
from metagate.catalog.gate.modes import Setting, nearest_setting, set_mode, settings_below
from metagate.catalog.gate.present import exists
from metagate.catalog.governance.authority import Authority
from metagate.catalog.lens import Lens
from metagate.catalog.serving import Serving
from metagate.compatibility.modes import DEFAULT_MODE, read_mode
from metagate.model.errors import InvalidArgument, NotFound, Unavailable
from metagate.model.names import Path, format_name, parse_name
from metagate.store.view import View
from metagate.v1 import gate_pb2 as api

INHERIT = "inherit"
MOST_LISTED = 10_000


class ModeCalls:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def set_compatibility(
        self, request: api.SetCompatibilityRequest, caller: Caller
    ) -> api.SetCompatibilityResponse:
        serving, path = self._serving, self._path(request.name)
        if not request.mode:
            raise InvalidArgument(f'mode is required; "{INHERIT}" clears it')
        mode = None if request.mode.strip().lower() == INHERIT else read_mode(request.mode)
        authority = await serving.writer.authority(request, caller)
        authority.require(path)
        name, reply = format_name(path), api.SetCompatibilityResponse()
        with suppress(Unavailable):
            if mode and path and not await exists(serving, authority.subject, path, caller.deadline):
                reply.warnings.append(f"nothing is named {name} yet; the mode will hold once something is")
        reply.revision = await serving.writer.write(
            request, authority, "set_compatibility", name, lambda write: set_mode(write, path, mode)
        )
        setting = await serving.writer.read(lambda view: nearest_setting(view, path))
        reply.in_force.CopyFrom(_message(setting, authority))
        return reply

    async def list_compatibility(
        self, request: api.ListCompatibilityRequest, caller: Caller
    ) -> api.ListCompatibilityResponse:
        serving, path = self._serving, self._path(request.name)
        authority = await serving.writer.authority(request, caller)
        lens = Lens(authority.picture, authority.subject)
        if path and not lens.lists(path):
            revision = authority.picture.position.revision
            serving.recorder.checked(caller, authority.subject, "describe", request.name, False, revision)
            raise NotFound(f"{request.name} was not found")

        def shows(setting: Setting) -> bool:
            below = parse_name(setting[1].name)
            if authority.subject and serving.state.layout.lacks_tags(lens.picture, below):
                return False
            return lens.describes(below)

        def read(view: View) -> api.ListCompatibilityResponse:
            found = list(islice(filter(shows, settings_below(view, path)), MOST_LISTED + 1))
            return api.ListCompatibilityResponse(
                in_force=_message(nearest_setting(view, path), authority),
                below=[_message(one, authority) for one in found[:MOST_LISTED]],
                truncated=len(found) > MOST_LISTED,
            )

        return await serving.writer.read(read)

    def _path(self, name: str) -> Path:
        path = parse_name(name)
        return self._serving.names.canonical(path) if path else path


def _message(setting: Setting | None, authority: Authority) -> api.CompatibilitySetting:
    if setting is None:
        return api.CompatibilitySetting(mode=DEFAULT_MODE)
    entry, value = setting
    message = api.CompatibilitySetting(name=value.name, mode=value.mode)
    message.update_time.FromMicroseconds(int(entry.time * 1e6))
    if authority.governs(parse_name(value.name)):
        message.author = entry.author
    return message
