"""Which of a manifest's scripts does which job, judged by its command as well as its name."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_CALL = r"(?:\b(?:npm|pnpm|yarn|bun|composer)(?: run)? |@|\brun-[ps] )([\w:.-]+)"
_IDLE = r"\s*(?:echo [^&;|]*(?:&& exit \d)?|exit \d|true|:)?\s*"
_WATCHES = r"--watch(?:All)?(?![\w=-]| false)|\bvitest (?:watch|dev|--ui)|\bcypress open"
# These watch unless they are told not to.
_WATCHES_UNASKED = r"\b(?:(?:ng|react-scripts|craco) test|karma start)\b"
_RUNS_ONCE = r"--watch(?:All)?[= ]false|--no-watch|--single-run|\bCI="
_SERVES = (
    r"\b(?:(?:ng|webpack|vue-cli-service) serve|webpack-dev-server"
    r"|(?:react-scripts|craco|expo|react-native|docusaurus) start)\b|^vite$"
)
_MIGRATES = r"(?<!no-)(?<!skip-)\bmigrate\b"
_IN_BROWSER = r"\b(?:playwright test|cypress run)"
_OTHER_RUNNER = r"\b(?:vitest|jest|mocha|ava|unit)\b|--test\b"
_WRITES = (
    r"--(?:write|fix|apply)(?!-dry)|\bprettier\b[^&;|]* -w\b|\bultracite fix"
    r"|\b(?:pint|rector|phpcbf|php-cs-fixer fix|fmt)\b(?![^&;|]*--(?:test|dry-run|check))"
)
_ONLY_CHECKS = (
    r"--(?:check|test|dry-run|list-different)\b|\b(?:prettier|biome|dprint check|eslint|phpcs)\s"
)
_TYPES_ONLY = r"(?:vue-)?tsc\b[^&;|]*"
_HANDS_OVER = (
    r"--(?:filter|workspaces?|recursive)\b|\bpnpm -[rF]\b|\b(?:turbo|lerna|nx|workspaces)\s"
)
_CALLS_FOLLOWED = 3


def jobs_of(
    scripts: dict[str, Any], in_members: Callable[[str], Iterable[str]], ruled_out: str = ""
) -> dict[str, str]:
    """By a job's title, the script that does it.

    `in_members` gives the commands of the members' scripts of one name. A script is passed over if
    it calls one that matches `ruled_out`.
    """
    texts = {
        name: " && ".join(map(str, body)) if isinstance(body, list) else str(body)
        for name, body in scripts.items()
    }

    def named(*names: str) -> Iterator[tuple[str, str]]:
        """Those that exist and do something, each with its command and those that it calls."""
        for name in (name.replace(":", mark) for name in names for mark in ":.-"):
            if name not in texts or re.fullmatch(_IDLE, texts[name][:500]):
                continue
            reached = _scripts_reached(name, texts)
            if any(_calls_forbidden_script(texts[each], ruled_out) for each in reached):
                continue
            command = _joined_commands(reached, texts)
            yield name, " && ".join([command, *_handed_over(name, command, in_members)])

    found = [("Dev", name) for name, _ in named("dev", "start:dev")]
    found += [("Dev", name) for name, run in named("start", "serve") if re.search(_SERVES, run)]
    for name, command in named("build"):
        found.append(("Migrate and build" if re.search(_MIGRATES, command) else "Build", name))
    for name, command in named("test", "test:unit", "test:run", "test:ci", "test:e2e", "e2e"):
        if not re.search(_WATCHES, command):
            found.append((_test_title(name, command), name))
    for name, command in list(named("lint"))[:1]:
        title = "Lint and fix" if re.search(_WRITES, command) else "Lint"
        found.append(("Check types" if re.fullmatch(_TYPES_ONLY, command) else title, name))
    formatters = {
        name: bool(re.search(_WRITES, command) or not re.search(_ONLY_CHECKS, command))
        for name, command in named("format", "fmt", "format:fix", "format:write", "fmt:fix")
    }
    if name := max(formatters, key=formatters.__getitem__, default=""):
        found.append(("Format" if formatters[name] else "Check formatting", name))
    type_checks = named("typecheck", "type:check", "check:types", "tsc:check", "test:types")
    found += [("Check types", name) for name, _ in type_checks]
    for name, command in list(named("validate", "check"))[:1]:
        found.append(("Check and fix" if re.search(_WRITES, command) else "Checks", name))
    jobs: dict[str, str] = {}
    for title, name in found:
        jobs.setdefault(title, name)
    return jobs


def _test_title(name: str, command: str) -> str:
    if re.search(_WATCHES_UNASKED, command) and not re.search(_RUNS_ONCE, command):
        return "Test and keep watching"
    is_end_to_end = "e2e" in name
    if re.search(_IN_BROWSER, command) and (is_end_to_end or not re.search(_OTHER_RUNNER, command)):
        return "Browser tests"
    return "End-to-end tests" if is_end_to_end else "Test"


def _scripts_reached(name: str, texts: dict[str, str]) -> list[str]:
    names = [name]
    for _ in range(_CALLS_FOLLOWED):
        called = (other for each in names for other in re.findall(_CALL, texts[each]))
        names = list(dict.fromkeys([*names, *(other for other in called if other in texts)]))
    return names


def _joined_commands(names: list[str], texts: dict[str, str]) -> str:
    # A script's own name, as in `npm run fmt`, says nothing of what it does.
    commands = (re.sub(_CALL, lambda m: "" if m[1] in names else m[0], texts[n]) for n in names)
    return " && ".join(command[:2000] for command in commands)


def _handed_over(name: str, command: str, in_members: Callable[[str], Iterable[str]]) -> list[str]:
    """What the members run for it: the script whose name ends the command, or else its namesake."""
    if not re.search(_HANDS_OVER, command):
        return []
    return sorted(in_members(command.split()[-1]) or in_members(name))


def _calls_forbidden_script(command: str, ruled_out: str) -> bool:
    """A rule against the runner as a whole is about what the agent types, not about a script."""
    return bool(ruled_out) and any(
        re.search(ruled_out, call[0]) and not re.search(ruled_out, call[0].removesuffix(call[1]))
        for call in re.finditer(_CALL, command)
    )
