"""Inputs that would crash or stall a recursive or quadratic reader."""

import pytest
from entry_steps import assert_round_trip

from baker.copier_runner.merge import Versions
from baker.errors import BakerError
from baker.formats.blocks import find_blocks
from baker.formats.markdown import find_imports
from baker.formats.structured import Structured
from baker.sync.reconcile.list_merge import merge_items

MANY = 100_000
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40)
)
PAST_A_LIMIT = {
    "arrays.json": '{"a":' + "[" * MANY,
    "objects.json": '{"a":' * 102 + "1" + "}" * 102,
    "arrays.toml": "a = " + "[" * MANY,
    "key.toml": "a." * MANY + "a = 1",
    "header.toml": "[" + "'a' . " * MANY + "a]",
    "inline.toml": "a = {" + "a." * MANY + "a = 1}",
    "flow.yml": "a: " + "[" * MANY,
    "block.yml": "- " * MANY,
    "bomb.yml": ALIAS_BOMB,
    "text-bomb.yml": f"a: &a {'x' * MANY}\nb: [{'*a,' * MANY}]",
    "recursive.yml": "a: &a [*a]",
    "recursive-merge.yml": "a: &a {<<: *a}",
    "base-60.yml": "a: 1" + ":1" * MANY,
}
LARGE = {
    "comments.json": "{" + "/**/" * MANY + "}",
    "escapes.json": '{"a": "' + '\\"' * MANY + '"}',
    "comments.toml": "a = [\n" + "#\n" * MANY + "]",
    "number.toml": "a = 0x" + "f" * MANY,
    "comments.yml": "#\n" * MANY,
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_the_refusal_names_a_limit(name):
    with pytest.raises(BakerError, match="limit"):
        Structured(name, PAST_A_LIMIT[name])


@pytest.mark.parametrize("name", LARGE)
def test_a_large_file_is_edited_like_any_other(name):
    assert_round_trip(name, LARGE[name].encode(), {"read": ["AGENTS.md"]})


def test_many_fenced_markers_are_plain_text():
    text = "```\n<!-- baker:begin core -->\n@fenced\n```\n" * MANY + "@real\n"
    assert find_blocks(text, fenced=True) == {}
    assert find_imports(text) == ["real"]


def test_a_huge_conflict_stays_whole():
    conflict = Versions("a\n" * MANY, "b\n" * MANY, "c\n" * MANY)
    assert merge_items(conflict, markdown=True) == [conflict]
