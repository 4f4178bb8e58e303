from hypothesis import given
from hypothesis import strategies as st
from saved_files import gitignore, markdown, one_of, saved

from baker.agents import AGENTS
from baker.formats.text import BOM
from baker.sync.lock.lock import FileRecord
from baker.sync.reconcile.block_file import BlockFile
from baker.sync.units import Address, Kind, Unit

INSTRUCTIONS_LIMIT = AGENTS["codex"].reading.limit
MARKERS = {"AGENTS.md": "<!-- baker:{} -->\n", ".gitignore": "# baker:{}\n"}
long_markdown = markdown.map(lambda text: text + "word " * (INSTRUCTIONS_LIMIT // 5) + "\n")
files = st.one_of(
    st.tuples(st.just("AGENTS.md"), saved(markdown | long_markdown)),
    st.tuples(st.just(".gitignore"), saved(gitignore)),
)
block_ids = st.lists(one_of("a", "b", "core"), min_size=1, unique=True)


def block(path, block_id, body):
    begin, end = (MARKERS[path].format(f"{word} {block_id}") for word in ("begin", "end"))
    return Unit(Address(path, Kind.BLOCK, (block_id,)), begin + body + end)


def synced(record, content, wanted, retired=()):
    file = BlockFile(record, content, "\n".join(unit.text for unit in wanted).encode())
    if wanted:
        file.put(wanted)
    file.remove([unit.address for unit in retired])
    reopened = BlockFile(file.record, file.content(), None)
    assert [reopened.read(unit.address) for unit in wanted] == [unit.text for unit in wanted]
    return file.record, file.content()


@given(files, block_ids, block_ids)
def test_adding_updating_and_removing_blocks_gives_the_file_back(file, first_ids, second_ids):
    path, original = file
    first = [block(path, block_id, "old\n") for block_id in first_ids]
    second = [block(path, block_id, "new é\n\nmore\n") for block_id in second_ids]
    retired = [unit for unit in first if unit.address.key[0] not in second_ids]
    record, content = synced(FileRecord(path), original, first)
    record, content = synced(record, content, second, retired)
    assert synced(record, content, [], second)[1] == original


@given(saved(markdown), saved(markdown))
def test_text_on_both_sides_of_a_block_stays_as_it_is(above, below):
    above, below = above + b"\nabove\n", b"below\n" + below.removeprefix(BOM.encode())
    old, new = (block("AGENTS.md", "core", body) for body in ("old\n", "new\n"))
    record, content = synced(FileRecord("AGENTS.md"), above + old.text.encode() + below, [new])
    assert content.startswith(above) and content.endswith(below)
    assert synced(record, content, [], [new])[1] == above + below


@given(saved(long_markdown))
def test_blocks_that_go_first_stay_below_the_mark_and_the_frontmatter(original):
    _, content = synced(FileRecord("AGENTS.md"), original, [block("AGENTS.md", "core", "")])
    above = content.decode().partition("<!-- baker:begin core")[0]
    assert above.startswith(BOM) == original.startswith(BOM.encode())
    assert ("title: é" in above) == (b"title: " in original)
    assert "word" not in above


def test_the_import_that_replaces_a_bridge_splits_no_line():
    bridge = block("AGENTS.md", "bridge", "")._replace(
        address=Address("CLAUDE.md", Kind.BLOCK, ("bridge",))
    )
    content = f"above\n\n{bridge.text}below\n".encode()
    _, left = synced(FileRecord("CLAUDE.md", moved=True), content, [], [bridge])
    assert left == b"above\n\n@AGENTS.md\nbelow\n"
