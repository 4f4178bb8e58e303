"""Start-up, `sync` and `new`, beside ruler."""

import shutil

from benchmarks.bench import BAKER, Bench, Case

RULER = "@intellectronica/ruler"
RULER_CONFIG = """\
default_agents = ["claude", "codex", "gemini-cli", "cursor", "copilot", "opencode"]

[mcp_servers.docs]
command = "npx"
args = ["-y", "docs-server"]
"""


def cases(bench: Bench) -> list[Case]:
    return _baker_cases(bench) + (_ruler_cases(bench) if bench.with_rivals else [])


def _baker_cases(bench: Bench) -> list[Case]:
    small = bench.baker_project("small", 50, 20_000)
    large = bench.baker_project("large", 50_000, 2 * 1024**2)

    def make_cold() -> None:
        for path in ("fresh", "home/.baker"):
            shutil.rmtree(bench.scratch / path, ignore_errors=True)

    new = [BAKER, "new", "fresh", "--bare", "-r", "laravel"]
    return [
        Case("--version", [BAKER, "--version"], small, 6),
        Case("--help", [BAKER, "--help"], small, 6),
        Case("no-op sync", [BAKER, "sync"], small, 8),
        Case("no-op sync, 50,000 files and a 2 MB lock", [BAKER, "sync"], large, 16),
        Case("new --bare, cold cache", new, bench.scratch, 75, 150, make_cold),
    ]


def _ruler_cases(bench: Bench) -> list[Case]:
    if not (prefix := bench.install_from_npm(RULER)):
        return []
    ruler = str(prefix / "node_modules/.bin/ruler")
    version = bench.version_of(RULER)
    root = bench.repository("ruled", 50, 20_000)
    shutil.copytree(bench.scratch / "small/.agents/skills", root / ".ruler/skills")
    shutil.copy(bench.scratch / "small/AGENTS.md", root / ".ruler")
    (root / ".ruler/ruler.toml").write_text(RULER_CONFIG)
    return [
        Case(f"ruler {version}: --version", [ruler, "--version"], root),
        Case(f"ruler {version}: no-op apply", [ruler, "apply"], root),
    ]
