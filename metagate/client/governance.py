"""The arguments and results of the governance RPCs. Each write gets its idempotency key here, once."""

from collections.abc import Iterable, Mapping

from metagate.client.described import Call, PagedCall, new_key, several
from metagate.v1 import governance_pb2 as governance
from metagate.v1.model_pb2 import Principal


def set_tags(
    name: str,
    *,
    add: Iterable[str] = (),
    remove: Iterable[str] = (),
    stop: Iterable[str] = (),
    resume: Iterable[str] = (),
    column: str = "",
    dry_run: bool = False,
    expected_version: int | None = None,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[governance.SetTagsResponse]:
    """Add and remove tags on a namespace, an asset or a column. The name need not exist yet.

    `stop` keeps lineage from bringing tags there or past there, until `resume`. A `dry_run` changes nothing,
    and gives the `reach` of `add`.
    """
    request = governance.SetTagsRequest(
        name=name,
        column=column,
        add=several(add),
        remove=several(remove),
        stop=several(stop),
        resume=several(resume),
        dry_run=dry_run,
        principal=principal,
        expected_version=expected_version,
        idempotency_key=new_key(),
    )
    return Call("SetTags", request, timeout, writes=not dry_run)


def annotate(
    name: str,
    *,
    column: str = "",
    description: str | None = None,
    owner: str | None = None,
    domain: str | None = None,
    sla: str | None = None,
    on_call: str | None = None,
    retention: str | None = None,
    certification: str | None = None,
    expected_version: int | None = None,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[governance.AnnotateResponse]:
    """Set the fields that are given, and clear those given as empty. A column takes only `description`."""
    request = governance.AnnotateRequest(
        name=name,
        column=column,
        description=description,
        owner=owner,
        domain=domain,
        sla=sla,
        on_call=on_call,
        retention=retention,
        certification=certification,
        principal=principal,
        expected_version=expected_version,
        idempotency_key=new_key(),
    )
    return Call("Annotate", request, timeout, writes=True)


def get_annotations(
    name: str, *, principal: Principal | None = None, timeout: float | None = None
) -> Call[list[governance.Annotation]]:
    """What was set on a name and on its columns, with the versions that a write can demand."""
    request = governance.GetAnnotationsRequest(name=name, principal=principal)
    return Call("GetAnnotations", request, timeout, lambda reply: list(reply.annotations))


def put_rules(
    rules: Iterable[governance.Rule],
    *,
    expected_versions: Mapping[str, int] | None = None,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[governance.PutRulesResponse]:
    """Create rules, or replace those that have the same ids: all or none."""
    request = governance.PutRulesRequest(
        rules=rules, expected_versions=expected_versions, principal=principal, idempotency_key=new_key()
    )
    return Call("PutRules", request, timeout, writes=True)


def delete_rule(
    id: str,
    *,
    expected_version: int | None = None,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[governance.DeleteRuleResponse]:
    """Delete a rule that was written through the API."""
    request = governance.DeleteRuleRequest(
        id=id, expected_version=expected_version, principal=principal, idempotency_key=new_key()
    )
    return Call("DeleteRule", request, timeout, writes=True)


def list_rules(
    *,
    id: str = "",
    resource: str = "",
    principal: Principal | None = None,
    page_size: int = 0,
    timeout: float | None = None,
) -> PagedCall[governance.ListRulesResponse, governance.StoredRule]:
    """The rules that the principal governs, sorted by id: all, one, or those at and below a name."""
    request = governance.ListRulesRequest(id=id, resource=resource, principal=principal, page_size=page_size)
    return PagedCall("ListRules", request, timeout, lambda page: page.rules)


def roll_back_policy(
    revision: int,
    *,
    include_files: bool = False,
    expected_revision: int | None = None,
    timeout: float | None = None,
) -> Call[governance.RollBackPolicyResponse]:
    """Put the rules back as they were at a revision, as a new revision."""
    request = governance.RollBackPolicyRequest(
        revision=revision,
        include_files=include_files,
        expected_revision=expected_revision,
        idempotency_key=new_key(),
    )
    return Call("RollBackPolicy", request, timeout, writes=True)
