"""People's and agents' Markdown, as HTML that can do nothing but be read."""

from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from markdown_it import MarkdownIt

# With `html` off, a text's own tags are shown as text. Images would be fetched.
_PARSER = MarkdownIt("js-default").disable("image")
_WITHOUT_TABLES = MarkdownIt("js-default").disable(["image", "table"])
_MOST_CELLS = 10_000
_TEXT_HEADING = "h3"
_EXCERPT_LENGTH = 220


def to_html(text: str) -> SafeString:
    lines = text.split("\n")
    most_cells = len(lines) * max(line.count("|") for line in lines)
    # Short rows are padded, so a little text could make a table of millions of cells.
    tokens = (_PARSER if most_cells <= _MOST_CELLS else _WITHOUT_TABLES).parse(text)
    for token in tokens:
        if token.type.startswith("heading_"):
            # A text's headings stand below the page's own, whichever level it starts at.
            if token.nesting == 1:
                token.attrSet("class", token.tag)
            token.tag = _TEXT_HEADING
        # The pages' content security policy allows no inline style.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).removeprefix("text-align:"))
    return mark_safe(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def excerpt(text: str) -> str:
    """Its beginning, as plain text."""
    words = []
    for block in _PARSER.parse(text[: 4 * _EXCERPT_LENGTH]):
        for token in block.children or [block]:
            words.append(" " if token.type.endswith("break") else token.content)
        words.append(" ")
    return Truncator(" ".join("".join(words).split())).chars(_EXCERPT_LENGTH)
