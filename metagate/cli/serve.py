"""`metagate serve`."""

import gc
import os

from metagate.cli.options import DEFAULT_CONFIG, ConfigFile, require_config


def serve(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Serve the configured mounts and policy until SIGTERM."""
    require_config(config)
    # Once gRPC runs, a process forks only to start another program, which gRPC's handlers would slow.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    # Or anyone could fill the log, in gRPC's own format, with failed handshakes.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    # Importing makes much that lasts and little garbage. The supervisor switches the collector on again.
    gc.disable()
    # Imported here so that the other commands start without the server's libraries.
    from metagate.gateway.processes import supervisor

    supervisor.serve(config)
