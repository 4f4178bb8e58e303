import pytest
from entry_steps import Settings, assert_round_trip
from hypothesis import given
from hypothesis import strategies as st
from saved_files import json_members, json_settings, json_text, notes_in, saved, shuffled, words

from baker.errors import BakerError

PATH = ".gemini/settings.json"
SERVER = {"command": "docs", "args": ["a // b", "/*"], "env": {"A": "é"}}
HANDLER = {"type": "command", "command": "baker checkpoint"}


def entries(server, **handler):
    return {"mcpServers": {"docs": server}, "hooks": {"Stop": [{"hooks": [HANDLER | handler]}]}}


@given(saved(json_settings), words)
def test_adding_updating_and_removing_entries_gives_the_file_back(original, word):
    assert_round_trip(PATH, original, entries(SERVER), entries({"url": word}, timeout=5))


@st.composite
def with_our_entries(draw):
    servers = draw(shuffled(json_members, st.just({"docs": SERVER})))
    handlers = draw(st.permutations([HANDLER, {"command": "echo"}]))[: draw(st.integers(1, 2))]
    hooks = {"Stop": [{"hooks": handlers if HANDLER in handlers else [HANDLER]}]}
    return draw(shuffled(json_members, st.just({"mcpServers": servers, "hooks": hooks})))


@given(saved(json_text(with_our_entries())), st.booleans())
def test_comments_inside_our_entries_outlive_them(original, update_first):
    settings = Settings(PATH, original)
    others = {name: value for name, value in settings.data["mcpServers"].items() if name != "docs"}
    if update_first:
        settings.put(entries({"url": "u"}, timeout=5))
        assert notes_in(settings.content) == notes_in(original)
    settings.remove(entries(SERVER))
    assert notes_in(settings.content) == notes_in(original)
    assert settings.data.get("mcpServers", {}) == others
    assert (b"echo" in settings.content) == (b"echo" in original)


@pytest.mark.parametrize(
    ("original", "left"),
    [
        (b'{"mcpServers": null} // mine', b'{"mcpServers": {}} // mine'),
        (b"{\n}\n", b"{}\n"),
    ],
)
def test_an_empty_container_comes_back_in_its_usual_spelling(original, left):
    settings = Settings(PATH, original)
    settings.put(entries(SERVER))
    settings.remove(entries(SERVER))
    assert settings.content == left


@pytest.mark.parametrize("text", ["{,}", "{} /*/", "\u00a0", "[]", '{"mcpServers": []}', '{"a": 1'])
def test_a_broken_file_is_refused(text):
    with pytest.raises(BakerError):
        Settings(PATH, text.encode()).put(entries(SERVER))
