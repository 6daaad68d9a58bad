"""How a command reaches the server: the options, declared once for every command that asks one."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from metagate.cli.check_records import send_in_passing
from metagate.cli.exits import Exit
from metagate.model.errors import InvalidArgument

if TYPE_CHECKING:
    from metagate.client import Client

_TOKEN_BYTES = 64 * 1024


def _option(name: str, explanation: str, **more: Any) -> Any:
    variable = f"METAGATE_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", envvar=variable, help=explanation, rich_help_panel="Connection", **more)


@dataclass(frozen=True, kw_only=True)
class Server:
    """Each field is an option. The token itself is not one, since `ps` shows arguments."""

    address: Annotated[
        str,
        _option("address", "The server's gRPC address, or several with commas between.", metavar="HOST:PORT"),
    ] = "127.0.0.1:7470"
    token_file: Annotated[
        str | None, _option("token-file", "Holds the token, in place of METAGATE_TOKEN.", metavar="FILE")
    ] = None
    tls: Annotated[bool, _option("tls", "Use TLS. The next three options imply it.")] = False
    ca_file: Annotated[
        str | None, _option("ca-file", "Trust these authorities, not the system's.", metavar="FILE")
    ] = None
    cert_file: Annotated[str | None, _option("cert-file", "A client certificate.", metavar="FILE")] = None
    key_file: Annotated[str | None, _option("key-file", "That certificate's key.", metavar="FILE")] = None
    allow_cleartext_token: Annotated[
        bool, _option("allow-cleartext-token", "Send the token to another machine without TLS.")
    ] = False

    def connect(self) -> "Client":
        # gRPC would log each failed handshake, which the error says once.
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
        # Imported on use: gRPC reads its environment when it loads, and `serve` sets some first.
        from metagate.client import Client

        return Client(
            self.address,
            token=self._token(),
            tls=self.tls,
            ca_file=self.ca_file,
            cert_file=self.cert_file,
            key_file=self.key_file,
            allow_cleartext_token=self.allow_cleartext_token,
        )

    def _token(self) -> str | None:
        if self.token_file is None:
            return os.environ.get("METAGATE_TOKEN") or None
        try:
            with Path(self.token_file).open("rb") as file:
                raw = file.read(_TOKEN_BYTES + 1)
        except OSError as error:
            # The path is not repeated: it may be the token itself, given by mistake.
            raise InvalidArgument(f"cannot read the token file: {error.strerror}") from None
        if len(raw) > _TOKEN_BYTES:
            raise InvalidArgument("the token file is too large to hold only a token")
        return raw.decode("utf-8-sig", errors="replace")


def asks_server(command: Callable[..., None]) -> Callable[..., None]:
    """`names_server`, for a command that has reached it once it has an answer. Offline checks go then."""

    @functools.wraps(command)
    def run(server: Server, **arguments: Any) -> None:
        try:
            command(server=server, **arguments)
        except typer.Exit as end:
            if end.exit_code in (Exit.OK, Exit.NO):
                send_in_passing(server)
            raise
        send_in_passing(server)

    return names_server(run)


def names_server(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Server` in place of the command's parameter `server`."""
    options = inspect.signature(Server).parameters
    own = [one for one in inspect.signature(command).parameters.values() if one.name != "server"]
    parameters = [*own, *options.values()]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        server = Server(**{name: arguments.pop(name) for name in options})
        command(server=server, **arguments)

    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
