"""Each set-up code: a fault that gives just that code, and a near miss that gives none."""

import json
import os
import shutil
import time
from pathlib import Path

import claude_writer
import pytest
from helpers import Folder, need_posix, stand_in
from notes import assert_advice_helps, codes, findings
from secret_samples import github_token

SKILL = ".agents/skills/release/SKILL.md"
GOOD_SKILL = "---\nname: release\ndescription: Use to ship.\n---\nTag it.\n"
CODEX = "[mcp_servers.gh]\n"
LOCK = ".baker/lock.toml"
DENY = ("append", "baker.toml", '[permissions]\ndeny = ["git push"]\n')
TEAM_HOOK = ("append", "baker.toml", '[[hook]]\non = "after-edit"\nrun = "./lint.sh"\n')
SUBAGENT = {".agents/subagents/helper.md": "---\ndescription: Helps\n---\nHelp.\n"}


def do(*steps):
    """A step is files to write, a (method, arguments...) of the project, or a function."""

    def arrange(project):
        for step in steps:
            if isinstance(step, dict):
                project.write(step)
            elif isinstance(step, tuple):
                getattr(project, step[0])(*step[1:])
            else:
                step(project)

    return arrange


def only(*agents):
    return ("edit", "baker.toml", "agents = [", f"agents = {json.dumps(agents)}  # [")


def remove(path):
    return lambda project: (project / path).unlink()


def server(entry, path=".mcp.json", key="mcpServers"):
    return {path: {key: {"mine": entry}}}


def add_part(folder):
    return ("append", "baker.toml", f'[[parts]]\nfolder = "{folder}"\nrecipe = "go"\n')


def own_hook(command):
    def add(project):
        settings = project.json(".claude/settings.json")
        settings["hooks"]["PostToolUse"] = [{"hooks": [{"type": "command", "command": command}]}]
        project.write({".claude/settings.json": settings})

    return add


def at_home(files):
    return lambda project: Folder(Path.home()).write(files)


def program(name, script=""):
    return lambda project: stand_in(Path.home() / "bin", name, script)


def logged(seconds_ago):
    def log(project):
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds_ago))
        at_home({".baker/state/hook-errors.log": f"{when}\t{project.root}\tno space\n"})(project)

    return log


def session_in(folder):
    def write(project):
        account = claude_writer.Account(Path.home() / ".claude", project.root)
        (project / folder).mkdir(exist_ok=True)
        account.write(claude_writer.user("Hello."), cwd=(project / folder).resolve())

    return write


def approve_codex_hooks(project):
    key = json.dumps(f"{project / '.codex/hooks.json'}:Stop:0:0")
    at_home({".codex/config.toml": f'[hooks.state.{key}]\ntrusted_hash = "x"\n'})(project)


def conflict_in_lock(project):
    line = 'baker = "0.5.0"\n'
    project.edit(LOCK, line, f"<<<<<<< ours\n{line}=======\n{line}>>>>>>> theirs\n")


def script(path, text):
    def write(project):
        need_posix()
        project.write({path: text})
        (project / path).chmod(0o755)

    return write


def bridge_as_text(project):
    """As git checks a link out on Windows."""
    project.write({"CLAUDE.md": "AGENTS.md"})
    blob = project.git("hash-object", "-w", "CLAUDE.md").strip()
    project.git("config", "core.symlinks", "false")
    project.git("update-index", "--add", "--cacheinfo", f"120000,{blob},CLAUDE.md")


SYNC = ("baker", "sync", "-y")
TEAM = at_home({".baker/recipes/team/recipe.toml": "", ".baker/recipes/team/agents.md": "- One.\n"})
USE_TEAM = do(TEAM, ("baker", "sync", "-y", "-r", "team"))
SCRIPTS = {
    "package.json": {"scripts": {"test": "x"}},
    "web/package.json": {"scripts": {"dev": "x"}},
}
VARIABLE_SERVER = ("add_server", "db", 'command = "sh"\nenv = { DB = "${DB}" }')
CASES = {
    "file-unreadable": (
        [
            do({".vscode/mcp.json": "{ oops"}),
            do(("append", "baker.toml", "[doctor]\nx = 1\n")),
            do({"baker.toml": "= ="}),
        ],
        [do({".vscode/mcp.json": '\ufeff{ // mine\r\n"servers": {},}'})],
    ),
    "marker-broken": (
        [do(("edit", "AGENTS.md", "<!-- baker:end core -->", ""))],
        [do(("append", "AGENTS.md", "```\n<!-- baker:begin x -->\n```\n"))],
    ),
    "settings-not-synced": (
        [
            do(("add_server",)),
            do(("edit", "baker.toml", '"cursor", ', "")),
            do(("edit", "baker.toml", "generic", "python")),
        ],
        [
            do(("edit", "baker.toml", '["claude", "codex"', '[ # ours\n"codex", "claude"')),
            do(("add_server",), SYNC),
        ],
    ),
    "lock-conflict": ([conflict_in_lock], [do(conflict_in_lock, SYNC)]),
    "lock-missing": ([remove(LOCK)], [do(remove(LOCK), SYNC)]),
    "lock-newer": (
        [do(("edit", LOCK, '"0.5.0"', '"99.0"')), do(("edit", LOCK, "format = 2", "format = 99"))],
        [do(("edit", LOCK, '"0.5.0"', '"0.0.1"'))],
    ),
    "update-waiting": (
        [
            do({"Makefile": "test:\n"}),
            do(USE_TEAM, at_home({".baker/recipes/team/agents.md": "Two"})),
        ],
        [do(("edit", "AGENTS.md", "Open only relevant notes", "Open few notes"))],
    ),
    "recipe-unavailable": (
        [do(USE_TEAM, lambda project: shutil.rmtree(Path.home() / ".baker/recipes"))],
        [USE_TEAM],
    ),
    "sync-warning": ([do(("add_server", "a.b"), SYNC)], [do(("add_server", "a-b"), SYNC)]),
    "generated-ignored": (
        [do(("append", ".gitignore", "GEMINI.md\n"), SYNC)],
        [do(("append", ".gitignore", "*.log\n"))],
    ),
    "bridge-missing": (
        [
            remove("GEMINI.md"),
            do({"CLAUDE.md": "Only this.\n"}),
            remove("AGENTS.md"),
            do(
                {"pkg/AGENTS.md": "x", "pkg/CLAUDE.md": "@AGENTS.md"}, SYNC, remove("pkg/GEMINI.md")
            ),
        ],
        [
            do({"CLAUDE.md": "See @./AGENTS.md\n"}, SYNC),
            do(remove("CLAUDE.md"), lambda p: (p / "CLAUDE.md").symlink_to("AGENTS.md"), SYNC),
        ],
    ),
    "part-missing": (
        [do(add_part("web"), SYNC)],
        [do({"web/notes.txt": ""}, add_part("web"), SYNC)],
    ),
    "blocks-missing": (
        [do({"AGENTS.md": "Overwritten.\n"})],
        [do({"AGENTS.md": "Overwritten.\n"}, (*SYNC, "--restore", "AGENTS.md"))],
    ),
    "instructions-hidden": (
        [do({".cursorrules": "Old."}), do({"AGENTS.override.md": "Mine."})],
        [do({".github/copilot-instructions.md": "Current.", ".clinerules/a.md": "A folder."})],
    ),
    "instructions-cut": (
        [
            do(("append", "AGENTS.md", "x\n" * 16_000)),
            do(("append", "AGENTS.md", "x\n" * 13_500), {"pkg/AGENTS.md": "y\n" * 2500}, SYNC),
        ],
        [
            do({"a/AGENTS.md": "x\n" * 10_000, "b/AGENTS.md": "y\n" * 10_000}, SYNC),
            do(
                ("append", "AGENTS.md", "x\n" * 17_000),
                {".codex/config.toml": "project_doc_max_bytes = 65536\n"},
            ),
        ],
    ),
    "command-missing": (
        [
            do(SCRIPTS, ("append", "AGENTS.md", "Lint: `npm run lint`\n")),
            do(
                {"Makefile": "build:\n"},
                ("append", "AGENTS.md", "```sh\nmake build && make docs\n```\n"),
            ),
            do({"justfile": "build:\n"}, ("append", "CLAUDE.md", "`just docs`\n")),
        ],
        [
            do(
                SCRIPTS,
                (
                    "append",
                    "AGENTS.md",
                    "`npm test`, `pnpm run dev`, `bun test`, `make docs`, "
                    "`npm run <script>`, `cd api && npm run seed`. Never `npm run wipe`.\n",
                ),
            ),
            do({"Makefile": "include more.mk\n"}, ("append", "AGENTS.md", "`make docs`\n")),
        ],
    ),
    "mirror-stale": (
        [
            do({SKILL: GOOD_SKILL}),
            do({SKILL: GOOD_SKILL}, SYNC, ("append", SKILL, "Push.\n")),
            do({SKILL: GOOD_SKILL}, SYNC, remove(SKILL)),
        ],
        [do({SKILL: GOOD_SKILL}, SYNC, {SKILL: GOOD_SKILL.replace("\n", "\r\n")})],
    ),
    "mirror-edited": (
        [do(("append", ".claude/skills/ingest/SKILL.md", "Mine.\n"))],
        [do({".claude/skills/only-claude/SKILL.md": GOOD_SKILL})],
    ),
    "skill-invalid": (
        [
            do({SKILL: text}, SYNC)
            for text in (
                f"<!-- x -->\n{GOOD_SKILL}",
                "---\nname: release\n---\n",
                GOOD_SKILL.replace(": release", ": other"),
                GOOD_SKILL.replace("ship", "ship: now"),
            )
        ],
        [do({SKILL: "\ufeff---\r\ndescription: >\r\n  Use to ship.\r\n---\r\n"}, SYNC)],
    ),
    "mcp-invalid": (
        [
            do(server({"args": []})),
            do(server({"url": "https://example.com"})),
            do(
                server(
                    {"type": "remote", "url": "https://example.com/${A}"}, "opencode.json", "mcp"
                )
            ),
        ],
        [
            do(server({"type": "http", "url": "https://example.com/${A}"})),
            do(server({"enabled": False}, "opencode.json", "mcp")),
        ],
    ),
    "secret-in-mcp": (
        [
            do(server({"command": "gh", "env": {"GH": github_token()}})),
            do({".codex/config.toml": f'{CODEX}command = "gh"\nargs = ["{github_token()}"]'}),
        ],
        [do({".codex/config.toml": f'{CODEX}url = "x"\nbearer_token_env_var = "GH_TOKEN"'})],
    ),
    "hook-missing": (
        [do({".claude/settings.json": {}}), remove(".opencode/plugins/baker.js")],
        [do(("edit", "baker.toml", '"project"', '"none"'), SYNC), own_hook("echo mine")],
    ),
    "hook-unguarded": ([own_hook("baker checkpoint")], [own_hook("baker checkpoint -q || true")]),
    "home-path": (
        [
            do(("append", "AGENTS.md", "See /Users/jo/notes.\n")),
            do(server({"command": "C:\\Users\\jo\\x.exe"})),
        ],
        [
            do(
                (
                    "append",
                    "AGENTS.md",
                    "/home/forge/site, /home/<you>/x, ~/x, app/home/page/x, /Users/\n",
                )
            )
        ],
    ),
    "private-file-shared": (
        [
            do(("git", "add", "-f", "memory/hot.md")),
            do({".baker/checkpoints/a.json": {}}, ("git", "add", "-f", ".baker")),
        ],
        [do({".baker/checkpoints/a.json": {}}, ("commit",))],
    ),
    "agent-too-old": (
        [program("claude", "echo '2.1.77 (Claude Code)'")],
        [program("claude", "echo '2.1.78 (Claude Code)'")],
    ),
    "mcp-not-ready": (
        [
            do(program("gemini"), VARIABLE_SERVER, SYNC),
            do(program("gemini"), ("add_server",), SYNC),
        ],
        [do(program("gemini"), program("docs-server"), ("add_server",), SYNC)],
    ),
    "hook-inactive": (
        [
            program("codex"),
            do(program("gemini"), ("edit", "baker.toml", '"project"', '"user"'), SYNC),
        ],
        [
            do(program("codex"), approve_codex_hooks),
            do(
                at_home({".gemini/x": ""}),
                ("edit", "baker.toml", '"project"', '"user"'),
                SYNC,
                ("baker", "global", "sync", "-y", "--hooks"),
            ),
        ],
    ),
    "restriction-missing": (
        [
            do(DENY, SYNC, ("edit", ".claude/settings.json", "git push", "git pull")),
            do(only("codex"), DENY, SYNC, remove(".codex/rules/baker.rules")),
        ],
        [do(DENY, SYNC)],
    ),
    "restriction-unmet": ([do(only("zed"), DENY, SYNC)], [do(only("zed"), SYNC)]),
    "agent-gets-less": ([do(only("zed"), SUBAGENT, SYNC)], [do(SUBAGENT, SYNC)]),
    "loaded-twice": (
        [do(only("claude", "copilot"), own_hook("./lint.sh"), TEAM_HOOK, SYNC)],
        [do(TEAM_HOOK, SYNC), do(own_hook("./lint.sh"))],
    ),
    "not-shared": (
        [do({".claude/commands/go.md": "Go.\n"})],
        [do(only("claude"), SYNC, {".claude/commands/go.md": "Go.\n"})],
    ),
    "hook-failed": ([logged(60)], [logged(8 * 24 * 3600)]),
    "hook-cannot-run": (
        [
            do(TEAM_HOOK, {"lint.sh": "#!/bin/sh\n"}, SYNC),
            do(TEAM_HOOK, script("lint.sh", "#!/bin/sh\r\n"), SYNC),
        ],
        [do(TEAM_HOOK, script("lint.sh", "#!/bin/sh\n"), SYNC)],
    ),
    "link-as-text": ([do(bridge_as_text, SYNC)], [do(("git", "config", "core.symlinks", "false"))]),
    "session-in-subfolder": ([session_in("src")], [session_in(".")]),
}


def cases(side):
    return [
        pytest.param(code, arrange, id=f"{code}-{number}")
        for code, sides in CASES.items()
        for number, arrange in enumerate(sides[side])
    ]


@pytest.fixture
def path(home):
    return {"PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize(("code", "plant"), cases(0))
def test_a_fault_is_one_finding(ready, path, code, plant):
    plant(ready)
    before = ready.snapshot()
    found = findings(ready, env=path)
    assert [finding["code"] for finding in found] == [code]
    assert github_token() not in str(found)
    assert ready.snapshot() == before
    assert_advice_helps(ready, found[0], env=path)


@pytest.mark.parametrize(("code", "arrange"), cases(1))
def test_a_near_miss_passes(ready, path, code, arrange):
    arrange(ready)
    assert codes(ready, env=path) == []


def test_a_sync_is_advised_for_a_missing_command_only_where_it_drops_it(project):
    project.write({"package.json": {"scripts": {"test": "x", "lint": "x"}}})
    project.baker("init", "-y")
    project.append("AGENTS.md", "Seed with `npm run seed`.\n")
    project.write({"package.json": {"scripts": {"test": "x"}}})
    generated, typed = (f for f in findings(project) if f["code"] == "command-missing")
    assert "baker sync" in generated["fix"] and "baker" not in typed["fix"]
    assert_advice_helps(project, generated)


def test_agents_that_are_not_installed_are_one_finding(project, home):
    project.baker("init", "-y", "--agents", "gemini,opencode")
    [finding] = project.baker_json("doctor")["findings"]
    assert (finding["code"], finding["severity"]) == ("agent-not-installed", "info")
    assert finding["message"].endswith("Gemini CLI, OpenCode")
    Folder(home).write({".gemini/settings.json": {}, ".config/opencode/opencode.json": {}})
    assert project.baker_json("doctor")["findings"] == []
