"""Give every agent on this machine your own rules, skills and hooks, committing nothing."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from baker.cli import options
from baker.cli.output import say
from baker.cli.review import Mode, recover_first, review, review_undo, settle_conflicts
from baker.scaffold.draft import HomeDraft
from baker.scaffold.personal.accounts import installed_accounts
from baker.scaffold.personal.rules import rules_text
from baker.scaffold.personal.settings import read_settings
from baker.scaffold.personal.sync import GlobalRequest, global_root, plan_global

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
        return 0 if was_cut_off else review_undo([root], mode)
    if arguments.subcommand == "init":
        return review(plan_global(GlobalRequest(init=True, hooks=arguments.hooks)), mode)
    hooks, is_undecided = arguments.hooks, read_settings().user_hooks is None
    if hooks is None and is_undecided and mode.asks:
        from baker.cli.prompts import ask_user_hooks

        hooks = ask_user_hooks()
    request = GlobalRequest(hooks=hooks, force=arguments.force)
    plan = settle_conflicts(
        plan_global(request), lambda choices: plan_global(request._replace(choices=choices)), mode
    )
    if hooks is None and is_undecided:
        offer = "To get checkpoints in sessions that begin in a subfolder, pass --hooks."
        plan = plan._replace(next_steps=(*plan.next_steps, offer))
    status = review(plan, mode)
    _show_text_for_cursor()
    return status


def _show_text_for_cursor() -> None:
    if any(account.agent.name == "cursor" for account in installed_accounts()):
        say("\nCursor has no file for your rules. Paste this into Settings, Rules, User Rules:\n")
        say(rules_text(HomeDraft()))
