"""The command line's page, from the Typer app's declarations. Its own help would vary with the terminal."""

from collections.abc import Iterator
from enum import Enum
from typing import Any

import typer

from reference_pages.markdown import described, document, link, table

_INTRODUCTION = """\
Every command of `metagate`. [The command line](../cli.md) explains the output and the exit codes.
Options follow the command, and `--help` works on each. An option wins over its variable."""
_COLUMNS = ("Argument or option", "Meaning")
_REMEDY = "give it a help text"
_SHARED_PANEL = "Connection"

# Typer keeps its classes of commands and parameters private.
Command = Any
Parameter = Any


def page(app: typer.Typer) -> str:
    root: Command = typer.main.get_command(app)
    commands = sorted(root.commands.items())
    shared: dict[str, str] = {}
    blocks = [block for name, command in commands for block in _blocks(name, command, shared)]
    index = [(link(name), _help(name, command).split(". ")[0].rstrip(".")) for name, command in commands]
    opening = [
        _INTRODUCTION,
        table(("Command", "Does"), index),
        table(("Without a command", "Meaning"), (_row("metagate", option) for option in root.params)),
        "## Connection options",
        table(("Option", "Meaning"), shared.items()),
    ]
    return document("Command reference", "the commands' help texts", [*opening, *blocks])


def _blocks(name: str, command: Command, shared: dict[str, str]) -> Iterator[str]:
    """The connection options go to `shared`, to be shown once."""
    children = getattr(command, "commands", {})
    yield f"{'###' if ' ' in name else '##'} {name}"
    text = _help(name, command)
    if children and not command.invoke_without_command:
        yield text
    else:
        shown = [parameter for parameter in command.params if not parameter.hidden]
        if connecting := [parameter for parameter in shown if parameter.rich_help_panel == _SHARED_PANEL]:
            shared.update(_row(name, parameter) for parameter in connecting)
            text += " Takes the [connection options](#connection-options)."
        usage = [_usage(parameter) for parameter in shown if parameter.required or _is_argument(parameter)]
        yield f"`{' '.join(['metagate', name, *usage])}`"
        yield text
        yield table(_COLUMNS, (_row(name, parameter) for parameter in shown if parameter not in connecting))
    for child_name, child in children.items():
        yield from _blocks(f"{name} {child_name}", child, shared)


def _help(name: str, command: Command) -> str:
    return described(command.help, f"the command {name}", _REMEDY)


def _is_argument(parameter: Parameter) -> bool:
    return bool(parameter.param_type_name == "argument")


def _spelling(parameter: Parameter) -> str:
    choices = parameter.type_descriptor.annotation
    value = parameter.metavar or parameter.name.upper()
    if isinstance(choices, type) and issubclass(choices, Enum):
        value = "|".join(choice.value for choice in choices)
    if _is_argument(parameter):
        return str(value.strip("[].") + ("..." if parameter.nargs == -1 else ""))
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def _usage(parameter: Parameter) -> str:
    return _spelling(parameter) if parameter.required else f"[{_spelling(parameter)}]"


def _row(command: str, parameter: Parameter) -> tuple[str, str]:
    spelling = _spelling(parameter)
    sentences = [described(parameter.help, f"{spelling} of the command {command}", _REMEDY)]
    if isinstance(parameter.show_default, str):
        sentences.append(f"Default: {parameter.show_default}.")
    elif parameter.show_default and parameter.default is not False and parameter.default not in (None, ""):
        sentences.append(f"Default: `{getattr(parameter.default, 'value', parameter.default)}`.")
    if parameter.envvar:
        sentences.append(f"Variable: `{parameter.envvar}`.")
    return f"`{spelling}`", " ".join(sentences)
