"""The calls on subjects, versions and schemas."""

from functools import partial
from typing import Any
from urllib.parse import unquote

from metagate.catalog.registry import reading
from metagate.catalog.registry.deleting import Deletion, forget_client
from metagate.catalog.registry.faults import Absent, Code
from metagate.catalog.registry.judging import check, passes
from metagate.catalog.registry.naming import LARGEST
from metagate.catalog.registry.reading import Found
from metagate.catalog.registry.schemas import FORMATS
from metagate.compatibility.messages import as_error
from metagate.gateway.registry.exchanges import Exchange, Proposal
from metagate.store.registry import VersionRow

MOST_SCHEMAS = 1_000
"""In one page."""


async def greet(_: Exchange) -> Any:
    return {}


async def list_types(_: Exchange) -> Any:
    return list(FORMATS)


async def list_contexts(call: Exchange) -> Any:
    return call.listing().page(["."])


async def list_subjects(call: Exchange) -> Any:
    return await call.visit.read(partial(reading.list_subjects, call.visit, call.listing()))


async def list_versions(call: Exchange) -> Any:
    return await call.visit.read(partial(reading.list_versions, call.visit, call.subject, call.listing()))


async def list_schemas(call: Exchange) -> Any:
    listing, latest = call.listing(MOST_SCHEMAS), call.flag("latestOnly")
    found = await call.visit.read(partial(reading.list_schemas, call.visit, listing, latest_only=latest))
    return list(map(call.version_reply, found))


async def get_version(call: Exchange) -> Any:
    return call.version_reply(await _version(call))


async def get_version_text(call: Exchange) -> Any:
    return call.schema_text((await _version(call)).schema).encode()


async def get_by_metadata(call: Exchange) -> Any:
    # The Python client quotes them twice.
    keys, values = (map(unquote, call.query.getall(name, ())) for name in ("key", "value"))
    find = partial(reading.get_by_metadata, call.visit, call.subject, dict(zip(keys, values, strict=False)))
    return call.version_reply(await call.visit.read(partial(find, deleted=call.flag("deleted"))))


async def list_referrers(call: Exchange) -> Any:
    find = partial(reading.referrers_of, call.visit, call.subject, call.version)
    return call.listing().page(await call.visit.read(find))


async def get_by_id(call: Exchange) -> Any:
    found = await call.registry.fetch(call.visit, _id(call), call.text("subject"))
    return call.schema_reply(found.schema)


async def get_text_by_id(call: Exchange) -> Any:
    found = await call.registry.fetch(call.visit, _id(call), call.text("subject"))
    return call.schema_text(found.schema).encode()


async def get_by_guid(call: Exchange) -> Any:
    if not (guid := call.names[0].lower()).isprintable():
        raise Absent(Code.NO_SCHEMA, "Schema not found")
    found = await call.registry.fetch(call.visit, guid, call.text("subject"))
    return call.schema_reply(found.schema)


async def list_subjects_by_id(call: Exchange) -> Any:
    return call.listing().page(dict.fromkeys(one.subject for one in await _holders(call)))


async def list_versions_by_id(call: Exchange) -> Any:
    return call.listing().page(
        {"subject": one.subject, "version": one.number} for one in await _holders(call)
    )


async def register(call: Exchange) -> Any:
    subject, given = call.subject, await call.body(Proposal)
    found = await call.registry.register(
        call.visit,
        subject,
        given.as_schema(),
        wanted_id=max(given.id or 0, 0),
        number=max(given.version or 0, 0),
    )
    # A client that is given the schema back remembers it under that spelling, and would ask for each message.
    return {"id": found.version.id, "guid": found.schema.guid, "version": found.version.number}


async def look_up(call: Exchange) -> Any:
    subject, schema = call.subject, (await call.body(Proposal)).as_schema()
    found = await call.registry.look_up(call.visit, subject, schema, deleted=call.flag("deleted"))
    return call.version_reply(found)


async def check_compatibility(call: Exchange) -> Any:
    subject, number = call.subject, call.version if len(call.names) > 1 else None
    verbose = call.flag("verbose")
    verdict = await check(call.visit, subject, (await call.body(Proposal)).as_schema(), number)
    messages = list(verdict.warnings) if passes(verdict) else [as_error(verdict)]
    return {"is_compatible": passes(verdict)} | ({"messages": messages} if verbose else {})


async def delete(call: Exchange) -> Any:
    number = call.version if len(call.names) > 1 else None
    reason = call.query.get("overrideReason", "").strip()
    numbers = await Deletion(call.visit, call.subject, number, call.flag("permanent"), reason).run()
    return numbers if number is None else numbers[0]


async def delete_client(call: Exchange) -> Any:
    forget = partial(forget_client, call.visit, call.subject, call.names[1])
    return {"client": await call.visit.write("forget client", call.subject, forget)}


async def _version(call: Exchange) -> Found:
    find = partial(reading.get_version, call.visit, call.subject, call.version, deleted=call.flag("deleted"))
    return await call.visit.read(find)


async def _holders(call: Exchange) -> list[VersionRow]:
    listing, holders = (
        call.listing(),
        await call.visit.read(partial(reading.holders_of, call.visit, _id(call))),
    )
    return [one for one in holders if listing.admits(deleted=one.deleted)]


def _id(call: Exchange) -> int:
    text = call.names[0]
    if not (text.isascii() and text.isdecimal() and len(text) <= len(str(LARGEST))):
        raise Absent(Code.NO_SCHEMA, "Schema not found; an id is a whole number")
    return int(text)
