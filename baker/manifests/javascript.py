"""package.json, and the files that make it a workspace."""

import re
from typing import Any

from baker.cache import cached
from baker.errors import in_file
from baker.formats.values import get
from baker.manifests.dependency import Purpose, as_dict, as_list
from baker.manifests.shared_files import SharedFiles

_FRAMEWORKS = {
    *("react", "vue", "svelte", "solid-js", "@angular/core", "next", "nuxt", "expo"),
    *("express", "fastify", "hono", "koa", "@nestjs/core"),
}
# People often install these without --save-dev.
_TOOLS = (
    r"prettier|eslint|stylelint|markdownlint|husky|lint-staged|lefthook|cspell|concurrently"
    r"|semantic-release|tailwindcss|@(biomejs|commitlint|changesets|semantic-release|tailwindcss)/"
)


def workspace(files: SharedFiles, path: str) -> list[str]:
    folder = path.removesuffix("package.json")
    listed = get(files.data(path), ("workspaces",))
    patterns = (
        _pnpm_patterns(files, f"{folder}pnpm-workspace.yaml")
        or as_list(get(listed, ("packages",)) or listed)
        or as_list(get(files.data(f"{folder}lerna.json"), ("packages",)))
    )
    return list(map(str, patterns))


def purpose(files: SharedFiles, path: str, needed: set[str]) -> Purpose:
    data = as_dict(files.data(path))
    if needed & _FRAMEWORKS or get(data, ("devDependencies", "@sveltejs/kit")):
        return Purpose.PRODUCT
    # `npm init` writes a `main` and a failing `test`, so these two say nothing by themselves.
    has_entry = (
        data.keys() & {"bin", "exports", "types"} or data.get("main", "index.js") != "index.js"
    )
    if has_entry or any(not re.match(_TOOLS, name) for name in needed):
        return Purpose.PACKAGE
    scripts = as_dict(data.get("scripts"))
    has_tests = "no test specified" not in str(scripts.get("test", "no test specified"))
    has_work = has_tests or scripts.keys() & {"dev", "start", "build"}
    has_code = as_dict(data.get("devDependencies")).keys() & {"typescript", *_FRAMEWORKS}
    return Purpose.UNCLEAR if has_work or has_code else Purpose.TOOLS


def _pnpm_patterns(files: SharedFiles, path: str) -> list[Any]:
    def parse() -> list[Any]:
        from baker.formats import yaml

        with in_file(files.label(path)):
            return as_list(get(yaml.load(text, as_text=True), ("packages",)))

    # The cache spares a warm sync the import of the YAML parser.
    text = files.text(path) or ""
    return as_list(cached("parsed", [b"workspace", text.encode()], parse)) if text else []
