"""The configuration's page, from the settings classes and the docstrings under their fields."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from metagate.catalog.settings import MountSettings
from metagate.formats.fields import Section
from metagate.gateway.config import Settings
from reference_pages.docstrings import field_docstring
from reference_pages.markdown import described, document, link, table
from reference_pages.values import default_words, shape_of, type_words

_INTRODUCTION = """\
Every key of `metagate.yaml`. [Configuration](../configuration.md) explains the file, and leads to the page on
each section. Below, `a.b` is the key `b` inside `a`, and `a[].b` is `b` in each entry of the list `a`. A key
inside an optional section is required only once that section is there.

A duration is written `250ms`, `30s`, `5m`, `1h30m` or `2d`, and a size `512MiB` or `2GB`; a bare number is
seconds or bytes. One value may stand for a list of one."""
_COLUMNS = ("Key", "Type", "Default", "Meaning")
# A docstring ends so where the field's own default, such as None, stands for something else.
_STATED_DEFAULT = re.compile(r"(.*) By default, (.*)\.")


class Row(NamedTuple):
    key: str
    type: str
    default: str
    meaning: str


def built_in_adapters(project: Path) -> dict[str, type[Section]]:
    """Read from the project's file, since other packages may have installed adapters too."""
    entries = tomllib.loads(project.read_text("utf-8"))["project"]["entry-points"]["metagate.adapters"]
    return {name: resolve_name(target).config_class for name, target in sorted(entries.items())}


def page(adapters: dict[str, type[Section]]) -> str:
    sections = {name: shape_of(field).section for name, field in Settings.model_fields.items()}
    sections["mounts"] = MountSettings
    top, blocks = [], []
    for name, section in sections.items():
        row = _row(Settings, name, "")
        top.append(row._replace(key=link(name)) if section else row)
        if section:
            blocks += [f"## {name}", table(_COLUMNS, rows(section))]
    titles = {
        " and ".join(name for name in adapters if adapters[name] is options): options
        for options in adapters.values()
    }
    blocks += ["## Adapters", f"A mount also takes its adapter's options: {', '.join(map(link, titles))}."]
    for title, options in titles.items():
        blocks += [f"### {title}", table(_COLUMNS, rows(options))]
    blocks = [_INTRODUCTION, table(_COLUMNS, top), *blocks]
    return document("Configuration reference", "the settings classes", blocks)


def rows(section: type[Section], prefix: str = "") -> Iterator[Row]:
    """The required keys come first."""
    for name, field in sorted(section.model_fields.items(), key=lambda item: not item[1].is_required()):
        yield _row(section, name, prefix)
        if (shape := shape_of(field)).section:
            yield from rows(shape.section, f"{prefix}{field.alias or name}{'[]' if shape.many else ''}.")


def _row(section: type[Section], name: str, prefix: str) -> Row:
    field = section.model_fields[name]
    what = f"{section.__module__}: {section.__name__}.{name}"
    meaning = described(field_docstring(section, name), what, "write a docstring under it")
    default = default_words(field)
    if stated := _STATED_DEFAULT.fullmatch(meaning):
        meaning, default = stated.groups()
    return Row(f"`{prefix}{field.alias or name}`", type_words(field), default, meaning)
