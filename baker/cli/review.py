"""The steps that every writing command shares: recover, plan, show, ask, apply."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from baker.cli import plan_view
from baker.cli.output import is_terminal, print_json, say, warning
from baker.errors import BakerError
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.apply.journal import find_interrupted
from baker.scaffold.ledger import save_ignored_bases
from baker.scaffold.plan import Conflict, Plan, Side
from baker.scaffold.preparation import UnansweredError
from baker.scaffold.recipes.copier_settings import CopierSettings, read_copier_settings
from baker.scaffold.recipes.recipe import Recipe
from baker.scaffold.registry import update_registry
from baker.scaffold.request import Request
from baker.scaffold.selection import look_up
from baker.scaffold.sync import plan_sync
from baker.scaffold.trust import remember

_REGISTERING = ("new", "init", "sync", "undo", "eject")
Choices = dict[Conflict, Side | None]


class Mode(NamedTuple):
    command: str
    yes: bool = False
    dry_run: bool = False
    check: bool = False
    diff: bool = False
    json: bool = False
    asks: bool = False

    @classmethod
    def of(cls, command: str, arguments: Namespace) -> "Mode":
        flags = {name: getattr(arguments, name, False) for name in cls._fields[1:-1]}
        unattended = any(flags[name] for name in ("yes", "dry_run", "check", "json"))
        return cls(command, **flags, asks=not unattended and is_terminal())

    @property
    def writes(self) -> bool:
        return not (self.dry_run or self.check)

    @property
    def program(self) -> str:
        """What the commands that go with this one start with."""
        return "baker global" if self.command.startswith("global") else "baker"


def recover_first(start: Path, mode: Mode) -> bool:
    """Take back an apply that was cut off. Returns whether there was one."""
    if not (root := find_interrupted(start)):
        return False
    if not mode.writes:
        remedy = "Run the command without -n and --check; it first takes that apply back."
        raise BakerError("an apply here was cut off, or is still running", remedy, path=str(root))
    from baker.scaffold.apply.transaction import recover

    messages = recover(root)
    for message in messages:
        warning(message)
    return bool(messages)


def review_sync(request: Request, worktree: Worktree, mode: Mode) -> int:
    plan = agreed_plan(request, worktree, mode)
    status = review(plan, mode)
    if mode.writes and not mode.json and plan.has_graph and not status:
        from baker.cli.commands.graph import build_if_missing

        build_if_missing(plan.root)
    return status


def find_for(name: str, folder: Path, worktree: Worktree | None = None) -> Recipe:
    report = Report()
    recipe = look_up(name, folder, report, worktree)
    for message in report.warnings:
        warning(message)
    return recipe


def agreed_plan(request: Request, worktree: Worktree, mode: Mode) -> Plan:
    """The plan, with the user's answers to the recipe's questions, on trust and on conflicts."""
    if mode.asks and request.recipe:
        from baker.cli.prompts import ask_own_questions

        recipe = request.found_recipe or find_for(request.recipe, request.root, worktree)
        answers = ask_own_questions(read_copier_settings(recipe), request.answers)
        request = request._replace(answers=answers, found_recipe=recipe)
    try:
        plan = plan_sync(request, worktree)
    except UnansweredError as error:
        if not mode.asks:
            raise
        from baker.cli.prompts import ask_own_questions

        answers = ask_own_questions(CopierSettings(dict(error.questions)), request.answers)
        plan = plan_sync(request := request._replace(answers=answers), worktree)
    # A yes to a migration or an extension can bring more code to light.
    while mode.asks and plan.untrusted:
        from baker.cli.prompts import ask_trust

        plan_view.show_code(plan.trust_source, plan.untrusted)
        if not ask_trust():
            break
        request = request._replace(trusted=request.trusted + plan.untrusted)
        plan = plan_sync(request, worktree)
    return settle_conflicts(
        plan, lambda choices: plan_sync(request._replace(choices=choices), worktree), mode
    )


def settle_conflicts(plan: Plan, replan: Callable[[Choices], Plan], mode: Mode) -> Plan:
    choices: Choices = {}
    while mode.asks and (open_ones := [c for c in plan.conflicts if c not in choices]):
        from baker.cli.prompts import ask_side

        for conflict in open_ones:
            plan_view.show_conflict(conflict)
            choices[conflict] = ask_side()
        plan = replan(choices)
    return plan


def review_undo(roots: list[Path], mode: Mode) -> int:
    from baker.scaffold.apply.undo import plan_undo

    if not (undo := plan_undo(roots)):
        say("Nothing to undo: this machine has no record of a change here.")
        return 0
    if undo.plan.is_complete:
        say(f"Undoing {undo.description}:")
    return review(undo.plan, mode, undo.number if undo.plan.is_complete else None)


def review(plan: Plan, mode: Mode, undoes: int | None = None) -> int:
    """Carry the plan out. Returns the exit code."""
    applied = carry_out(plan, mode, undoes)
    if mode.json:
        print_json(plan_view.as_json(plan, applied=applied, with_diff=mode.diff))
    pending = plan.drift if mode.check else plan.changes
    is_left_undone = bool(pending) and not applied and (mode.check or not mode.dry_run)
    return int(is_left_undone or not plan.is_complete)


def carry_out(plan: Plan, mode: Mode, undoes: int | None = None) -> bool:
    """Show the plan and, with the user's leave, apply it. Returns whether it was applied."""
    pending = plan.drift if mode.check else plan.changes
    if not mode.json:
        _show(plan._replace(changes=pending), mode)
    applied = bool(pending or undoes) and mode.writes and (mode.yes or _confirm(plan, mode))
    if applied:
        from baker.scaffold.apply.transaction import apply_changes

        apply_changes(plan.root, mode.command, plan.changes + plan.state_changes, undoes)
        remember(plan.trust_source, plan.trusted)
    if mode.writes and (applied or not pending) and mode.command in _REGISTERING:
        _register(plan.root)
    if mode.writes and not pending and not undoes:
        save_ignored_bases(plan.state_changes)
    if not mode.json:
        _conclude(plan, mode, len(pending), applied)
    return applied


def _show(plan: Plan, mode: Mode) -> None:
    if (move := plan.recipe) and move.before and move.after and move.before != move.after:
        say((f"{move.name}: {move.before} to {move.after}", "bold"))
    plan_view.show_changes(plan.changes)
    if mode.diff:
        plan_view.show_diff(plan.changes)
    for note in plan.notes if plan.changes or mode.dry_run else ():
        say(("note: ", "cyan"), note)
    if not mode.asks:
        for conflict in plan.conflicts:
            plan_view.show_conflict(conflict)
        if plan.untrusted:
            plan_view.show_code(plan.trust_source, plan.untrusted)
    plan_view.show_findings(plan)


def _confirm(plan: Plan, mode: Mode) -> bool:
    if not mode.asks:
        return False
    from baker.cli.prompts import ask_apply

    return ask_apply(lambda: plan_view.show_diff(plan.changes))


def _register(root: Path) -> None:
    """The project is in order by now, so a registry that cannot be written is only a warning."""
    try:
        update_registry(root)
    except (BakerError, OSError, UnicodeError) as error:
        warning(f"`baker list` will not know of this project: {error}")


def _conclude(plan: Plan, mode: Mode, count: int, applied: bool) -> None:
    files = f"{count} file{'s' * (count != 1)}"
    if applied:
        is_final = mode.command.endswith("undo") or mode.command.startswith("recipe")
        way_back = "" if is_final else f" `{mode.program} undo` takes it back."
        say((f"Changed {files}.", "bold green"), way_back)
    elif count and mode.check:
        say(f"{files} would change. Run `baker sync`.")
    elif count:
        needs_yes = mode.writes and not mode.asks
        say("Nothing was written.", " With no terminal to ask in, pass -y to apply." * needs_yes)
    elif plan.is_complete:
        say("Up to date.")
    if plan.edited and mode.command == "sync" and not mode.check:
        say(f"Kept your edits and deletions: {', '.join(plan.edited)}.")
        say("To get baker's text back in one of them: `baker sync --restore PATH`.")
    if plan.edited and mode.command == "global sync":
        say(f"Kept your edits in {', '.join(plan.edited)}. --force replaces them.")
    if plan.conflicts:
        say(
            f"Your text stays where it conflicts. Run `{mode.program} sync` in a terminal to "
            f"choose, or `{mode.program} sync --force` to take baker's."
        )
    if plan.untrusted:
        say("The recipe's code was left out. To accept it, run `baker sync --trust`.")
    if applied and plan.next_steps:
        say("\n", ("Next", "bold"))
        for step in plan.next_steps:
            say(f"  - {step}")
