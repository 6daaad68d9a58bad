"""The arguments and results of the gate's RPCs."""

from collections.abc import Mapping

from metagate.client.described import Call, new_key
from metagate.v1 import gate_pb2 as api
from metagate.v1.model_pb2 import Principal
from metagate.v1.verdict_pb2 import ChangeVerdict, SchemaText


def check_change(
    name: str,
    schema: str | None = None,
    *,
    format: str = "",
    references: Mapping[str, str] | None = None,
    drop: bool = False,
    dialect: str = "",
    allow_new: bool = False,
    override_reason: str = "",
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[ChangeVerdict]:
    """Judge a proposed schema, or a `drop`. A rejection is not raised: it is the verdict's `outcome`.

    `format` is `avro`, `json_schema`, `protobuf` or `sql`. `references` has the text of each schema that
    this one refers to, by name.
    """
    request = api.CheckChangeRequest(
        name=name,
        schema=None if schema is None else SchemaText(format=format, text=schema, references=references),
        drop=drop,
        dialect=dialect,
        allow_new=allow_new,
        override_reason=override_reason,
        principal=principal,
        idempotency_key=new_key() if override_reason else "",
    )
    return Call("CheckChange", request, timeout, lambda reply: reply.verdict, writes=bool(override_reason))


def set_compatibility(
    name: str, mode: str, *, principal: Principal | None = None, timeout: float | None = None
) -> Call[api.SetCompatibilityResponse]:
    """Set the mode of a name and all below it. The mode `inherit` clears it."""
    request = api.SetCompatibilityRequest(
        name=name, mode=mode, principal=principal, idempotency_key=new_key()
    )
    return Call("SetCompatibility", request, timeout, writes=True)


def list_compatibility(
    name: str = "", *, principal: Principal | None = None, timeout: float | None = None
) -> Call[api.ListCompatibilityResponse]:
    """The mode in force at a name, and those that are set below it."""
    return Call("ListCompatibility", api.ListCompatibilityRequest(name=name, principal=principal), timeout)
