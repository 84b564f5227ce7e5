import json
import textwrap
import unicodedata
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entityrank import build_index
from entityrank.documents.blocks import Block, Box, Content, PackedBlocks
from entityrank.documents.plain import plain_content
from entityrank.qa.index.passages import DocumentPassage, passages_of
from entityrank.qa.layout import Layout


def laid_out(text):
    return Layout(DocumentPassage(text))


ARTICLE = laid_out((files("entityrank") / "sample" / "article.txt").read_text()).text


@pytest.mark.parametrize("width", [25, 38, 45, 72, 100, 160])
def test_lines_are_rejoined_at_any_width(width):
    wrapped = "\n\n".join(textwrap.fill(each, width) for each in ARTICLE.split("\n\n")[1:])
    assert laid_out(wrapped).text.split("\n\n") == ARTICLE.split("\n\n")[1:]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada Byron\n12 Mill Road\nLeeds", "Ada Byron|12 Mill Road|Leeds"),
        ("From: Ada\nTo: Bo\n- milk\n- eggs", "From: Ada|To: Bo|- milk|- eggs"),
        (
            "Comments are due \non this rule by May 4, \n2021.",
            "Comments are due on this rule by May 4, 2021.",
        ),
        (
            "It was built by Halvor-\nsen for twenty-\nfour cars.",
            "It was built by Halvorsen for twenty-four cars.",
        ),
        ("A re-use plan is what we re-\nuse.", "A re-use plan is what we re-use."),
        ("> The mill was sold to\n> Ada Byron.", "The mill was sold to Ada Byron."),
        (
            "The Bank shall pay the whole of the sum that is due to the\n\n  -2-\n\n<PAGE>\n\nowner in May.",
            "The Bank shall pay the whole of the sum that is due to the owner in May.",
        ),
        (
            "昨天上午李明在城里的市场上卖掉了他的磨坊，王芳买了\n一艘船。",
            "昨天上午李明在城里的市场上卖掉了他的磨坊，王芳买了一艘船。",
        ),
    ],
)
def test_layout_is_not_text(text, expected):
    assert laid_out(text).text.replace("\n\n", "|") == expected


def test_offsets_count_the_files_own_characters(tmp_path):
    saved = unicodedata.normalize(
        "NFD",
        "\n\n  STAFF\n\n  Zoë sold the old mill to\n  the heirs of her friend José\n  Mül-\n  ler in May.\n",
    )
    (path := tmp_path / "a.txt").write_text(saved)
    layout = Layout(build_index(path).passage(0))
    start = layout.text.index("José Müller")
    assert saved[layout.original(start) : layout.original(start + 11, is_end=True)] == unicodedata.normalize(
        "NFD", "José\n  Mül-\n  ler"
    )
    assert (layout.place(start + 5).line, layout.place(start).headings) == (7, ("STAFF",))


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from(["the ", "Mill", " ", "\n", "\n\n", "-", ". ", "1.", "\t", "\f", "\r", "Ab: ", "句"])
    )
)
def test_every_letter_is_kept_and_traced(pieces):
    layout = laid_out(text := "".join(pieces))
    letters = [number for number, character in enumerate(layout.text) if character.isalpha()]
    assert [layout.original(n) for n in letters] == [
        n for n, character in enumerate(text) if character.isalpha()
    ]
    assert all(layout.text[block.start : block.end] == block.text for block in layout.blocks)


def test_a_log_without_blank_lines_is_indexed_with_its_line_numbers(cli, tmp_path):
    lines = [
        f"2024-03-01 10:{n % 60:02} worker {n} finished its batch and went back to sleep" for n in range(2500)
    ]
    lines[2345] = "2024-03-01 11:00 the backup was cancelled by Orla Penhale after an alarm"
    (tmp_path / "a.log").write_text("\n".join(lines))
    cli("index", tmp_path / "a.log", "-o", tmp_path / "index")
    best = json.loads(cli("ask", "Who cancelled the backup?", tmp_path / "index", "--json").out)["ranking"][0]
    assert best["line"] == 2346


def test_cutting_a_block_looks_at_each_character_once():
    class Counted(str):
        looked_at = 0

        def count(self, part, start=0, end=None):
            Counted.looked_at += len(self[start:end])
            return super().count(part, start, end)

    text = Counted("a line of a log\n" * 20_000)
    passages = list(passages_of("", "", Content(text, [Block(text, line=1, end=len(text))])))
    assert passages[-1].blocks[0].line == 1 + str(text)[: passages[-1].start].count("\n")
    assert len(text) / 2 < Counted.looked_at <= len(text)


def test_packed_blocks_come_back_as_they_were():
    blocks = [
        Block(str(n), "cell", ("Sales",), cell=f"A{n}", boxes=(Box(1, n, 2, 3, 4),)) for n in range(9000)
    ]
    packed = PackedBlocks(iter(blocks))
    assert (len(packed), list(packed), packed[4096], packed[-1]) == (9000, blocks, blocks[4096], blocks[-1])


def test_the_entries_of_a_log_are_not_one_wrapped_paragraph():
    lines = [
        f"2024-03-0{day} 10:00:00 order SO-{day} was sent to the customer at the usual address"
        for day in "123"
    ]
    assert [block.text for block in plain_content("\n".join(lines)).blocks] == lines
