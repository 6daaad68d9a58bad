import re
from typing import Annotated

import pytest
import typer
import yaml
from pydantic import SecretStr, TypeAdapter

from metagate.catalog.settings import MountSettings
from metagate.formats.fields import Duration, Many, Section, Size, keyword
from metagate.gateway.config import Settings
from metagate.gateway.methods import METHODS
from reference_pages import api, cli, configuration
from reference_pages.__main__ import CLONE, pages
from reference_pages.markdown import Undescribed
from reference_pages.values import default_words, shape_of

pytestmark = pytest.mark.real

PROTO = """syntax = "proto3";
package metagate.v1;
// Crawls.
service CrawlService {
  // Starts one.
  // buf:lint:ignore RPC_REQUEST_RESPONSE_UNIQUE
  rpc StartCrawl(Order) returns (Order);
}
// An order.
message Order {
  // Either a|b, or <c>.
  map<string, int32> sizes = 1;
}
"""


class Door(Section):
    colour: Annotated[str, keyword("colour", ["red", "green"])] = "red"
    """Its paint."""


class House(Section):
    key: SecretStr
    """Opens it."""
    wait: Duration = 5400.0
    """How long."""
    room: Size | None = None
    """How large. By default, all there is."""
    doors: Many[Door] = ()
    """The ways in."""


class Shed(House):
    roof: str = ""


@pytest.fixture(scope="module")
def written():
    return pages()


def test_everything_is_described_and_the_pages_are_up_to_date(written):
    kept = {path.name: path.read_text("utf-8") for path in (CLONE / "docs/reference").iterdir()}
    assert kept == written, "run 'make generate'"


def test_the_pages_do_not_depend_on_the_terminal_the_environment_or_the_folder(
    written, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    for name, value in {"COLUMNS": "30", "FORCE_COLOR": "1", "METAGATE_ADDRESS": "127.0.0.1:1"}.items():
        monkeypatch.setenv(name, value)
    assert pages() == written
    assert not any(str(CLONE) in text for text in written.values())


def test_each_link_within_a_page_leads_to_one_heading(written):
    for text in written.values():
        anchors = [title.lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)]
        assert len(anchors) == len(set(anchors))
        assert set(re.findall(r"\]\(#(.*?)\)", text)) <= set(anchors)


def test_each_call_is_shown_with_its_role(written):
    shown = re.findall(r"### (\w+)\n\n.* Role: `(\w+)`", written["api.md"])
    assert sorted(shown) == sorted((method.name, method.role.name.lower()) for method in METHODS)


def api_page(folder, text):
    (folder / "one.proto").write_text(text)
    return api.page(api.compile_protos(folder))


def test_a_comment_cannot_break_its_table_and_lint_directives_are_left_out(tmp_path):
    text = api_page(tmp_path, PROTO)
    assert r"| `sizes` | `map<string, int32>` | Either a\|b, or \<c>. |" in text
    assert "Starts one. Role: `administrator`." in text


@pytest.mark.parametrize(
    ("comment", "what"),
    [("Crawls", "CrawlService"), ("Starts", "StartCrawl"), ("An order", "Order"), ("Either", "Order.sizes")],
)
def test_a_part_of_the_api_without_a_comment_is_refused(tmp_path, comment, what):
    with pytest.raises(Undescribed, match=f"one.proto: {what} has no description"):
        api_page(tmp_path, re.sub(f"// {comment}.*", "", PROTO))


@pytest.mark.parametrize(
    ("command_help", "option_help", "what"),
    [(None, "How far.", "^the command walk"), ("Walk.", None, "^--miles MILES of the command walk")],
)
def test_a_command_or_an_option_without_help_is_refused(command_help, option_help, what):
    app = typer.Typer(add_completion=False)
    app.callback()(lambda: None)

    @app.command(help=command_help)
    def walk(miles: Annotated[int, typer.Option(help=option_help)] = 3):
        return miles

    with pytest.raises(Undescribed, match=what):
        cli.page(app)


def test_keys_have_their_types_and_defaults_as_they_are_written():
    assert list(configuration.rows(House)) == [
        ("`key`", "secret", "required", "Opens it."),
        ("`wait`", "duration", "`90m`", "How long."),
        ("`room`", "size", "all there is", "How large."),
        ("`doors`", "list of sections", "none", "The ways in."),
        ("`doors[].colour`", "`red` or `green`", "`red`", "Its paint."),
    ]


def test_a_key_without_a_docstring_is_refused():
    with pytest.raises(Undescribed, match=r"Shed\.roof has no description"):
        list(configuration.rows(Shed))


def test_each_default_that_is_shown_reads_back_as_the_default():
    sections = [Settings, MountSettings, *configuration.built_in_adapters(CLONE / "pyproject.toml").values()]
    checked = 0
    while sections:
        for field in sections.pop().model_fields.values():
            sections += filter(None, [shape_of(field).section])
            if (shown := default_words(field)).startswith("`"):
                value = yaml.safe_load(shown.strip("`"))
                assert TypeAdapter(field.rebuild_annotation()).validate_python(value) == field.default
                checked += 1
    assert checked > 50
