"""`python -m reference_pages [ROOT]` writes the pages to docs/reference below ROOT."""

import sys
from pathlib import Path

from metagate.cli.main import app
from reference_pages import api, cli, configuration
from reference_pages.markdown import Undescribed

CLONE = Path(__file__).parent.parent


def pages() -> dict[str, str]:
    return {
        "api.md": api.page(api.compile_protos(CLONE / "proto")),
        "cli.md": cli.page(app),
        "configuration.md": configuration.page(configuration.built_in_adapters(CLONE / "pyproject.toml")),
    }


def main(root: Path = CLONE) -> None:
    folder = root / "docs" / "reference"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in pages().items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:2]))
    except Undescribed as error:
        sys.exit(str(error))
