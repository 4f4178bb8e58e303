"""Run a sync, with the questions that planning it can raise."""

from pathlib import Path

from baker.changes.plan import Plan
from baker.cli.applying import Mode, Sides, run_plan, settle_conflicts
from baker.cli.output import say, warning
from baker.cli.views import plan as plan_view
from baker.config.project import Part
from baker.errors import BakerError
from baker.project.worktree import Worktree
from baker.recipes.copier_settings import CopierSettings, read_copier_settings
from baker.recipes.lookup import all_recipes
from baker.recipes.recipe import Recipe
from baker.report import Report
from baker.sync.inputs.choose_recipe import look_up, with_found_recipes
from baker.sync.inputs.resolve_recipe import UnansweredError
from baker.sync.project import plan_sync
from baker.sync.request import Request


def run_sync(request: Request, worktree: Worktree, mode: Mode) -> int:
    plan = agreed_plan(request, worktree, mode)
    findings = None
    if mode.command == "init":
        from baker.doctor.examine import foresee

        findings = foresee(plan, worktree)
    status = run_plan(plan, mode, findings=findings)
    if mode.writes and not mode.json and plan.has_graph and not status:
        from baker.cli.commands.graph import build_if_missing

        build_if_missing(plan.root)
    return status


def recipe_named(name: str, folder: Path) -> Recipe:
    report = Report()
    recipe = look_up(name, folder, report)
    _show_warnings(report)
    return recipe


def looked_up(request: Request, folder: Path, worktree: Worktree | None = None) -> Request:
    report = Report()
    request = with_found_recipes(request, folder, report, worktree)
    _show_warnings(report)
    return request


def detected_parts(worktree: Worktree, mode: Mode) -> tuple[Part, ...]:
    """Empty if nothing is recognised."""
    from baker.recipes.detection import detect_parts

    report = Report()
    recipes = all_recipes(worktree.root, report)
    try:
        parts = detect_parts(recipes, worktree, report)
    except BakerError as error:
        error.remedy += " baker needs the file to detect the recipe; -r NAME skips that."
        raise
    for caution in report.problems:
        warning(str(caution))
    _show_warnings(report)
    for note in () if mode.json else report.notes:
        say(("note: ", "cyan"), note)
    return parts


def _show_warnings(report: Report) -> None:
    for caution in report.warnings:
        warning(str(caution))


def agreed_plan(request: Request, worktree: Worktree, mode: Mode) -> Plan:
    """The plan, with the user's answers to the recipe's questions, on trust and on conflicts."""
    if not mode.asks:
        return plan_sync(request, worktree)
    request = looked_up(request, worktree.root, worktree)
    for recipe in filter(None, (request.found_recipe, *request.found_layers)):
        request = _answered(request, read_copier_settings(recipe))
    try:
        plan = plan_sync(request, worktree)
    except UnansweredError as error:
        request = _answered(request, CopierSettings(dict(error.questions)))
        plan = plan_sync(request, worktree)
    # A yes to a migration or an extension can bring more code to light.
    while plan.untrusted and _is_trusted(plan):
        request = request._replace(trusted=request.trusted + plan.untrusted)
        plan = plan_sync(request, worktree)

    def replan(sides: Sides) -> Plan:
        return plan_sync(request._replace(choices=request.choices._replace(sides=sides)), worktree)

    return settle_conflicts(plan, replan, mode)


def _answered(request: Request, settings: CopierSettings) -> Request:
    from baker.cli.prompts import ask_own_questions

    return request._replace(answers=ask_own_questions(settings, request.answers))


def _is_trusted(plan: Plan) -> bool:
    from baker.cli.prompts import ask_trust

    plan_view.show_code(plan.untrusted)
    return ask_trust()
