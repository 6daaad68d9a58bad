import pytest
from markdown_it import MarkdownIt

from metagate.compatibility.messages import ERROR_BYTES, MARKDOWN_BYTES, as_error, as_markdown, as_text
from metagate.compatibility.verdicts import conclude
from metagate.v1.model_pb2 import SchemaChange
from metagate.v1.verdict_pb2 import ChangeVerdict, Consumer

ODD = [
    "<img src=x>",
    "[a](http://example.test)",
    "@team #12 :smile:",
    "`` ` ``",
    '"a""*b*"',
    "x\n```\n# big",
    "\x1b[2J\u202e",
    "**a** _b_ ~~c~~ |d| &amp; \\",
    "www.example.test",
]


def removal(field="email", name="shop.main.orders", consumers=(("bi.sales", "group:bi"),), fields=1):
    names = [field, *(f"{field}{number}" for number in range(1, fields))]
    changes = [SchemaChange(kind="removed", column=one, before="string") for one in names]
    verdict = ChangeVerdict(name=name, mode="backward", changes=changes)
    conclude(
        verdict, [Consumer(name=one, kind="dashboard", owner=owner, fields=names) for one, owner in consumers]
    )
    return verdict


def test_the_text_has_the_diff_the_problem_its_fix_and_the_consumers_by_owner():
    assert as_text(removal(consumers=[("bi.lost", ""), ("bi.sales", "group:bi")])).splitlines()[:16] == [
        "Rejected: change to shop.main.orders",
        "Mode backward: the new schema must read old data.",
        "",
        "Changes",
        "  - email string",
        "",
        "Problems",
        "  email",
        '    In use: "email" would be removed, but is read by bi.lost and bi.sales.',
        "    Fix: Move its consumers off it first.",
        "",
        "Consumers (2)",
        "  group:bi",
        "    bi.sales (dashboard) reads email",
        "  no owner",
        "    bi.lost (dashboard) reads email",
    ]


@pytest.mark.parametrize("odd", ODD)
def test_names_stay_text_in_markdown(odd):
    def blocks_and_prose(word):
        verdict = removal(word, word, [(word, word)])
        verdict.warnings.append(word)
        tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(as_markdown(verdict))
        inline = [child for token in tokens for child in token.children or ()]
        prose = "".join(one.content for one in inline if one.type == "text")
        return [token.type for token in tokens], {one.type for one in inline}, prose

    *structure, prose = blocks_and_prose(odd)
    assert structure == list(blocks_and_prose("plain")[:2])
    assert not any(mark in prose for mark in ("@", "#", ":smile", "example.test", "<", "`", "&"))


@pytest.mark.parametrize("odd", ODD)
def test_names_neither_steer_a_terminal_nor_add_a_line(odd):
    verdict = removal(odd, odd, [(odd, odd)])
    lines = as_text(verdict).split("\n")
    assert len(lines) == len(as_text(removal()).split("\n"))
    assert all(map(str.isprintable, [*lines, as_error(verdict)]))


def test_a_huge_verdict_is_cut_to_fit_and_keeps_the_field_the_mode_and_a_fix():
    long = "é" * 2_000
    verdict = removal(f"field{long}", long, [(f"{number}{long}", long) for number in range(30)], fields=30)
    for text, most in ((as_error(verdict), ERROR_BYTES), (as_markdown(verdict), MARKDOWN_BYTES)):
        assert len(text.encode()) <= most
        assert all(word in text for word in ("fieldé", "backward", "Move its consumers off it", " more"))
