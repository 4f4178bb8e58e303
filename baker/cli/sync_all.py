"""`sync --all`: every registered project in turn, and one summary."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from baker.changes.plan import Plan
from baker.cli import output
from baker.cli.applying import Mode, carry_out, recover_first
from baker.cli.output import counted, print_json, say
from baker.cli.syncing import agreed_plan
from baker.cli.views import plan as plan_view
from baker.config.registry import Registered, list_projects
from baker.errors import BakerError, UsageError
from baker.project.worktree import Worktree
from baker.sync.request import Choices, Request

_WORDS = {
    "updated": "updated",
    "current": "up to date",
    "waiting": "with changes waiting",
    "failed": "needing attention",
    "missing": "gone",
}


def sync_all(arguments: Namespace) -> int:
    for flag in ("recipe", "layer", "detect", "data", "restore"):
        if getattr(arguments, flag):
            raise UsageError(f"--{flag} is about one project", "Leave out --all.")
    mode, projects = Mode.of("sync", arguments), list_projects()
    results = []
    for number, project in enumerate(projects, start=1):
        if not mode.json:
            say((f"[{number}/{len(projects)}] {project.name}", "bold"), f"  {project.path}")
        results.append(_sync_one(project, arguments, mode))
    if mode.json:
        print_json({"projects": results})
    else:
        _summarise(results)
    failing = ("failed", "missing") if mode.dry_run else ("failed", "missing", "waiting")
    return int(any(result["status"] in failing for result in results))


def _sync_one(project: Registered, arguments: Namespace, mode: Mode) -> dict[str, Any]:
    root, applied = Path(project.path), False
    try:
        if project.status == "missing":
            cause = "it has no baker.toml" if root.is_dir() else "the folder is gone"
            raise BakerError(cause, "To forget it, delete its entry in projects.toml.")
        recover_first(root, mode)
        request = Request(
            trust=arguments.trust,
            offline=mode.check and not arguments.fetch,
            is_check=mode.check,
            choices=Choices(force=arguments.force),
        )
        plan = agreed_plan(request, Worktree(root), mode)
        applied = carry_out(plan, mode)
    except (BakerError, OSError) as error:
        problem = error if isinstance(error, BakerError) else BakerError(str(error), "Check it.")
        plan = Plan(root, problems=(problem,))
        if not mode.json:
            output.error(problem)
    pending = plan.drift if mode.check else plan.changes
    status = "updated" if applied else "waiting" if pending else "current"
    if not plan.is_complete:
        status = "missing" if project.status == "missing" else "failed"
    about = {"name": project.name, "path": project.path, "status": status}
    return about | plan_view.as_json(plan, applied=applied, with_diff=mode.diff and mode.json)


def _summarise(results: list[dict[str, Any]]) -> None:
    counts = Counter(result["status"] for result in results)
    parts = [f"{counts[status]} {words}" for status, words in _WORDS.items() if counts[status]]
    total = counted(len(results), "project")
    say("\n" if results else "", (f"{total}: {', '.join(parts) or 'nothing to do'}.", "bold"))
    for result in results:
        if result["status"] not in ("updated", "current"):
            say(f"  {result['path']}: {_WORDS[result['status']].removeprefix('with ')}")
