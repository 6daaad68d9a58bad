"""Start everything, give the tour, and serve until told to stop."""

import argparse
import shlex
import shutil
import signal
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from examples.demo.eureka import seeded_eureka
from examples.demo.glue import seeded_glue
from examples.demo.google import PROJECT, seeded_google
from examples.demo.pipeline import seed_pipeline
from examples.demo.server import Server, running_server
from examples.demo.shop import seed_shop
from examples.demo.tour import Tour

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.demo", description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path(".demo"), help="for the working copies")
    parser.add_argument("--free-ports", action="store_true", help="do not try 7470 and 7471 first")
    parser.add_argument("--no-tour", action="store_true", help="only seed and serve")
    arguments = parser.parse_args()
    folder: Path = arguments.folder

    for number in _STOP_SIGNALS:
        signal.signal(number, _stop)
    print("Starting Metagate over a seeded shop and stand-ins for Glue, Dataplex and Eureka...", flush=True)
    with suppress(KeyboardInterrupt):
        _prepare(folder)
        with (
            seeded_glue() as glue_url,
            seeded_google() as google_address,
            seeded_eureka() as eureka_url,
            running_server(
                folder / "metagate.yaml",
                sources := {
                    "DEMO_GLUE_URL": glue_url,
                    "DEMO_GOOGLE_PROJECT": PROJECT,
                    "DEMO_GOOGLE_ADDRESS": google_address,
                    "DEMO_EUREKA_URL": eureka_url,
                },
                free_ports=arguments.free_ports,
            ) as server,
        ):
            seed_pipeline(server, folder)
            _write_environment(folder / "env.sh", server, sources)
            if not arguments.no_tour:
                tour = Tour(server, folder)
                tour.show()
                tour.suggest()
            print(f"To paste the manual's examples, first run: cd {shlex.quote(str(folder))} && . ./env.sh")
            print(f"\nOpen the console at http://{server.http_address}/")
            print(
                f"Serving gRPC on {server.grpc_address} and HTTP on {server.http_address}. Ctrl-C stops.",
                flush=True,
            )
            sys.exit(f"The server ended with code {server.process.wait()}.")


def _prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    here = Path(__file__).parent
    for original in sorted([*here.glob("*.yaml"), *here.glob("*.sql"), *here.glob("*.avsc")]):
        copy = folder / original.name
        if not copy.exists():
            shutil.copyfile(original, copy)
        elif copy.read_bytes() != original.read_bytes():
            print(f"Keeping {copy}, which differs from the demo's own. Delete it to start over.", flush=True)
    seed_shop(folder / "shop.db")


def _write_environment(path: Path, server: Server, sources: Mapping[str, str]) -> None:
    """For another shell: the command on its PATH, this server, and what `metagate.yaml` refers to."""
    values = {
        "METAGATE_ADDRESS": server.grpc_address,
        "METAGATE_STATE_DIR": str(path.absolute().with_name("state")),
        "DEMO_GRPC_ADDRESS": server.grpc_address,
        "DEMO_HTTP_ADDRESS": server.http_address,
        **sources,
    }
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in values.items()]
    path.write_text(f'export PATH={shlex.quote(sysconfig.get_path("scripts"))}:"$PATH"\n{"".join(lines)}')


def _stop(*_: object) -> None:
    # A second Ctrl-C must not interrupt the stopping of the server.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == "__main__":
    main()
