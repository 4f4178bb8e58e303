"""Give every agent on this machine your own rules, skills and hooks, committing nothing."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from baker.changes.draft import Draft, HomeDraft
from baker.changes.plan import Plan
from baker.cli import options
from baker.cli.applying import Mode, Sides, recover_first, run_plan, run_undo, settle_conflicts
from baker.cli.output import say
from baker.config.user import read_settings
from baker.sync.request import Choices
from baker.sync.user.agent_folders import installed_accounts
from baker.sync.user.publish import Switches, global_root, plan_global_init, plan_global_sync
from baker.sync.user.rules import rules_text
from baker.sync.user.seeds import seed_paths

_SUMMARIES = {
    "init": "make your rules file, settings, skills folder and memory in ~/.baker",
    "sync": "publish them to every installed agent and account",
    "undo": "put back the exact bytes from before the last global change",
}


def add_arguments(parser: ArgumentParser) -> None:
    commands = options.add_subcommands(parser, _SUMMARIES)
    for name, command in commands.items():
        if name != "undo":
            command.add_argument(
                "--hooks",
                action=BooleanOptionalAction,
                help="whether agents get checkpoint hooks at the user's level; it is remembered",
            )
            command.add_argument(
                "--status-line",
                action=BooleanOptionalAction,
                help="whether baker learns your usage from the agent's status line, which "
                "still shows your own; it is remembered",
            )
        options.add_yes(command)
        options.add_dry_run(command)
        options.add_diff(command)
    commands["sync"].add_argument(
        "--force", action="store_true", help="replace what you edited in a published block or copy"
    )


def run(arguments: Namespace) -> int:
    mode, root = Mode.of(f"global {arguments.subcommand}", arguments), global_root()
    was_cut_off = recover_first(root, mode)
    if arguments.subcommand == "undo":
        return 0 if was_cut_off else run_undo(Draft(root), seed_paths(), mode)
    if arguments.subcommand == "init":
        return run_plan(plan_global_init(Switches(arguments.hooks, arguments.status_line)), mode)
    hooks, is_undecided = arguments.hooks, read_settings().user_hooks is None
    if hooks is None and is_undecided and mode.asks:
        from baker.cli.prompts import ask_user_hooks

        hooks = ask_user_hooks()

    def plan_with(sides: Sides) -> Plan:
        switches = Switches(hooks, arguments.status_line)
        return plan_global_sync(switches, Choices(sides, force=arguments.force))

    plan = settle_conflicts(plan_with({}), plan_with, mode)
    if hooks is None and is_undecided:
        offer = "To get checkpoints in sessions that begin in a subfolder, pass --hooks."
        plan = plan._replace(next_steps=(*plan.next_steps, offer))
    status = run_plan(plan, mode)
    _show_text_to_paste()
    return status


def _show_text_to_paste() -> None:
    places = {a.agent.title: a.files.paste_rules_into for a in installed_accounts()}
    for title, place in places.items():
        if place:
            say(f"\n{title} has no file for your rules. Paste this into {place}:\n")
            say(rules_text(HomeDraft()))
