import pytest
from entry_steps import Settings, assert_round_trip
from hypothesis import given
from hypothesis import strategies as st
from saved_files import notes_in, one_of, saved, toml_lines, toml_sections, toml_settings, words

from baker.errors import BakerError

PATH = ".codex/config.toml"
LAYOUTS = (
    ["[mcp_servers.docs]", 'command = "d"', "args = [ # NOTE\n  '#', # NOTE\n]"],
    ['[mcp_servers."docs"]', "command = '''\nd'''", "[mcp_servers.docs.env]", "A = 'b'"],
    ["[mcp_servers.docs.env]", "A = 'b'", "[mcp_servers.docs]", "command = 'd'"],
    ["[mcp_servers.docs]", "env.A = 'b'"],
)


def entries(word):
    server = {"command": word, "args": [word, "\n\x7f"], "env": {word: word}}
    return {"notify": [word], "mcp_servers": {"docs": server, "a.b": {"url": word}}}


@given(saved(toml_settings), words, words)
def test_adding_updating_and_removing_entries_gives_the_file_back(original, first, second):
    assert_round_trip(PATH, original, entries(first), entries(second))


@st.composite
def with_our_entries(draw):
    top, *tables = draw(toml_sections())
    notify = draw(toml_lines(["notify = [ # NOTE\n  'a', # NOTE\n]"]))
    ours = [draw(toml_lines(draw(one_of(*LAYOUTS)))), '[mcp_servers."a.b"]\n']
    return notify + top + "".join(draw(st.permutations(tables + ours)))


@given(saved(with_our_entries()), st.booleans())
def test_comments_inside_our_entries_outlive_them(original, update_first):
    settings = Settings(PATH, original)
    others = settings.data["mcp_servers"].keys() - {"docs", "a.b"}
    if update_first:
        settings.put(entries("new"))
        assert notes_in(settings.content) == notes_in(original)
    settings.remove(entries("new"))
    assert notes_in(settings.content) == notes_in(original)
    assert settings.data.get("mcp_servers", {}).keys() == others


@pytest.mark.parametrize("line", ["docs.command = 'd' # note1", "docs = { a = 1 } # note1"])
def test_a_server_written_as_keys_is_updated_and_removed(line):
    settings = Settings(PATH, f"[mcp_servers]\n{line}\nmine.url = 'u'\n".encode())
    settings.put(entries("new"))
    settings.remove(entries("new"))
    assert settings.content == b"[mcp_servers]\n# note1\nmine.url = 'u'\n"


def test_an_inline_table_of_servers_is_refused():
    with pytest.raises(BakerError, match="usual layout"):
        Settings(PATH, b"mcp_servers = { mine = { url = 'u' } }\n").put(entries("x"))
