"""The calls on compatibility, modes and owners."""

from functools import partial
from typing import Any

from metagate.catalog.registry import configuring
from metagate.catalog.registry.faults import Code, Invalid
from metagate.gateway.registry.exchanges import Exchange

_LEVELS = frozenset({"compatibility", "compatibilityLevel"})
# Schemas are always compared in their normal form, and there are no reserved field names to check.
_HARMLESS = frozenset({"normalize", "validateFields", "validateRules"})


async def get_config(call: Exchange) -> Any:
    inherited = call.flag("defaultToGlobal")
    find = partial(configuring.get_compatibility, call.visit, call.subject, inherited=inherited)
    return {"compatibilityLevel": (await call.visit.read(find)).upper()}


async def put_config(call: Exchange) -> Any:
    subject, given = call.subject, await call.body(dict[str, Any])
    if others := sorted(key for key, value in given.items() if value and key not in _LEVELS | _HARMLESS):
        raise Invalid(
            Code.BAD_COMPATIBILITY, f'"{others[0][:60]}" is not supported; set only "compatibility"'
        )
    level = given.get("compatibility", given.get("compatibilityLevel"))
    if level is None and (harmless := {key: given[key] for key in given.keys() & _HARMLESS}):
        return harmless
    mode = configuring.read_level(str(level or ""))
    change = partial(configuring.set_compatibility, call.visit, subject, mode)
    await call.visit.write(f"set compatibility to {mode}", subject, change)
    return {"compatibility": mode.upper()}


async def delete_config(call: Exchange) -> Any:
    change = partial(configuring.set_compatibility, call.visit, call.subject, None)
    return {
        "compatibilityLevel": (await call.visit.write("clear compatibility", call.subject, change)).upper()
    }


async def get_mode(call: Exchange) -> Any:
    find = partial(configuring.get_access, call.visit, call.subject, inherited=call.flag("defaultToGlobal"))
    return {"mode": await call.visit.read(find)}


async def put_mode(call: Exchange) -> Any:
    subject, access = call.subject, str((await call.body(dict[str, Any])).get("mode")).strip().upper()
    change = partial(configuring.set_access, call.visit, subject, access, force=call.flag("force"))
    await call.visit.write(f"set registry mode to {access.lower()}", subject, change)
    return {"mode": access}


async def delete_mode(call: Exchange) -> Any:
    change = partial(configuring.set_access, call.visit, call.subject, None)
    return {"mode": await call.visit.write("clear registry mode", call.subject, change)}


async def get_owner(call: Exchange) -> Any:
    return {"owner": await call.visit.read(partial(configuring.get_owner, call.visit, call.subject))}


async def put_owner(call: Exchange) -> Any:
    subject, team = call.subject, (await call.body(dict[str, str])).get("owner", "")
    change = partial(configuring.set_owner, call.visit, subject, team)
    return {"owner": await call.visit.write(f"hand subject to {team}", subject, change)}
