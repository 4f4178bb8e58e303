"""Questions for a person at a terminal. Ctrl-C at any of them stops the command."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import questionary
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent, merge_key_bindings

from baker.agents import AGENTS
from baker.changes.plan import Side
from baker.cli.output import printable
from baker.recipes.copier_settings import CopierSettings
from baker.recipes.recipe import Recipe

_SHOW_DIFF = "diff"


def ask_recipe(recipes: Sequence[Recipe], default: str, *, detected: bool) -> str:
    visible = {recipe.name: recipe for recipe in reversed(recipes)}
    width = max(map(len, visible))
    choices = []
    for name, recipe in sorted(visible.items()):
        remark = " (detected)" if detected and name == default else ""
        title = f"{name:{width}}  {printable(recipe.description)}{remark}"
        choices.append(questionary.Choice(title, name))
    if default not in visible:
        choices.append(questionary.Choice(printable(default), default))
    return str(_ask(questionary.select("Recipe", choices, default=default)))


def ask_agents(offered: Sequence[str]) -> tuple[str, ...]:
    choices = [
        questionary.Choice(agent.title, name, checked=name in offered)
        for name, agent in AGENTS.items()
    ]
    instruction = "(space to toggle, enter to confirm)"
    return tuple(_ask(questionary.checkbox("Agents", choices, instruction=instruction)))


def ask_own_questions(settings: CopierSettings, known: Mapping[str, Any]) -> dict[str, Any]:
    """Those that depend on other answers are left to their defaults, which Copier works out."""
    answers = dict(known)
    for name, question in settings.questions.items():
        is_computed = "{{" in str(question.get("default")) or question.get("when", True) is not True
        if not (name in known or is_computed or settings.is_secret(name)):
            answers[name] = _ask(_own_question(name, question))
    return answers


def _own_question(name: str, question: Mapping[str, Any]) -> questionary.Question:
    words, default = printable(str(question.get("help", name))), question.get("default")
    choices = question.get("choices")
    if isinstance(choices, list | dict) and choices:
        pairs = choices.items() if isinstance(choices, dict) else zip(choices, choices, strict=True)
        chosen = default if isinstance(default, list) else [default]
        options = [questionary.Choice(printable(str(k)), v, checked=v in chosen) for k, v in pairs]
        if question.get("multiselect"):
            return questionary.checkbox(words, options)
        return questionary.select(words, options, next((o for o in options if o.checked), None))
    if question.get("type") == "bool" or isinstance(default, bool):
        return questionary.confirm(words, default=bool(default))
    return questionary.text(words, default=printable("" if default is None else str(default)))


def ask_side(author: str, source: str = "") -> Side | None:
    """With `source`, the user's edit can go there."""
    carrying = questionary.Choice(printable(f"Carry my edit back to {source}"), Side.SOURCE)
    choices = [
        questionary.Choice("Keep mine", Side.MINE),
        questionary.Choice(printable(f"Take {author}'s"), Side.THEIRS),
        questionary.Choice("Decide later", "later"),
    ]
    answer = _ask(questionary.select("Which one?", [carrying, *choices] if source else choices))
    return answer if isinstance(answer, Side) else None


def ask_one(question: str, titles: Sequence[str]) -> int:
    choices = [questionary.Choice(printable(title), index) for index, title in enumerate(titles)]
    return int(_ask(questionary.select(question, choices)))


def ask_several(question: str, titles: Sequence[str]) -> list[int]:
    choices = [questionary.Choice(printable(title), index) for index, title in enumerate(titles)]
    instruction = "(space to toggle, a for all, enter to confirm)"
    checkbox = questionary.checkbox(question, choices, instruction=instruction, validate=bool)
    return list(_ask(checkbox))


def ask_yes(question: str) -> bool:
    return bool(_ask(questionary.confirm(question, default=False)))


def ask_trust() -> bool:
    return ask_yes("Trust this code?")


def ask_import(found: str) -> bool:
    return bool(_ask(questionary.confirm(f"Share {found} with every agent?", default=True)))


def ask_user_hooks() -> bool:
    question = "Add checkpoint hooks to your agents' own settings, so that they work in subfolders?"
    return bool(_ask(questionary.confirm(question, default=False)))


def ask_apply(show_diff: Callable[[], None]) -> bool:
    keys = KeyBindings()

    @keys.add("d")
    def _(event: KeyPressEvent) -> None:
        event.app.exit(result=_SHOW_DIFF)

    while True:
        question = questionary.confirm("Apply?", instruction="(Y/n, d for the diff) ")
        application = question.application
        application.key_bindings = merge_key_bindings([application.key_bindings or keys, keys])
        if (answer := _ask(question)) != _SHOW_DIFF:
            return bool(answer)
        show_diff()


def _ask(question: questionary.Question) -> Any:
    try:
        return question.unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None
