"""A project's or a remote recipe is a stranger's input: its code needs a yes, once per content."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from baker.agents.server import Server
from baker.formats.blocks import is_markdown
from baker.home import make_state_folder, state_folder, write_atomically
from baker.scaffold.plan import Code
from baker.scaffold.recipes.lookup import recipe_from, recipe_names
from baker.scaffold.recipes.recipe import Origin, Recipe
from baker.scaffold.servers import as_table
from baker.scaffold.units import ENTRY_KINDS, Unit, text_or_digest

FORMAT = 1
# Hidden files configure tools, many of which run what they find there. These do not.
_INERT_FILES = (".editorconfig", ".gitattributes", ".gitignore", ".gitkeep")
# The ways in which a skill or command can run something without being asked.
_ACTIVE_MARKDOWN = r"""(?m)^\s*["']?(?:hooks|allowed-tools|mcpServers)["']?\s*:|!`|^\s*```!"""


class Trust:
    def __init__(
        self,
        recipe: Recipe | None,
        *,
        granted: bool,
        agreed: tuple[Code, ...] = (),
        preview: bool = False,
    ) -> None:
        """A preview is never applied, so it may plan to register anything, and may run nothing."""
        self._agreed = agreed
        self._granted = granted
        self._preview = preview
        self.is_needed = recipe is not None and recipe.origin in (Origin.PROJECT, Origin.REMOTE)
        self.source = (
            (recipe.revision.url if recipe.revision else str(recipe.folder)) if recipe else ""
        )
        self.refused: dict[Code, None] = {}
        self.accepted: dict[Code, None] = {}

    def allows(self, code: Code) -> bool:
        return self._preview or self.lets_run(code)

    def lets_run(self, code: Code) -> bool:
        if not self.is_needed or is_remembered(self.source, code):
            return True
        is_allowed = self._granted or code in self._agreed
        (self.accepted if is_allowed else self.refused)[code] = None
        return is_allowed

    def server_code(self, server: Server) -> Code | None:
        if not self.is_needed or any(server == own for r in _built_in() for own, _ in r.servers):
            return None
        content = json.dumps(as_table(server), ensure_ascii=False)
        return Code(f"MCP server {server.name}", content)

    def installer_code(self, commands: tuple[str, ...], files: dict[str, str]) -> Code | None:
        own = ((r.installers, r.table.table("install").string_map("files")) for r in _built_in())
        if not self.is_needed or any(commands in runs and files == starts for runs, starts in own):
            return None
        texts = [f"\nThen it writes {path}:\n{text}" for path, text in files.items()]
        return Code("installer", "\n".join([*commands, *texts]))

    def unit_code(self, unit: Unit) -> Code | None:
        """For a unit from the recipe's files/ or skills/."""
        path = unit.address.path
        text = text_or_digest(unit.payload) if isinstance(unit.payload, bytes) else unit.text
        if not self.is_needed:
            return None
        if unit.address.kind in ENTRY_KINDS:
            return Code(f"{unit.address.label} in {path}", text)
        is_hidden = any(part.startswith(".") for part in path.split("/"))
        is_active = re.search(_ACTIVE_MARKDOWN, text) if is_markdown(path) else True
        is_config = is_hidden and is_active and not path.endswith(_INERT_FILES)
        return Code(f"file {path}", text) if is_config or unit.executable else None


def is_remembered(source: str, code: Code) -> bool:
    return _fingerprint(code) in _read_decisions().get(source, ())


def remember(source: str, codes: Iterable[Code]) -> None:
    if fingerprints := set(map(_fingerprint, codes)):
        decisions = _read_decisions()
        decisions[source] = sorted(fingerprints.union(decisions.get(source, ())))
        # If this cannot be saved, the user is asked again; nothing worse.
        with suppress(OSError):
            make_state_folder(state_folder())
            content = json.dumps({"format": FORMAT, "sources": decisions}, indent=1)
            write_atomically(_decisions_file(), content.encode())


def _built_in() -> list[Recipe]:
    names = recipe_names(Origin.BUILT_IN, Path())
    return [recipe for name in names if (recipe := recipe_from(Origin.BUILT_IN, name, Path()))]


def _fingerprint(code: Code) -> str:
    return hashlib.sha256(json.dumps(code).encode()).hexdigest()


def _decisions_file() -> Path:
    return state_folder() / "trust.json"


def _read_decisions() -> dict[str, list[str]]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(_decisions_file().read_bytes())["sources"])
    return {}
