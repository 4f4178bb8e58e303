"""Have graphify build the graph."""

import os
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock, Timeout

from baker.changes.journal import project_state
from baker.config.graph import ENGINE, INSTALL, Graph
from baker.errors import BakerError, MachineError
from baker.home import make_state_folder
from baker.places import GIT_LOCATION_VARIABLES
from baker.project.paths import resolve_inside
from baker.project.worktree import Worktree

# graphify uses any model whose key it finds, so without leave it is shown none.
_HARMLESS = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "TEMP", "LANG", "LC_ALL")
_WAIT_SECONDS = 600


def build_graph(root: Path, graph: Graph, *, may_use_model: bool) -> None:
    if not (program := shutil.which(ENGINE)):
        raise MachineError(f"{ENGINE} is not installed", f"Run `{INSTALL}`, then `baker graph`.")
    _require_own_folder(root, graph)
    uses_model = may_use_model and graph.mode == "full"
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in _HARMLESS or (uses_model and name not in GIT_LOCATION_VARIABLES)
    }
    environment |= {"GRAPHIFY_OUT": graph.output, "GRAPHIFY_QUERY_LOG_DISABLE": "1"}
    environment |= {"GRAPHIFY_NO_TIPS": "1"}
    make_state_folder(project_state(root))
    try:
        with FileLock(project_state(root) / "graph.lock", timeout=_WAIT_SECONDS):
            command = [program, *_arguments(graph, uses_model)]
            status = subprocess.run(command, cwd=root, env=environment, stdin=subprocess.DEVNULL)
    except Timeout:
        raise MachineError("another build of the graph is still running", "Try later.") from None
    if status.returncode:
        raise MachineError(f"{ENGINE} failed with exit code {status.returncode}", "See its output.")


def _arguments(graph: Graph, uses_model: bool) -> list[str]:
    if uses_model:
        exclusion = [] if graph.include_memory else ["--exclude", "/memory/"]
        return ["extract", ".", *exclusion]
    # `update` also reads Markdown with no model. It would refuse a graph that has shrunk.
    if graph.include_memory or graph.mode == "full":
        return ["update", ".", "--force"]
    return ["extract", ".", "--code-only", "--force"]


def _require_own_folder(root: Path, graph: Graph) -> None:
    """graphify replaces files there, and a clone's baker.toml chooses the place."""
    folder = resolve_inside(root, graph.output)
    has_links = folder.is_dir() and any(path.is_symlink() for path in folder.rglob("*"))
    if has_links or Worktree(root).shares_below(folder.relative_to(root).as_posix()):
        cause = "the graph's folder holds links, or files that git does not ignore"
        raise BakerError(cause, "Run `baker sync`, or choose another output.", path=graph.output)
