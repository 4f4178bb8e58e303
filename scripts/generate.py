"""Rewrite the files that are derived from the source. A test fails while one is stale."""

import argparse
import json
from pathlib import Path

from baker.cli.parser import ALIASES, COMMANDS, build_parser
from baker.scaffold.recipes.lookup import recipe_from, recipe_names
from baker.scaffold.recipes.recipe import Origin

ROOT = Path(__file__).resolve().parents[1]
REFERENCE_START = "<!-- scripts/generate.py writes everything below this line. -->\n"


def recipe_index() -> str:
    """Plain Copier cannot read TOML or list a folder, so it gets the recipes as YAML."""
    lines = [
        "# scripts/generate.py writes this file from the recipes beside it.",
        "recipe_index:",
        "  type: json",
        "  when: false",
        "  default:",
    ]
    for name in recipe_names(Origin.BUILT_IN, ROOT):
        recipe = recipe_from(Origin.BUILT_IN, name, ROOT)
        assert recipe
        lines += [
            f"    {name}:",
            f"      version: {recipe.version}",
            f"      gitignore: {json.dumps(recipe.gitignore)}",
            "      skills:",
        ]
        for folder in (ROOT / "template/.agents/skills", recipe.folder / "skills"):
            for path in sorted(path for path in folder.rglob("*") if path.is_file()):
                inner, source = (path.relative_to(base).as_posix() for base in (folder, ROOT))
                lines.append(f"        - {{name: {inner}, src: {source}}}")
    return "\n".join(lines) + "\n"


def command_reference() -> str:
    introduction = (ROOT / "docs/commands.md").read_text("utf-8").partition(REFERENCE_START)[0]
    actions = build_parser(COMMANDS)._actions
    parsers = next(a for a in actions if isinstance(a, argparse._SubParsersAction)).choices
    sections = [introduction + REFERENCE_START]
    for name in COMMANDS:
        aliases = "".join(f" Alias: `{a}`." for a, target in ALIASES.items() if target == name)
        arguments = [a for a in parsers[name]._actions if a.dest not in ("help", "folder")]
        positionals = "".join(f" {a.metavar}" for a in arguments if not a.option_strings)
        rows = "".join(f"| `{_spelling(argument)}` | {argument.help} |\n" for argument in arguments)
        sections.append(
            f"## baker {name}{positionals}\n\n{parsers[name].description}{aliases}\n\n"
            f"| Argument | Meaning |\n|---|---|\n{rows}"
        )
    return "\n".join(sections)


def _spelling(argument: argparse.Action) -> str:
    return f"{', '.join(argument.option_strings)} {argument.metavar or ''}".strip()


def generated_files() -> dict[Path, str]:
    return {
        ROOT / "recipes/index.yml": recipe_index(),
        ROOT / "docs/commands.md": command_reference(),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, "utf-8", newline="\n")
