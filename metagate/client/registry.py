"""The arguments and results of the schema registry's RPC."""

from collections.abc import Iterable, Mapping

from metagate.client.described import Call
from metagate.v1 import registry_pb2 as api


def import_schemas(
    versions: Iterable[api.ImportedVersion] = (),
    *,
    owner: str = "",
    mode: str = "",
    subject_modes: Mapping[str, str] | None = None,
    last_id: int = 0,
    dry_run: bool = False,
    timeout: float | None = None,
) -> Call[api.ImportSchemasResponse]:
    """Copy versions from another schema registry with their ids: all or none. A repeat changes nothing."""
    request = api.ImportSchemasRequest(
        versions=versions,
        owner=owner,
        mode=mode,
        subject_modes=subject_modes,
        last_id=last_id,
        dry_run=dry_run,
    )
    return Call("ImportSchemas", request, timeout)
