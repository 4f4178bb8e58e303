"""Ask a git server, with the user's own git and credentials."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from baker.errors import BakerError, MachineError
from baker.places import GIT_LOCATION_VARIABLES
from baker.project.paths import resolve_inside
from baker.scaffold.recipes.sources import refuse_if_large
from baker.scaffold.remote.source import Source

_LISTING_SECONDS, _FETCH_SECONDS = 15, 120
# Time enough for a person to find a password.
_PROMPT_SECONDS = 120
_NEEDS_LOGIN = r"could not read (?:Username|Password)|Authentication failed|Permission denied \("
_LINK, _EXECUTABLE = "120000", "100755"


def list_refs(source: Source) -> dict[str, str]:
    """Each ref's commit."""
    with TemporaryDirectory(prefix="baker-") as nowhere:
        reply = _ask_server(source, nowhere, _LISTING_SECONDS, "ls-remote", "--", source.address)
    pairs = (line.split("\t") for line in reply.decode(errors="replace").splitlines())
    # An annotated tag is listed twice, and its commit comes second.
    return {pair[1].removesuffix("^{}"): pair[0] for pair in pairs if len(pair) == 2}


def download(source: Source, ref: str, folder: Path) -> str | None:
    """Write the files at a full ref or a commit into `folder`. None if there is no such commit."""
    with TemporaryDirectory(prefix="baker-") as store:
        _git(store, "init", "--quiet", "--bare", "--template=")
        is_listed = ref == "HEAD" or ref.startswith("refs/")
        wanted = [f"{ref}:refs/wanted"] if is_listed else ["refs/*:refs/all/*"]
        options = ["--quiet", "--no-tags", *["--depth=1"] * is_listed]
        _ask_server(source, store, _FETCH_SECONDS, "fetch", *options, "--", source.address, *wanted)
        name = "refs/wanted" if is_listed else ref
        commit = (
            _git(store, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").decode().strip()
        )
        if commit:
            _write_tree(store, commit, folder, source.place)
    return commit or None


def _write_tree(store: str, commit: str, folder: Path, label: str) -> None:
    """Blob by blob, because a checkout would run the filters that the repository asks for."""
    lines = _git(store, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]
    rows = [
        (*head.decode().split(), os.fsdecode(path))
        for head, path in (x.split(b"\t", 1) for x in lines)
    ]
    # Links come last, so that nothing is written through one.
    blobs = sorted((row for row in rows if row[1] == "blob"), key=lambda row: row[0] == _LINK)
    refuse_if_large(sum(int(row[3]) for row in blobs), len(blobs), label)
    contents = _git(store, "cat-file", "--batch", given="".join(f"{row[2]}\n" for row in blobs))
    position = 0
    for mode, _, _, size, path in blobs:
        start = contents.index(b"\n", position) + 1
        position = start + int(size) + 1
        with suppress(BakerError):
            target = resolve_inside(folder, path)
            target.parent.mkdir(parents=True, exist_ok=True)
            if mode == _LINK:
                target.symlink_to(os.fsdecode(contents[start : position - 1]))
            else:
                target.write_bytes(contents[start : position - 1])
                target.chmod(0o755 if mode == _EXECUTABLE else 0o644)


def _git(store: str, *arguments: str, given: str = "") -> bytes:
    command = ["git", f"--git-dir={store}", *arguments]
    return subprocess.run(
        command, input=given.encode(), capture_output=True, env=_environment()
    ).stdout


def _ask_server(source: Source, store: str, seconds: int, *arguments: str) -> bytes:
    can_ask = os.isatty(0)
    environment = _environment() | {"GIT_ALLOW_PROTOCOL": "https:http:ssh:file", "LC_ALL": "C"}
    if not can_ask:
        environment |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
    process = subprocess.Popen(
        ["git", f"--git-dir={store}", *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # ssh asks on the controlling terminal, so with nobody there it must have none.
        start_new_session=not can_ask,
    )
    try:
        reply, errors = process.communicate(timeout=seconds + _PROMPT_SECONDS * can_ask)
    except subprocess.TimeoutExpired:
        raise _unreachable(source, "it did not answer in time") from None
    finally:
        if process.returncode is None and not can_ask and hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
    if process.returncode:
        raise _unreachable(source, errors.decode(errors="replace"))
    return reply


def _unreachable(source: Source, errors: str) -> MachineError:
    if re.search(_NEEDS_LOGIN, errors):
        remedy = "Check the name, and give git a credential helper or an ssh key for it."
        return MachineError(
            f"{source.place} is private or does not exist, and git has no login for it", remedy
        )
    reason = errors.strip().partition("\n")[0].removeprefix("fatal: ").rstrip(".\r")
    reason = re.sub(r"://[^/\s]*@", "://", reason)
    return MachineError(f"cannot reach {source.place} ({reason})", "Check the URL and the network.")


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in GIT_LOCATION_VARIABLES}
