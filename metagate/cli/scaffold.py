"""`metagate init` and `metagate adapter new`: files to start from. Neither overwrites anything."""

import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from metagate.cli import output
from metagate.model.errors import InvalidArgument

adapter_app = typer.Typer(help="Write an adapter of your own.", no_args_is_help=True)

_ADAPTER_NAME = re.compile(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*")


def init(folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path()) -> None:
    """Write a commented configuration, and a policy and a directory of teams unless they are there."""
    names = ["metagate.yaml", *(one for one in ("policy.yaml", "teams.yaml") if not (folder / one).exists())]
    _write({folder / name: _template(name) for name in names})
    output.print_line(f"Add your sources, then run: metagate mounts check --config {folder / names[0]}")


@adapter_app.command()
def new(
    name: Annotated[str, typer.Argument(help="What a mount will give as its adapter, such as acme.")],
    folder: Annotated[Path | None, typer.Option(help="Where to write.", show_default="metagate-NAME")] = None,
) -> None:
    """Write an installable package with a working adapter and its tests."""
    from importlib.metadata import entry_points

    if not _ADAPTER_NAME.fullmatch(name) or len(name) > 50:
        raise InvalidArgument("an adapter's name is lower-case words joined by - or _, such as acme-catalog")
    if name in entry_points(group="metagate.adapters").names:
        raise InvalidArgument(f'an adapter named "{name}" is already installed; choose another name')
    words = re.split("[-_]", name)
    values = {
        "name": name,
        "distribution": "-".join(["metagate", *words]),
        "package": "_".join(["metagate", *words]),
        "title": "".join(map(str.capitalize, words)),
    }
    folder = folder or Path(values["distribution"])
    places = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "adapter.py": f"{values['package']}/__init__.py",
        "conftest.py": "tests/conftest.py",
        "test_adapter.py": "tests/test_adapter.py",
    }
    _write(
        {
            folder / place: Template(_template(f"adapter/{source}.template")).substitute(values)
            for source, place in places.items()
        }
    )
    output.print_line(f"Next, in {folder}: pip install --editable '.[test]' && pytest")


def _template(name: str) -> str:
    return files(__package__).joinpath("templates", *name.split("/")).read_text(encoding="utf-8")


def _write(texts: Mapping[Path, str]) -> None:
    try:
        if taken := [path for path in texts if path.exists() or path.is_symlink()]:
            raise InvalidArgument(f"{taken[0]} already exists, so nothing was written")
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            output.print_line(f"Wrote {path}")
    except OSError as error:
        raise InvalidArgument(f"{error.filename}: cannot be written: {error.strerror}") from None
