"""Links between notes, found and followed as Obsidian does."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from baker.memory.names import fold, words_of

_LINK = re.compile(
    r"\[(?<!\\\[)(?:\[([^\[\]\n]{1,500}+)\]\]"
    r"|((?:[^\[\]\\\n]{1,500}+|\\.|\[[^\[\]\n]{0,200}+\]){0,20}+)\]"
    r"\((<[^<>\n]{1,500}+>|(?:[^()\n]{1,500}+|\([^()\n]{0,200}+\)){1,9}+)\))"
)
_TOOLTIP = re.compile(r"""\s["'].*""")
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|//|www\.")
# What names a block: after a space, or straight after an embed.
BLOCK_ID = r"(?<![^\s\])])\^[\w-]+(?!\S)"


class Link(NamedTuple):
    # Empty for a link within its own note.
    target: str
    # A heading, or ^id for a block.
    anchor: str
    text: str
    start: int
    end: int
    is_wiki: bool


def anchor_key(anchor: str) -> str:
    """The same for a heading and for each way of writing it in a link."""
    return fold(anchor) if anchor.startswith("^") else "".join(words_of(anchor))


def find_links(text: str, prose: str) -> list[Link]:
    """`prose` is `text` with its code blanked out."""
    links = []
    for match in _LINK.finditer(prose) if "[" in prose else ():
        if match[1]:
            place, _, shown = text[slice(*match.span(1))].replace("\\|", "|").partition("|")
        else:
            shown = text[slice(*match.span(2))]
            place = _TOOLTIP.sub("", match[3].strip()).strip("<> ")
            if _ADDRESS.match(place):
                continue
            if "%" in place:
                from urllib.parse import unquote

                place = unquote(place)
        target, _, anchor = place.partition("#")
        anchor, start = anchor.rpartition("#")[2].strip(), match.start()
        start -= text[start - 1 : start] == "!"
        links.append(
            Link(target.strip(), anchor, shown.strip(), start, match.end(), bool(match[1]))
        )
    return links


class Resolver:
    def __init__(self, files: Iterable[str], aliases: Mapping[str, Iterable[str]]) -> None:
        self._paths = {fold(path): path for path in files}
        self._by_name = defaultdict(list)
        for folded in self._paths:
            self._by_name[folded.rpartition("/")[2]].append(folded)
        self._aliases = {fold(name): path for path, names in aliases.items() for name in names}

    def resolve(self, source: str, link: Link) -> str | None:
        """The file that the link in `source` leads to."""
        if not link.target:
            return source
        target, folder = fold(link.target).replace("\\", "/"), fold(source).rpartition("/")[0]
        for name in (target,) if target.endswith(".md") else (f"{target}.md", target):
            if found := self._file(folder, name, by_name=link.is_wiki):
                return self._paths[found]
        return self._aliases.get(target) if link.is_wiki else None

    def namesake(self, link: Link) -> str | None:
        """The only file of the link's name, in whichever folder."""
        name = fold(link.target).replace("\\", "/").rpartition("/")[2]
        found = self._by_name.get(name) or self._by_name.get(f"{name}.md", [])
        return self._paths[found[0]] if len(found) == 1 else None

    def _file(self, folder: str, name: str, *, by_name: bool) -> str | None:
        if not (candidates := self._by_name.get(name.rpartition("/")[2])):
            return None
        if name in self._paths and "/" in name and not folder:
            return name
        # The vault that Obsidian has open may be the memory folder, or the whole project.
        from_top = name.lstrip("/").removeprefix("memory/")
        near = posixpath.normpath(posixpath.join("memory", folder, name)).removeprefix("memory/")
        if found := next((path for path in (near, from_top) if path in self._paths), None):
            return found
        is_short = by_name or ("/" not in name and bool(folder))
        return next((p for p in candidates if is_short and p.endswith(f"/{from_top}")), None)
