from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.commands import commands
from tests.docs.exemptions import EXEMPTIONS, exemption
from tests.docs.pages import PAGES, ROOT, SHELLS, Block, anchors, blocks, spans


def links(page):
    """Each relative link, with the file and the anchor that it names."""
    for span in spans(page, "link_open", "image"):
        link = urlsplit(unquote(span.attrs.get("href") or span.attrs["src"]))
        if not link.scheme:
            here = ROOT / page
            yield link.geturl(), (here.parent / link.path if link.path else here).resolve(), link.fragment


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target.relative_to(ROOT.resolve())))
    ]
    assert broken == []


def test_every_page_is_reached_from_the_readme():
    pages, reached = {(ROOT / page).resolve(): page for page in PAGES}, ["README.md"]
    for page in reached:
        reached += {pages[target] for _, target, _ in links(page) if target in pages} - set(reached)
    assert sorted(reached) == sorted(PAGES)


def test_every_block_is_in_a_language_that_is_checked_or_is_listed_with_a_reason():
    checked = (*SHELLS, "python", "yaml")
    assert [str(one) for one in blocks() if one.language not in checked and not exemption(one)] == []


def test_each_exemption_covers_exactly_one_block():
    assert sorted(filter(None, map(exemption, blocks()))) == sorted(EXEMPTIONS)


def test_shown_output_may_differ_in_numbers_and_padding_but_not_in_words_or_order():
    text = "$ metagate ls \\\n  shop   # exits with 3\nread  12 tables\n...\nsaved to .../file\n"
    [command] = commands(Block("page.md", 1, "console", text))
    assert (command.words, command.code) == (["metagate", "ls", "shop"], 3)
    assert command.missing_from("read 7 tables\nmore\nsaved to /tmp/file") is None
    assert command.missing_from("read 7 views\nsaved to /tmp/file") == "read  12 tables"
    assert command.missing_from("saved to /tmp/file\nread 7 tables") == "saved to .../file"
