"""`init` and `sync` in large repositories with several stacks."""

import json
import shutil
from pathlib import Path

from benchmarks.bench import BAKER, Bench, Case

FILES = 50_000
WORKSPACES = 500
PACKAGE = {
    "scripts": {"build": "tsc", "test": "vitest run", "lint": "eslint ."},
    "dependencies": {"react": "^19"},
    "devDependencies": {"typescript": "^5", "vitest": "^4"},
}
# By its folder, a part's manifest, the text of that, and the ending of its sources.
PARTS = {
    "api": ("pyproject.toml", '[project]\nname = "api"\ndependencies = ["fastapi"]\n', "py"),
    "web": ("package.json", json.dumps(PACKAGE), "tsx"),
    "cli": ("go.mod", "module cli\n\ngo 1.26\n", "go"),
    "engine": ("Cargo.toml", '[package]\nname = "engine"\n', "rs"),
    "billing": ("pom.xml", "<project><artifactId>billing</artifactId></project>\n", "java"),
}
INSTRUCTIONS = "Keep commits small, and never run `npm publish`.\n" * 100


def cases(bench: Bench) -> list[Case]:
    five, monorepo = _five_parts(bench), _monorepo(bench)

    def make_cold() -> None:
        shutil.rmtree(bench.scratch / "home/.baker", ignore_errors=True)
        bench.run(["git", "clean", "-dfxq"], monorepo)
        bench.run(["git", "checkout", "--quiet", "AGENTS.md"], monorepo)

    sync, init = [BAKER, "sync"], [BAKER, "init", "-y"]
    title = "init, 50,000 files and 500 workspaces, cold cache"
    return [
        Case("no-op sync, 50,000 files in five parts", sync, five, 16, expect="Up to date"),
        Case(title, init, monorepo, 150, 150, make_cold, expect="Recipe: node."),
    ]


def _five_parts(bench: Bench) -> Path:
    files = {}
    for folder, (manifest, text, ending) in PARTS.items():
        files[f"{folder}/{manifest}"] = text
        for index in range(FILES // len(PARTS)):
            files[f"{folder}/src/group_{index // 50}/file_{index}.{ending}"] = ""
    root = _repository(bench, "five", files)
    bench.run([BAKER, "init", "-y"], root)
    if (root / "AGENTS.md").read_text().count("baker:begin recipe:") != len(PARTS):
        raise SystemExit("init did not find the five parts")
    bench.commit(root)
    return root


def _monorepo(bench: Bench) -> Path:
    scripts = {name: f"turbo {name}" for name in PACKAGE["scripts"]}
    files = {"package.json": json.dumps({"workspaces": ["packages/*"], "scripts": scripts})}
    for member in range(WORKSPACES):
        files[f"packages/p{member}/package.json"] = json.dumps({"name": f"p{member}", **PACKAGE})
        for index in range(FILES // WORKSPACES):
            files[f"packages/p{member}/src/group_{index // 10}/file_{index}.ts"] = ""
    return _repository(bench, "monorepo", files)


def _repository(bench: Bench, name: str, files: dict[str, str]) -> Path:
    root = bench.scratch / name
    for path, text in {"AGENTS.md": INSTRUCTIONS, **files}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    bench.run(["git", "init", "--quiet", "--initial-branch=main"], root)
    bench.commit(root)
    return root
