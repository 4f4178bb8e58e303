import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baker.changes.plan import Side
from baker.copier_runner.merge import Versions, merge_texts
from baker.formats.text import split_lines
from baker.sync.reconcile.conflicts import take
from baker.sync.reconcile.list_merge import merge_items

LINES = [
    "a\n",
    "a\n",
    "b\n",
    "\n",
    "- é \n",
    "<<<<<<< x\n",
    "=======\n",
    "|||||||\n",
    ">>>>>>> y\n",
]
LINES += ["\\ No newline at end of file\n", "{{ jinja }}\n", "c\rd\f\n", '"\n']


def clashes_in(merged):
    return tuple((part.mine, part.theirs) for part in merged if isinstance(part, Versions))


def edited(rng, lines, pool):
    lines = list(lines)
    for _ in range(rng.randint(1, 2)):
        start = rng.randint(0, len(lines))
        lines[start : start + rng.randint(0, 2)] = rng.choices(pool, k=rng.randint(0, 2))
    return lines


def random_versions(rng):
    pool = LINES[: rng.choice([3, 4, len(LINES)])]
    base = rng.choices(pool, k=rng.randint(0, 14))
    texts = map("".join, (base, edited(rng, base, pool), edited(rng, base, pool)))
    endings = rng.choice([[""], [""], ["\n"], ["", "\n"]])
    return Versions(*(text.removesuffix(rng.choice(endings)) for text in texts))


def git_merge(folder, versions):
    """None when git finds a conflict."""
    for name, text in versions._asdict().items():
        (folder / name).write_bytes(text.encode())
    command = ["git", "merge-file", "--stdout", "mine", "base", "theirs"]
    result = subprocess.run(command, cwd=folder, capture_output=True)
    return None if result.returncode else result.stdout.decode()


@pytest.mark.slow
def test_merging_agrees_with_git(tmp_path):
    rng = random.Random(1)
    cases = [random_versions(rng) for _ in range(100)]
    outcomes = []
    for versions, merged in zip(cases, merge_texts(cases), strict=True):
        expected = git_merge(tmp_path, versions)
        outcomes.append(expected is None)
        if expected is None:
            assert clashes_in(merged), versions
        else:
            assert merged == [expected], versions
    assert 20 < sum(outcomes) < 80


def test_no_character_and_no_missing_newline_is_lost():
    clean = Versions("a\nb\nc\n", "a\0\nb\nc\n", "a\nb\nd\n")
    clashing = Versions("a", "mine", "")
    assert merge_texts([clean, clashing]) == [["a\0\nb\nd\n"], ["", clashing, ""]]


SUBJECTS = ["tabs", "tests", "commits", "names", "errors", "logs"]
# What a side does to an item, and whether it adds another below.
item_edits = st.tuples(st.sampled_from(["keep", "keep", "change", "delete"]), st.booleans())


def item(subject, author=""):
    return f"- Mind the {subject},\n  all {subject}{author}.\n"


def rewritten(edits, author):
    lines = []
    for subject, (edit, adds) in zip(SUBJECTS, edits, strict=False):
        lines += {"keep": [item(subject)], "change": [item(subject, f" says {author}")]}.get(
            edit, []
        )
        lines += [f"- {author}-{subject}\n"] * (adds and edit != "delete")
    return lines


@given(st.lists(st.tuples(item_edits, item_edits), min_size=1, max_size=len(SUBJECTS)))
def test_only_the_same_item_conflicts(edits):
    base = [item(subject) for subject in SUBJECTS[: len(edits)]]
    my_edits, baker_edits = zip(*edits, strict=True)
    mine, baker = rewritten(my_edits, "me"), rewritten(baker_edits, "baker")
    merged = merge_items(Versions(*map("".join, (base, mine, baker))), markdown=True)
    pairs = [(my_edit, baker_edit) for (my_edit, _), (baker_edit, _) in edits]
    contested = [
        old
        for old, pair in zip(base, pairs, strict=True)
        if "change" in pair and "keep" not in pair
    ]
    conflicts = [part.base for part in merged if isinstance(part, Versions)]
    # An addition beside an item that both deleted may be taken for a rewrite of it.
    assert set(contested) <= set(conflicts) <= set(base) - set(mine) - set(baker)
    if not conflicts:
        expected = [i for i in {*mine, *baker} if i not in base or (i in mine and i in baker)]
        assert sorted(split_lines(take(merged, Side.MINE))) == sorted(
            split_lines("".join(expected))
        )


passages = st.lists(
    st.sampled_from(["- a\n", "- b\n", "- a b\n", "  more\n", "\n", "# h\n", "text\n", "```\n"]),
    max_size=5,
)


@given(passages, passages, passages, st.data(), st.booleans())
def test_taking_the_users_side_keeps_their_lines_in_order(base, mine, baker, data, markdown):
    for number, line in enumerate(["- mine {}\n", "  mine {}\n", "mine {}\n"]):
        mine.insert(data.draw(st.integers(0, len(mine))), line.format(number))
    merged = merge_items(Versions(*map("".join, (base, mine, baker))), markdown=markdown)
    result = iter(split_lines(take(merged, Side.MINE)))
    assert all(line in result for line in mine if line not in base)


@given(passages, passages, st.booleans())
def test_a_side_that_changed_nothing_gives_way(base, other, markdown):
    base, other = "".join(base), "".join(other)
    for versions in (Versions(base, base, other), Versions(base, other, base)):
        assert "".join(merge_items(versions, markdown=markdown)) == other


@pytest.mark.parametrize(
    ("base", "mine", "baker", "expected"),
    [
        ("- a\n- b\n", "- a!\n- b\n", "- a\n- b?\n", "- a!\n- b?\n"),
        ("- a\n- b\n", "- b\n", "- a\n- b?\n", "- b?\n"),
        ("- a b c\n- d e f\n", "- b c\n", "- a b c\n- d e f\n- g\n", "- b c\n- g\n"),
        ("", "- mine\n", "- baker\n", "- mine\n- baker\n"),
        ("", "- both\n- mine\n", "- baker\n- both\n", "- both\n- mine\n- baker\n"),
        ("", "\n## Mine\n", "- baker\n", "- baker\n\n## Mine\n"),
    ],
)
def test_neighbouring_edits_and_additions_both_survive(base, mine, baker, expected):
    assert "".join(merge_items(Versions(base, mine, baker), markdown=True)) == expected
