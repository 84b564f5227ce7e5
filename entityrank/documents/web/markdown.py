"""Markdown, by way of HTML."""

import re
from collections.abc import Iterator

from entityrank.documents.blocks import Block
from entityrank.documents.web.html import html_blocks

_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:).*?\n---\n", re.DOTALL)
_NOTE, _NOTE_MARK = re.compile(r"^\[\^([\w-]+)\]: *", re.MULTILINE), re.compile(r"\[\^([\w-]+)\]")
_FIELD = re.compile(r"""([\w-]+): +["']?(\w.*?)["']?""")


def markdown_blocks(source: str) -> Iterator[Block]:
    """
    >>> [(block.text, block.line) for block in markdown_blocks("# Rent\\n\\nIt is ~~$9~~ $12.")]
    [('Rent', 1), ('It is $12.', 3)]
    """
    from markdown_it import MarkdownIt

    if matter := _FRONT_MATTER.match(source):
        for number, line in enumerate(matter[0].split("\n"), 1):
            if field := _FIELD.fullmatch(line):
                yield Block(field[2], "field", row=field[1], line=number)
            elif re.search(r"\w", line):
                yield Block(line.strip(), line=number)
        source = "\n" * matter[0].count("\n") + source[matter.end() :]
    notes = set(_NOTE.findall(source))
    source = _NOTE_MARK.sub(lambda mark: "" if mark[1] in notes else mark[0], _NOTE.sub("", source))
    # Notes put one fact on a line with no blank between, so line breaks are judged as in plain text.
    markdown = MarkdownIt(options_update={"breaks": True}).enable(["table", "strikethrough"])
    tokens = markdown.parse(source)
    for token in tokens:
        if token.map and token.type == "html_block":
            token.content = re.sub(r"^\s*<\w+", rf"\g<0> data-line={token.map[0] + 1}", token.content)
        elif token.map:
            token.attrSet("data-line", token.map[0] + 1 + (token.type == "fence"))
    yield from html_blocks(markdown.renderer.render(tokens, markdown.options, {}))
