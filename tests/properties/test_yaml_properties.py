import pytest
import yaml
from entry_steps import Settings, assert_round_trip
from hypothesis import assume, given
from saved_files import notes_in, one_of, saved, words, yaml_settings, yaml_text

from baker.errors import BakerError

PATH = ".aider.conf.yml"
OURS = {"read": ["AGENTS.md"]}
READ_WITH_OURS = (
    "read: AGENTS.md # NOTE\n",
    "read: # NOTE\n  # NOTE\n  ./AGENTS.md\n",
    "read: &r # NOTE\n  !!str # NOTE\n  AGENTS.md\n",
    "read: [AGENTS.md] # NOTE\n",
    "read: [ # NOTE\n  AGENTS.md, # NOTE\n  ] # NOTE\n",
    "read: [AGENTS.md, # NOTE\n  a.md]\n",
    "read: [a.md, # NOTE\n  'AGENTS.md' # NOTE\n  ]\n",
    "read: # NOTE\n  # NOTE\n  - AGENTS.md # NOTE\n",
    "read:\n- # NOTE\n  AGENTS.md\n- a.md # NOTE\n",
    "read:\n  - a.md # NOTE\n  - >- # NOTE\n    AGENTS.md\n",
)


def as_aider_reads(content):
    data = yaml.safe_load(content) or {}
    read = data.pop("read", None) or []
    return data, [read] if isinstance(read, str) else read


@given(saved(yaml_settings), words, words)
def test_adding_updating_and_removing_entries_gives_the_file_back(original, first, second):
    versions = [{"read": ["AGENTS.md", first], "editor": word} for word in (first, second)]
    assert_round_trip(PATH, original, *versions)


@given(saved(yaml_settings))
def test_aider_sees_one_more_file_and_no_other_change(original):
    settings = Settings(PATH, original)
    settings.put(OURS)
    others, read = as_aider_reads(original)
    assert as_aider_reads(settings.content) == (others, [*read, "AGENTS.md"])


@given(saved(yaml_text(one_of(*READ_WITH_OURS))))
def test_comments_around_our_item_outlive_it(original):
    assume(original.endswith(b"\n") or not (b"prompt" in original or b"kept" in original))
    settings = Settings(PATH, original)
    settings.remove(OURS)
    assert notes_in(settings.content) == notes_in(original)
    others, read = as_aider_reads(original)
    assert as_aider_reads(settings.content) == (others, [n for n in read if n == "a.md"])


def test_comments_inside_our_setting_outlive_its_update():
    settings = Settings(PATH, b"alias: # one\n  a: '#' # two\n  # three\n  b: 2 # four\n")
    settings.put({"alias": {"c": 3}})
    assert settings.content == b'# two\n# three\nalias: # one\n  {"c": 3} # four\n'


@pytest.mark.parametrize(
    ("original", "left"),
    [(b"read: ~ # mine\n", b"read: [] # mine\n"), (b"read: a,b.md\n", b'read: "a,b.md"\n')],
)
def test_what_cannot_stand_in_brackets_comes_back_respelled(original, left):
    settings = Settings(PATH, original)
    settings.put(OURS)
    settings.remove(OURS)
    assert settings.content == left


@pytest.mark.parametrize(
    "text",
    [
        "a: &list [a.md]\nread: *list\n",
        "read: &list [a.md]\nfile: *list\n",
        "a: 1\n---\nb: 2\n",
        "- a\n",
        "\ufeff\ufeffread:\n",
        "read: {a: 1}\n",
        "a: !!bool x\n",
        "a: !!timestamp x\n",
        "a: 2001-13-01\n",
        "a: \0\n",
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_refused(text):
    settings = Settings(PATH, text.encode())
    with pytest.raises(BakerError):
        settings.put(OURS)
