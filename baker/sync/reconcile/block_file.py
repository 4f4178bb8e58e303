"""A text file in which baker owns marked blocks."""

import math

from baker.agents import AGENTS
from baker.formats import blocks, markdown
from baker.formats.text import Text, decode, line_at, to_lf, without_final_newline
from baker.places import INSTRUCTIONS
from baker.sync.lock.lock import FileRecord
from baker.sync.meanings import is_reformatted
from baker.sync.units import Address, Unit


def frame_of(path: str, rendered: bytes) -> str:
    """A rendered file without its blocks."""
    text = to_lf(decode(rendered).body)
    for block in reversed(blocks.find_blocks(text, fenced=blocks.is_markdown(path)).values()):
        text = blocks.remove_block(text, block)
    return text


class BlockFile:
    _text: str
    _blocks: dict[str, blocks.Block]

    def __init__(
        self, record: FileRecord, content: bytes | None, starting_text: bytes | None
    ) -> None:
        self.record = record
        self.notes: list[str] = []
        self._exists = content is not None
        self._starting_text = starting_text
        self._fenced = blocks.is_markdown(record.path)
        text, self._bom = decode(content or b"")
        self._set(text)

    def read(self, address: Address) -> str | None:
        block = self._blocks.get(address.key[0])
        return blocks.text_of(self._text, block) if block else None

    def line_of(self, address: Address) -> int | None:
        block = self._blocks.get(address.key[0])
        return line_at(self._text, block.start) if block else None

    def put(self, units: list[Unit]) -> None:
        texts = {unit.address.key[0]: unit.text for unit in units}
        rendered = decode(self._starting_text or b"").body
        order = list(blocks.find_blocks(rendered, fenced=self._fenced))
        if not self._exists:
            self._start_from(rendered, set(order) - set(texts))
        for block_id, text in texts.items():
            if block_id in self._blocks:
                self._set(blocks.replace_block(self._text, self._blocks[block_id], text))
        missing = {key: text for key, text in texts.items() if key not in self._blocks}
        if missing and not any(block_id in self._blocks for block_id in order):
            self._add_first_blocks("\n".join(missing.values()))
            return
        for block_id, text in missing.items():
            following = order[order.index(block_id) :] if block_id in order else []
            if sibling := next((self._blocks[i] for i in following if i in self._blocks), None):
                self._set(blocks.insert_before(self._text, sibling.start, text))
            else:
                last = max(self._blocks[i].end for i in order if i in self._blocks)
                self._set(blocks.insert_after(self._text, last, text))

    def remove(self, addresses: list[Address]) -> None:
        for address in addresses:
            self._remove(address)

    def _remove(self, address: Address) -> None:
        block = self._blocks[address.key[0]]
        if self.record.moved and len(self._blocks) == 1:
            # The agent must still find the text that moved out of this file.
            self._set(blocks.replace_block(self._text, block, f"@{INSTRUCTIONS}\n"))
            return
        was_last = block.end == len(self._text)
        self._set(blocks.remove_block(self._text, block))
        if address.key == ("bridge",) and not self._text:
            # Its folder may have moved since baker made it, and the lock knows it by path.
            self.record = self.record._replace(frame="")
        if self.record.unterminated and was_last and not self._blocks:
            self._text = without_final_newline(self._text)

    def release(self, address: Address) -> None:
        self._set(blocks.unmark_block(self._text, self._blocks[address.key[0]]))

    def content(self) -> bytes | None:
        path, frame = self.record.path, self.record.frame
        if (
            not self._blocks
            and frame is not None
            and is_reformatted(path, to_lf(self._text), frame)
        ):
            return None
        return Text(self._text, self._bom).encode()

    def _start_from(self, rendered: str, unwanted: set[str]) -> None:
        self._exists = True
        self.record = FileRecord(self.record.path, frame_of(self.record.path, rendered.encode()))
        self._set(rendered)
        for block_id in unwanted:
            self._set(blocks.remove_block(self._text, self._blocks[block_id]))

    def _add_first_blocks(self, addition: str) -> None:
        appended = blocks.insert_after(self._text, len(self._text), addition)
        size = len((self._bom + appended).encode())
        for agent in AGENTS.values() if self.record.path == INSTRUCTIONS else ():
            if (limit := agent.reading.limit) and size > limit:
                top = markdown.frontmatter_end(self._text)
                self._set(blocks.insert_before(self._text, top, addition))
                self.notes.append(
                    f"{INSTRUCTIONS}: baker's blocks go first, because {agent.title} reads only "
                    f"the first {limit // 1024} KiB of these {math.ceil(size / 1024)} KiB."
                )
                return
        if self._text and not self._text.endswith("\n"):
            self.record = self.record._replace(unterminated=True)
        self._set(appended)

    def _set(self, text: str) -> None:
        self._blocks = blocks.find_blocks(text, fenced=self._fenced)
        self._text = text
