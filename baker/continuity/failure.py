"""Which failed command still stands. An old failure would send the next agent the wrong way."""

from __future__ import annotations

Command = tuple[str, int | None, str]

# These answer a question with their exit code, or only look around.
_PROBES = (
    *("[", "[[", "cat", "cd", "cmp", "command", "diff", "find", "grep", "head", "ls", "pgrep"),
    *("rg", "stat", "tail", "test", "type", "wc", "which"),
)
_CHECKS = ("test", "spec", "lint", "check", "build", "make", "mypy", "tsc", "vet", "phpunit", "tox")
_FLAGS_THAT_RUN_NOTHING = (
    "--collect-only",
    "--dry-run",
    "--help",
    "--list",
    "--no-run",
    "--version",
)
# Work has moved on after this many more commands: once the user has spoken again, or, unless the
# failure was a check's, in the same turn.
_AFTER_A_MESSAGE, _IN_THE_SAME_TURN = 3, 8


def standing_failure(commands: list[Command], since_user: int | None) -> Command | None:
    """`since_user` is how many of the commands came after the user's last message."""
    for place in reversed(range(len(commands))):
        line, exit_code, _ = commands[place]
        later = commands[place + 1 :]
        is_earlier_turn = since_user is not None and len(later) >= since_user
        if exit_code and still_stands(line, later, is_earlier_turn):
            return commands[place]
    return None


def still_stands(line: str, later: list[Command], is_earlier_turn: bool) -> bool:
    words = _words(line)
    if not words or words[0] in _PROBES or (is_earlier_turn and len(later) >= _AFTER_A_MESSAGE):
        return False
    if not is_check(line) and len(later) >= _IN_THE_SAME_TURN:
        return False
    passed = (other for other, exit_code, _ in later if exit_code == 0 and _can_settle(other, line))
    return not any(_settles(_words(other), words, is_check(line)) for other in passed)


def is_check(line: str) -> bool:
    """Whether the command tests, lints or builds."""
    return any(name in word for word in _words(line)[:4] for name in _CHECKS)


def _can_settle(passed: str, failed: str) -> bool:
    """Not if it ran nothing, or ran in another folder."""
    if set(passed.split()).difference(failed.split()).intersection(_FLAGS_THAT_RUN_NOTHING):
        return False
    folders = {_folder_name(passed), _folder_name(failed)}
    return "" in folders or len(folders) == 1


def _folder_name(line: str) -> str:
    """Of the folder to which the command changes first, or "" if it does not."""
    folder = line.partition("&&")[0].removeprefix("cd ") if line.startswith("cd ") else ""
    return folder.strip(" \"'/").rpartition("/")[2]


def _settles(passed: list[str], failed: list[str], was_check: bool) -> bool:
    if not passed or passed[0] in _PROBES:
        return False
    if set(failed) <= set(passed) and (not was_check or "&&" in passed):
        return True
    if not was_check:
        # The same thing tried in another way, such as with another flag or interpreter.
        return passed[:2] == failed[:2] or (len(failed) > 1 and passed[1:] == failed[1:])
    # A check that passes on all that failed, or on more. `pytest a.py` does not settle `pytest`.
    return all(own == "." or any(word.startswith(own) for word in failed) for own in passed)


def _words(line: str) -> list[str]:
    """Without flags, variables, a change of folder, and what only filters the output."""
    words = line.partition(" | ")[0].replace("python3", "python").split()
    while words[:1] == ["cd"] and "&&" in words:
        words = words[words.index("&&") + 1 :]
    plain = (word for word in words if not word.startswith("-") and not {"=", ">"} & set(word))
    return [word.removeprefix("./").removesuffix("...") or "." for word in plain]
