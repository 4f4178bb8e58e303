"""Strategies for files as people save them."""

import json
import re
from itertools import cycle

from hypothesis import strategies as st

AWKWARD = ["x", "a // b", "/* c", "*/", "# d", "[e]", "{f},", 'g"h', "i'j", "k\\", "é🙂", "l = m"]
words = st.sampled_from(AWKWARD)
NOTE = re.compile(r"note\d+\b")


def one_of(*choices):
    return st.sampled_from(choices)


@st.composite
def saved(draw, texts):
    """With any line ends, perhaps a byte-order mark, and perhaps no final newline."""
    text = draw(texts)
    numbers = iter(range(len(text)))
    text = re.sub("NOTE", lambda _: f"note{next(numbers)}", text)
    if draw(st.booleans()):
        text = text.removesuffix("\n")
    ends = cycle(draw(one_of(["\n"], ["\r\n"], ["\n", "\r\n"], ["\r\n", "\r\n", "\n"])))
    return (draw(one_of("", "", "\ufeff")) + re.sub("\n", lambda _: next(ends), text)).encode()


def notes_in(content):
    """Each generated comment has a number of its own."""
    return sorted(NOTE.findall(content.decode()))


def survives(original, edited):
    """Whether every byte of `original` is in `edited`, in order."""
    remaining = iter(edited)
    return all(byte in remaining for byte in original)


def lines_of(*choices):
    return st.lists(one_of(*choices), max_size=8).map("".join)


markdown = st.tuples(
    one_of("", "", "---\ntitle: é\n---\n"),
    lines_of(
        "# Title\n",
        "\n",
        "\n\n",
        " \t\n",
        "- item é🙂  \n",
        "---\n",
        "</details>\n",
        "<!-- a comment -->\n",
        "# baker:begin heading\n",
        "Text with `<!-- baker:begin core -->` in it.\n",
        "```\n<!-- baker:begin core -->\n```\n",
        "~~~~md\n```\n<!-- baker:end core -->\n~~~\n~~~~\n",
        "```md\n    ```\n<!-- baker:end core -->\n```\n",
        "1. ```sh\n   ls\n   ```\n",
        "<<<<<<< ours\n",
        "form\ffeed\u2028separator\n",
        "carriage\rreturn\r\n",
    ),
).map("".join)

gitignore = lines_of("*.log\n", "\n", "# é\n", "\\#x\n", "!keep \n", "```\n", "Icon\r", "\t\n")

_JSON_GAPS = (
    " ",
    "\t",
    "\n\n",
    "  \n",
    "/* NOTE */",
    ' // NOTE "}, /*\n',
    "\n/* NOTE\n // ], */\n",
)
json_values = st.recursive(
    words | one_of(1, -1.5e3, True, None),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=3,
)


@st.composite
def json_text(draw, values):
    """The value in some layout, with comments between any two tokens."""
    step, space = draw(one_of(("  ", " "), ("\t", " "), ("    ", ""), (None, " "), (None, "")))
    gaps = one_of(*[""] * draw(one_of(1, 10, 60)), *_JSON_GAPS)
    ascii_only = draw(st.booleans())

    def dump(value, depth):
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=ascii_only)
        inner, outer = ("\n" + step * n if step else "" for n in (depth + 1, depth))
        if isinstance(value, dict):
            opening, closing = "{}"
            labels = [f"{dump(key, 0)}{draw(gaps)}:{space}" for key in value]
            children = zip(labels, value.values(), strict=True)
        else:
            opening, closing = "[]"
            children = (("", item) for item in value)
        body = ",".join(
            f"{draw(gaps)}{inner}{label}{draw(gaps)}{dump(child, depth + 1)}{draw(gaps)}"
            for label, child in children
        )
        if not value:
            return opening + draw(one_of("", " ", "\n\n", "/* NOTE */", " // NOTE\n")) + closing
        return opening + body + draw(one_of("", "", ",")) + draw(gaps) + outer + closing

    return draw(gaps) + dump(draw(values), 0) + draw(gaps) + "\n"


@st.composite
def shuffled(draw, *mappings):
    pairs = [pair for mapping in mappings for pair in draw(mapping).items()]
    return dict(draw(st.permutations(pairs)))


json_members = st.dictionaries(words, json_values, max_size=2)
_users_hooks = st.lists(st.just({"hooks": [{"type": "command", "command": "echo"}]}), max_size=2)
_containers = st.fixed_dictionaries(
    {},
    optional={
        "mcpServers": st.dictionaries(words, json_members, max_size=2),
        "hooks": st.fixed_dictionaries({}, optional={"Stop": _users_hooks}),
    },
)
json_settings = st.one_of(
    json_text(shuffled(json_members, _containers)),
    json_text(shuffled(json_members, _containers, st.just({"last": 1}))),
    lines_of("\n", "  \n", "// NOTE {\n", "/* NOTE */\n"),
)

_TOML_VALUES = (
    "1",
    "1979-05-27 07:32:00Z",
    "nan",
    '"a # b \\" [c]"',
    "'é\\'",
    '""',
    '"""\n[mcp_servers.docs]\ncommand = "" # x \\\n""""',
    "'''\n# '\n[[x]]'''''",
    "[\n  [1], # NOTE ]\n\n  [2],\n]",
    '{ a.b = "}", c = [] }',
)
hash_comments = one_of("", "", " # NOTE", "\t# NOTE [x] = 'é\"")
_toml_gaps = one_of("", "", "\n", "\n\n", " \n", "# NOTE\n", "\n# NOTE [mcp_servers.docs]\n")


@st.composite
def toml_lines(draw, lines):
    indent = draw(one_of("", "", "  ", "\t"))
    return "".join(f"{draw(_toml_gaps)}{indent}{line}{draw(hash_comments)}\n" for line in lines)


@st.composite
def toml_sections(draw):
    """The top-level keys, then each table."""

    def pairs(*more_keys):
        keys = one_of("model", "a . b", '"c.d"', "'é = #'", *more_keys)
        return [
            f"{key}{draw(one_of(' = ', '='))}{draw(one_of(*_TOML_VALUES))}"
            for key in draw(st.lists(keys, max_size=2, unique=True))
        ]

    top = pairs("mcp_servers.dotted.command")
    headers = ["[features]", "[mcp_servers.x]", "[mcp_servers.x.env]", '[ mcp_servers . "y]" ]']
    headers += ["[[profiles]]", "[[ profiles ]]"]
    if not any(line.startswith("mcp_servers") for line in top):
        headers.append("[mcp_servers]")
    chosen = draw(st.lists(one_of(*headers), max_size=3, unique=True))
    sections = [top, *([header, *pairs()] for header in chosen)]
    return [draw(toml_lines(lines)) + draw(_toml_gaps) for lines in sections]


toml_settings = toml_sections().map("".join)

_YAML_PAIRS = (
    "model: gpt # NOTE\n",
    "'é🙂': \"read: [a] # b\"\n",
    "empty:\n",
    "prompt: |\n  read:\n  # text\n",
    "kept: >+\n  folded\n\n",
    "plain: two\n  lines\n",
    "nested:\n  read:\n  - a # NOTE\n",
    "anchor: &a [1]\naliases:\n  - 2\n  - *a\n",
    "flow: {a: [1,\n  2], # NOTE\n  }\n",
    "numbers: {1: a, b: 2001-01-01}\n",
    "# NOTE read: x\n",
    "\n",
)
READ_WITHOUT_OURS = (
    "",
    "read:\n",
    "read: # NOTE\n",
    "read: é.md\n",
    "read:   'a, b.md'  # NOTE\n",
    '"read":\n  a.md\n',
    "read: []\n",
    "read: [ ] # NOTE\n",
    "read: [a.md]\n",
    "read: [ a.md,b.md, ]\n",
    "read: [\n  a.md, # NOTE\n  'b #.md' # NOTE\n  ]\n",
    "read: [ # NOTE\n  ]\n",
    "read:\n- a.md\n",
    "read: &r\n    - a.md # NOTE\n    # NOTE\n\n    -   b.md\n",
    "read:\n  - # NOTE\n    a.md\n",
    "read:\n  - >-\n    a.md\n",
    "read:\n  - {1: a, b: c}\n",
)


@st.composite
def yaml_text(draw, reads):
    others = draw(st.lists(one_of(*_YAML_PAIRS), max_size=3, unique=True))
    body = "".join(draw(st.permutations([*others, draw(reads)])))
    body = re.sub(r"(?m)^(?=.)", draw(one_of("", "", "", "  ")), body)
    opening = draw(one_of("", "", "---\n", "%YAML 1.1\n--- # NOTE\n"))
    return opening + body + draw(one_of("", "", "...\n" if opening else ""))


yaml_settings = st.one_of(
    yaml_text(one_of(*READ_WITHOUT_OURS)),
    yaml_text(st.just("")),
    one_of("{}\n", "{model: a, }\n", '{"read": ["a.md"]} # NOTE\n', "{read: a.md, b: 1}\n"),
)
