"""The options that the commands share."""

import json
import math
import os
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from metagate.cli.moments import EXAMPLES, parse_moment
from metagate.model.errors import InvalidArgument
from metagate.v1.model_pb2 import Principal


def parse_revision(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise typer.BadParameter(f"{text!r} is not a revision or a version; write a whole number, such as 42")
    return int(text)


User = Annotated[str | None, typer.Option("--user", metavar="NAME", help="Answer for this user.")]
Groups = Annotated[
    list[str] | None, typer.Option("--group", metavar="NAME", help="A group of the user. Repeatable.")
]
Attributes = Annotated[
    list[str] | None,
    typer.Option(
        "--attribute", metavar="NAME=VALUE", help="A value for row filters: JSON, or else text. Repeatable."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print proto3 JSON.")]
AsPlainJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
ConfigFile = Annotated[Path, typer.Option("--config", "-c", help="The server's configuration file.")]
DEFAULT_CONFIG = Path("metagate.yaml")
MinRevision = Annotated[
    int | None,
    typer.Option(
        "--min-revision",
        parser=parse_revision,
        metavar="N",
        help="Wait for this revision, as a write printed it.",
    ),
]
ExpectedVersion = Annotated[
    int | None,
    typer.Option(
        "--expect-version",
        parser=parse_revision,
        metavar="N",
        help="Exit with 7 unless what is changed has this version; 0 means that nothing is set yet.",
    ),
]


def require_config(path: Path) -> None:
    """For the commands that a new user tries first."""
    if path == DEFAULT_CONFIG and not os.path.lexists(path):
        raise InvalidArgument(
            f"there is no {path} here; write one with `metagate init`, or pass --config FILE"
        )


def read_principal(
    user: str | None, groups: Sequence[str] | None, attributes: Sequence[str] | None = None
) -> Principal | None:
    """The principal that the options name, or None for the caller."""
    from metagate.client import make_principal

    # `--user "$UNSET"` still names a principal, which the server refuses; it must not mean the caller.
    if user is None and not groups:
        if attributes:
            raise InvalidArgument(
                "--attribute needs --user or --group; the caller's own come from the server"
            )
        return None
    values: dict[str, Any] = {}
    for attribute in attributes or ():
        name, equals, text = attribute.partition("=")
        if not name or not equals:
            raise InvalidArgument(f"cannot read --attribute {attribute!r}; write it as NAME=VALUE")
        if name in values:
            raise InvalidArgument(
                f"""--attribute {name} is given twice; write a list as '{name}=["a", "b"]'"""
            )
        values[name] = _read_value(name, text)
    return make_principal(user or "", groups=groups or (), attributes=values)


def read_moment(flag: str, text: str | None, now: datetime) -> datetime | None:
    if text is None:
        return None
    try:
        return parse_moment(text, now)
    except (ValueError, OverflowError):
        raise InvalidArgument(f"cannot read {flag} {text!r}; write it like {EXAMPLES}") from None


def read_version_time(flag: str, text: str | None, now: datetime) -> datetime | None:
    """A time as it is printed has lost its fraction, and must still find the version that it came from."""
    moment = read_moment(flag, text, now)
    printed = text and re.search(r":\d\d:\d\d UTC$", text.strip())
    return moment.replace(microsecond=999_999) if moment and printed else moment


def _read_value(name: str, text: str) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        if text.startswith("["):
            raise InvalidArgument(
                f"""--attribute {name} is not a JSON list; quote it like '{name}=["a", "b"]'"""
            ) from None
        return text
    # Python reads NaN and Infinity too, which JSON does not have.
    return text if isinstance(value, float) and not math.isfinite(value) else value
