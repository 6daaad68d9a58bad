"""The use cases behind Trino's five calls: each opens a judge, records, and heeds shadow mode."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from metagate.catalog.caller import Caller
from metagate.catalog.engines.judge import DENIED, Judges
from metagate.catalog.engines.naming import Naming
from metagate.catalog.engines.trino import guarding, obligations, operations
from metagate.catalog.engines.trino.catalogs import Catalogs
from metagate.catalog.engines.trino.obligations import RowFilter
from metagate.catalog.engines.trino.requests import Action, Column, Request, Resource, given
from metagate.catalog.engines.trino.rulings import Case, Ruling
from metagate.catalog.engines.trino.settings import TrinoSettings
from metagate.catalog.mounts import Mounts
from metagate.catalog.pacing import by_size
from metagate.model import limits
from metagate.model.errors import InvalidArgument, MetagateError
from metagate.model.names import format_name
from metagate.policy.question import Question, Subject

T = TypeVar("T")


class Permission(NamedTuple):
    allowed: bool
    reason: str = ""
    """Only the gate gives one. The policy's would tell of rules that the user may not see."""


class Trino:
    """For one configuration."""

    def __init__(
        self, judges: Judges, mounts: Mounts, settings: TrinoSettings, naming: Naming | None
    ) -> None:
        self._judges = judges
        self._settings = settings
        self._catalogs = Catalogs(mounts, settings, naming)

    async def allow(self, request: Request, caller: Caller) -> Permission:
        async def work(case: Case) -> tuple[Permission, Ruling]:
            ruling = await operations.check(case)
            if ruling.allowed and case.action.operation in guarding.GUARDED:
                refused, reason = await guarding.find(case)
                if refused:
                    return Permission(False, reason), ruling.refused(reason)
                ruling = ruling._replace(reason=reason or ruling.reason)
            return Permission(ruling.allowed), ruling

        return await self._answer(request, caller, work, Permission(True))

    async def filter(self, request: Request, caller: Caller) -> Sequence[int]:
        """The positions of the items that show."""
        resources = given(request.action.filter_resources, "filterResources")
        count = len(resources)
        if request.action.operation == "FilterColumns" and resources:
            count = len(given(resources[0].table, "table").columns or ())
        every: Sequence[int] = range(count)
        return await self._answer(request, caller, lambda case: operations.filter_all(case, resources), every)

    async def row_filter(self, request: Request, caller: Caller) -> RowFilter | None:
        async def work(case: Case) -> tuple[RowFilter | None, Ruling | None]:
            _require(case.action, "GetRowFilters")
            return obligations.row_filter(case, given(case.action.source.table, "table"))

        return await self._answer(request, caller, work, None)

    async def masks(self, request: Request, caller: Caller, resources: Sequence[Resource]) -> dict[int, str]:
        """The SQL of each mask, by the position of its column."""

        async def work(case: Case) -> tuple[dict[int, str], Ruling | None]:
            _require(case.action, "GetColumnMask")
            limits.require_within("columns", len(resources), limits.COLUMNS)
            columns = [resource.column or given(resource.column, "column") for resource in resources]
            if not columns:
                return {}, None
            path = obligations.path_of(case, columns[0])
            # Up to some 2,000 columns take a millisecond or two, which a thread would only lengthen.
            found, ruling = await by_size(len(columns) * 2, obligations.masks, case, path, _types(columns))
            numbered = enumerate(columns if found else ())
            return {at: found[one.column_name] for at, one in numbered if one.column_name in found}, ruling

        return await self._answer(request, caller, work, {})

    async def _answer(
        self,
        request: Request,
        caller: Caller,
        work: Callable[[Case], Awaitable[tuple[T, Ruling | None]]],
        in_shadow: T,
    ) -> T:
        identity, shadow = request.context.identity, self._settings.shadow
        try:
            judge = await self._judges.open(caller, identity.user, identity.groups or (), shadow=shadow)
            answer, ruling = await work(
                Case(request.action, judge, self._catalogs, self._settings.operations)
            )
        except MetagateError as error:
            self._record_failure(request, caller, error)
            if shadow:
                return in_shadow
            raise
        if ruling:
            judge.record(*ruling)
        return in_shadow if shadow else answer

    def _record_failure(self, request: Request, caller: Caller, error: MetagateError) -> None:
        identity, operation, name = request.context.identity, request.action.operation, _name(request.action)
        recorder, revision = self._judges.recorder, self._judges.state.picture.position.revision
        if not self._settings.shadow:
            recorder.failed(caller, identity.user, operation, name, error, revision)
            return
        # The query would have failed, which is a denial to whoever reads the summary.
        question = Question(Subject(identity.user, identity.groups or ()), operation, ())
        recorder.decided(
            caller, question, name, DENIED, revision, shadow=True, reason=f"{error.code}: {error}"
        )


def _require(action: Action, operation: str) -> None:
    if action.operation != operation:
        raise InvalidArgument(
            f"this address answers only {operation}; check the opa.policy settings in Trino"
        )


def _types(columns: Sequence[Column]) -> dict[str, str]:
    catalog, schema, table = columns[0].catalog_name, columns[0].schema_name, columns[0].table_name
    types = {}
    for one in columns:
        if one.table_name != table or one.schema_name != schema or one.catalog_name != catalog:
            raise InvalidArgument("the columns of one request must be of one table")
        types[one.column_name] = one.column_type
    if len(types) < len(columns) and any(types[one.column_name] != one.column_type for one in columns):
        raise InvalidArgument("a column is given twice, with different types")
    return types


def _name(action: Action) -> str:
    """As Trino has it, for a request that failed."""
    resource = action.filter_resources[0] if action.filter_resources else action.source
    table = resource.table or resource.column
    return format_name((table.catalog_name, table.schema_name, table.table_name)) if table else ""
