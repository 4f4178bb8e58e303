"""Detect the recipe and add baker's files to an existing folder, keeping all that is there."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.agents import DEFAULT_AGENTS, detect_agents
from baker.cli import options
from baker.cli.applying import Mode, recover_first
from baker.cli.output import say, warning
from baker.cli.syncing import run_sync
from baker.config.project import DEFAULT_RECIPE, parse_agents
from baker.config.user import read_settings
from baker.errors import BakerError
from baker.places import CONFIG_FILE
from baker.project.root import find_root
from baker.project.worktree import Worktree
from baker.recipes.facts import Inspector
from baker.recipes.lookup import all_recipes, detect_recipe
from baker.report import Report
from baker.sources.url import is_remote, parse_url
from baker.sync.request import Request


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser, "the recipe or git URL to use instead of the detected one")
    options.add_agents(parser)
    parser.add_argument(
        "--import-mcp",
        action="store_true",
        help="copy the MCP servers in agents' files into baker.toml, so every agent gets them",
    )
    options.add_graph(parser)
    options.add_trust(parser)
    options.add_yes(parser)
    options.add_dry_run(parser)
    options.add_diff(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    mode = Mode.of("init", arguments)
    recipe = arguments.recipe
    agents = parse_agents(arguments.agents) if arguments.agents else None
    here = Path.cwd().resolve()
    recover_first(here, mode)
    existing = find_root(here)
    root = existing or here
    if root in (Path.home().resolve(), root.parent):
        # Its .claude and .codex folders hold the user's own settings for every project.
        raise BakerError("this folder is not a project", "Run baker inside one.", path=str(root))
    if root != here and (recipe or agents is not None):
        raise BakerError(
            f"this folder is part of the project in {root}",
            f"To change that project, run this there. To start another here, first create an "
            f"empty {CONFIG_FILE}.",
        )
    worktree = Worktree(root)
    worktree.require_listing()
    if existing and (root / CONFIG_FILE).stat().st_size:
        if not mode.json:
            say(f"{root} is already set up, so baker syncs it.")
    else:
        recipe = recipe or _choose_recipe(worktree, mode)
        agents = _choose_agents(root, mode) if agents is None else agents
        if not (mode.asks or mode.json):
            shown = parse_url(recipe) if is_remote(recipe) else recipe
            say(f"Recipe: {shown}. Agents: {', '.join(agents) or 'none'}.")
    request = Request(
        recipe=recipe,
        agents=agents,
        import_mcp=arguments.import_mcp,
        graph=arguments.graph,
        answers=options.answers_in(arguments.data),
        trust=arguments.trust,
    )
    return run_sync(request, worktree, mode)


def _choose_recipe(worktree: Worktree, mode: Mode) -> str:
    report = Report()
    recipes = all_recipes(worktree.root, report)
    for problem in report.problems:
        warning(str(problem))
    try:
        detected = detect_recipe(recipes, Inspector(worktree, Report()))
    except BakerError as error:
        error.remedy += " baker needs the file to detect the recipe; -r NAME skips that."
        raise
    offered = detected if detected != DEFAULT_RECIPE else read_settings().recipe or detected
    if not mode.asks:
        return offered
    from baker.cli.prompts import ask_recipe

    return ask_recipe(recipes, offered, detected=detected != DEFAULT_RECIPE)


def _choose_agents(root: Path, mode: Mode) -> tuple[str, ...]:
    own = read_settings().agents
    offered = detect_agents(root, DEFAULT_AGENTS if own is None else own)
    if not mode.asks:
        return offered
    from baker.cli.prompts import ask_agents

    return ask_agents(offered)
