"""The answer to a dry run of `SetTags`. Everything here blocks."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path as Folder

from metagate.catalog.classification.preview import Preview
from metagate.catalog.classification.readers import RECENT_DAYS, recent_readers
from metagate.catalog.governance.authority import Authority
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.lineage.sight import Sight
from metagate.model.names import Path, format_name, parse_name
from metagate.store.inventory import id_of
from metagate.store.store import Store
from metagate.v1 import governance_pb2 as api

MOST_PLACES = 1_000

_MOST_NAMED = 5


def dry_run(
    store: Store,
    audit: Folder,
    authority: Authority,
    sight: Sight,
    path: Path,
    column: str,
    tags: Collection[str],
) -> api.SetTagsResponse:
    """It shows what the caller may describe, and the readers of what the caller governs."""
    reply = api.SetTagsResponse(revision=authority.picture.position.revision)
    reply.reach.add(name=format_name(path), column=column, tags=sorted(tags))
    with store.view() as view:
        preview = Preview(view, authority.picture, path, column, tags)
        reach = list(preview.reach())
        shown = set(
            sight.look(view, map(id_of, {*preview.unsure, *(name for (name, _), _ in reach)})).values()
        )
        rest = (one for one in reach if one[0][0] in shown)
        while len(reply.reach) <= MOST_PLACES and (some := list(islice(rest, MOST_PLACES))):
            assets = read_assets(view, {id_of(name) for (name, _), _ in some})
            for (name, folded), arriving in some:
                asset = assets.get(id_of(name))
                for spelled in sight.columns(parse_name(name), asset, [folded]) if folded else [""]:
                    reply.reach.add(name=name, column=spelled, tags=arriving)
    if preview.truncated or len(reply.reach) > MOST_PLACES:
        del reply.reach[MOST_PLACES:]
        reply.warnings.append("the tags would reach more than is shown")
    reply.warnings.extend(
        f'the tag "{tag}" would stay where it is put: the policy\'s "propagate" does not cover it'
        for tag in preview.staying
    )
    if unsure := sorted(preview.unsure & shown):
        more = f" and {len(unsure) - _MOST_NAMED:,} more" if len(unsure) > _MOST_NAMED else ""
        reply.warnings.append(
            f"column lineage is missing into {', '.join(unsure[:_MOST_NAMED])}{more}; "
            "a copy under another name would not be found there"
        )
    _add_readers(reply, audit, authority)
    return reply


def _add_readers(reply: api.SetTagsResponse, audit: Folder, authority: Authority) -> None:
    governed = [one for one in reply.reach if authority.governs(parse_name(one.name), [one.column])]
    readers, whole = recent_readers(audit, {(one.name, one.column) for one in governed})
    for one in governed:
        one.readers.extend(readers[one.name, one.column])
    if len(governed) < len(reply.reach):
        reply.warnings.append("readers are shown only for what you govern")
    if not whole:
        reply.warnings.append(f"only the latest readers of the last {RECENT_DAYS} days are shown")
