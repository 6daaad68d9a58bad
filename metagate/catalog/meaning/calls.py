"""`DefinitionService`."""

from collections.abc import Callable
from functools import partial

from metagate.catalog.caller import LOCAL_ADMINISTRATOR, Caller
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.meaning.listing import message_of, page
from metagate.catalog.meaning.proposing import Proposals
from metagate.catalog.meaning.reviewing import CONFIRM, DECISIONS, REJECT, Ruling, review
from metagate.catalog.meaning.rights import Rights
from metagate.catalog.meaning.texts import COMMENT_LENGTH, gist_of, tidy
from metagate.catalog.requests import path_of
from metagate.catalog.serving import Serving
from metagate.formats.fields import suggest
from metagate.model import limits
from metagate.model.errors import InvalidArgument, NotFound, PermissionDenied, SourceRefused, Unavailable
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.store import definitions
from metagate.store.definitions import Place, place_of
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import definitions_pb2 as api
from metagate.v1.model_pb2 import Asset

Request = api.ProposeDefinitionRequest | api.ReviewDefinitionRequest


class Definitions:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def propose_definition(
        self, request: api.ProposeDefinitionRequest, caller: Caller
    ) -> api.ProposeDefinitionResponse:
        if not (text := tidy("text", request.text, limits.DEFINITION_LENGTH)):
            raise InvalidArgument("text is required: say what it means")
        rights, path = await self._begin(request, caller)
        reply = api.ProposeDefinitionResponse()
        name, column = format_name(path), await self._find(request, rights, path, reply.warnings.append)
        place, gist = place_of(name, column), gist_of(text)

        def work(transaction: Transaction) -> None:
            proposals = Proposals(transaction, "", [place])
            stub = proposals.propose(name, column, text, again=request.again)
            proposals.finish()
            _describe(reply, place, stub.version, transaction)

        def repeated(view: View) -> None:
            same = [one.version for one in definitions.stubs_at(view, [place])[place] if one.gist == gist]
            _describe(reply, place, max(same, default=0), view)

        reply.revision = await self._write(request, rights, "propose_definition", path, work)
        if not reply.HasField("definition"):
            await self._serving.writer.read(repeated)
        return reply

    async def review_definition(
        self, request: api.ReviewDefinitionRequest, caller: Caller
    ) -> api.ReviewDefinitionResponse:
        decision, comment = request.decision.strip().lower(), tidy("comment", request.comment, COMMENT_LENGTH)
        if decision not in DECISIONS:
            problem = f'unknown decision "{decision[:50]}"' if decision else "decision is required"
            raise InvalidArgument(f"{problem}; {suggest(decision[:50], DECISIONS)}")
        if request.version < (0 if decision == CONFIRM else 1):
            raise InvalidArgument(f"version is required: name the one that you {decision}")
        if decision == REJECT and not comment:
            raise InvalidArgument("a rejection needs a comment that says why")
        rights, path = await self._begin(request, caller)
        name, place = format_name(path), place_of(format_name(path), request.column)

        def is_defined(view: View) -> bool:
            defined = definitions.defined_at(view, place, 1)
            return bool(defined and rights.describes_column(view, path, defined.column_name))

        # A definition outlives its asset, and a proposal must not then wait for ever.
        if not await self._serving.writer.read(is_defined):
            await self._find(request, rights, path, lambda _: None)
        ruling = Ruling(name, request.column, decision, request.version, comment)
        work = partial(review, ruling=ruling, authenticated=caller.identity is not LOCAL_ADMINISTRATOR)
        reply = api.ReviewDefinitionResponse()
        reply.revision = await self._write(request, rights, f"{decision}_definition", path, work)
        await self._serving.writer.read(partial(_describe, reply, place, request.version))
        return reply

    async def list_definitions(
        self, request: api.ListDefinitionsRequest, caller: Caller
    ) -> api.ListDefinitionsResponse:
        serving = self._serving
        rights = Rights(serving, await serving.writer.authority(request, caller))
        top = serving.names.canonical(parse_name(request.name)) if request.name else ()
        return await serving.writer.read(partial(page, request, top, rights))

    async def _begin(self, request: Request, caller: Caller) -> tuple[Rights, Path]:
        serving = self._serving
        path = serving.names.canonical(path_of(request.name, "name"))
        tidy("column", request.column, limits.NAME_LENGTH)
        rights = Rights(serving, await serving.writer.authority(request, caller))
        if not rights.describes(path):
            self._audit(rights, "describe", path, allowed=False)
            raise NotFound(f"{request.name} was not found")
        return rights, path

    async def _find(self, request: Request, rights: Rights, path: Path, warn: Callable[[str], None]) -> str:
        """Gives the column as the asset spells it. Hidden and absent have one wording."""
        serving, number, asked = self._serving, id_of(format_name(path)), request.column
        asset = (await serving.writer.read(lambda view: read_assets(view, [number]))).get(number)
        # The source is asked only for what the store cannot tell: the mount may not be crawled.
        if (mount := serving.mounts.holding(path)) and not (asset and _spelled(asset, asked) is not None):
            try:
                asset = Asset.FromString((await mount.asset(path, rights.authority.caller.deadline)).value)
            except NotFound:
                pass
            except (Unavailable, SourceRefused):
                asset = Asset()
                warn("its source did not answer, so the name could not be checked")
        if asset is None:
            raise NotFound(f"{request.name} was not found")
        column = _spelled(asset, asked) if asset.columns else asked
        if column is None or not await serving.writer.read(
            lambda view: rights.describes_column(view, path, column, asset)
        ):
            raise NotFound(f'{request.name} has no column "{asked}"')
        return column

    async def _write(
        self, request: Request, rights: Rights, action: str, path: Path, work: Callable[[Transaction], None]
    ) -> int:
        proposing = isinstance(request, api.ProposeDefinitionRequest)
        needed = "alter" if proposing else "govern"

        def checked(transaction: Transaction) -> None:
            rights.require(transaction, path, request.column, proposing=proposing)
            work(transaction)

        try:
            writer = self._serving.writer
            revision = await writer.write(request, rights.authority, action, format_name(path), checked)
        except PermissionDenied:
            self._audit(rights, needed, path, allowed=False)
            raise
        self._audit(rights, needed, path, allowed=True)
        return revision

    def _audit(self, rights: Rights, action: str, path: Path, *, allowed: bool) -> None:
        who = rights.authority
        self._serving.recorder.checked(
            who.caller, who.subject, action, format_name(path), allowed, who.picture.position.revision
        )


def _describe(
    reply: api.ProposeDefinitionResponse | api.ReviewDefinitionResponse,
    place: Place,
    version: int,
    view: View,
) -> None:
    if row := definitions.defined_at(view, place, version):
        reply.definition.CopyFrom(message_of(view, row))


def _spelled(asset: Asset, column: str) -> str | None:
    """None if it lacks the column. A field inside one is written `column.field`, and is not looked for."""
    names = [one.name for one in asset.columns]
    if not column or column in names:
        return column
    by_fold, (whole, _, field) = {fold(name): name for name in names}, column.partition(".")
    if fold(column) in by_fold:
        return by_fold[fold(column)]
    return f"{by_fold[fold(whole)]}.{field}" if field and fold(whole) in by_fold else None
