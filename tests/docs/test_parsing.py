"""Examples against the real command line and the real signatures, with no server."""

import ast
import importlib
import inspect
import re
import shlex
from functools import cache
from itertools import dropwhile, takewhile

import pytest
import typer
from google.protobuf import descriptor_pool, json_format, message_factory

from metagate.cli.main import app
from metagate.client import Client
from tests.docs.commands import commands
from tests.docs.pages import PAGES, ROOT, SHELLS, blocks, spans

OTHERS_PROGRAMS = {"cd", "curl", "dbt", "echo", "exit", "export", "gh", "jq", "pip", "pytest", "sed"}


@cache
def command_line():
    return typer.main.get_command(app)


def subcommand(words):
    command = command_line()
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def parse_metagate(words):
    command, rest = subcommand(words)
    assert not (rest and hasattr(command, "commands") and rest[0][0] != "-"), f"no command {rest[0]}"
    command.make_context("metagate", rest)


def parse_make(words):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for word in words:
        if word.startswith("ARGS="):
            parse_python(["-m", "load_tests", *shlex.split(word.removeprefix("ARGS="))])
        else:
            assert word in targets


def parse_python(words):
    from load_tests.__main__ import SCENARIOS, _parser

    assert words[:2] == ["-m", "load_tests"]
    assert set(_parser().parse_args(words[2:]).scenarios) <= set(SCENARIOS)


def parse_grpcurl(words):
    method = descriptor_pool.Default().FindMethodByName(words[-1].replace("/", "."))
    json_format.Parse(words[words.index("-d") + 1], message_factory.GetMessageClass(method.input_type)())


def find_deployment_files(words):
    assert [word for word in words if word.startswith("deploy/") and not (ROOT / word).exists()] == []


PARSERS = {
    "metagate": parse_metagate,
    "make": parse_make,
    ".venv/bin/python": parse_python,
    "grpcurl": parse_grpcurl,
    "docker": find_deployment_files,
    "kubectl": find_deployment_files,
}


@pytest.mark.parametrize("block", blocks(*SHELLS), ids=str)
def test_every_command_parses(block):
    for command in commands(block):
        words = dropwhile(re.compile(r"\w+=").match, command.words)
        program, *arguments = [*takewhile(lambda word: word not in ("&", "|", "||", ">"), words)] or [None]
        if program in PARSERS:
            PARSERS[program](arguments)
        elif program:
            assert program in OTHERS_PROGRAMS or (ROOT / "deploy/compose" / program).is_file()


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_options_in_running_text_exist(page):
    for span in spans(page, "code_inline"):
        program, *words = span.content.split() or [None]
        if program == "metagate":
            command, rest = subcommand(words)
            assert not (hasattr(command, "commands") and re.fullmatch("[a-z][a-z-]*", "".join(rest[:1]))), (
                words
            )
            known = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
            assert set(re.findall(r"--[a-z-]+", " ".join(rest))) <= known | {"--help"}, words
        elif program == "make":
            parse_make([word for word in words if re.fullmatch("[a-z-]+", word)])


@pytest.mark.parametrize("block", blocks("python"), ids=str)
def test_python_examples_call_what_exists_with_arguments_that_it_takes(block):
    nodes, ours = list(ast.walk(ast.parse(block.text))), {"Client": Client}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("metagate.client"):
            ours |= {one.name: getattr(importlib.import_module(node.module), one.name) for one in node.names}
    for node in nodes:
        if isinstance(node, ast.Call) and (called := ours.get(ast.unparse(node.func))):
            inspect.signature(called).bind(*node.args, **{one.arg: one.value for one in node.keywords})
