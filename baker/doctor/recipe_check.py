"""`recipe check`: what would go wrong in a project that uses the recipe."""

import re
from collections.abc import Iterator

from baker.agents import AGENTS
from baker.config.servers import literal_secret, secret_remedy
from baker.copier_runner.sandbox import scratch_folder
from baker.doctor.checks.skills import faults_of
from baker.doctor.finding import Finding, Rule, Severity
from baker.errors import BakerError, suggest
from baker.formats.text import decode, line_at
from baker.project.worktree import Worktree
from baker.recipes.authoring.export import plan_export
from baker.recipes.authoring.index import INDEX
from baker.recipes.copier_settings import read_copier_settings
from baker.recipes.files import BLOCK, read_recipe_files
from baker.recipes.installer import installers_of
from baker.recipes.lookup import all_recipes
from baker.recipes.recipe import MANIFEST, Recipe
from baker.report import Report
from baker.sources.fetch import version_of
from baker.sync.project import plan_sync
from baker.sync.request import Request

INVALID = Rule("recipe-invalid", Severity.ERROR)
SUSPECT = Rule("recipe-suspect", Severity.WARNING)
_SAMPLES = {"bool": True, "int": 1, "float": 1.0}


def check_recipe(recipe: Recipe, *, trust: bool) -> list[Finding]:
    findings: list[Finding] = []
    for check in (_check_manifest, _check_files, _check_migrations, _check_export):
        try:
            findings += check(recipe)
        except BakerError as error:
            findings.append(INVALID.about(error))
    try:
        findings += _check_render(recipe, trust)
    except BakerError as error:
        findings.append(INVALID.about(error))
    return list(dict.fromkeys(findings))


def _check_manifest(recipe: Recipe) -> Iterator[Finding]:
    installers_of(recipe, "example")
    names = [fact.name for fact in recipe.facts]
    for name in sorted({name for name in names if names.count(name) > 1}):
        yield SUSPECT.about(recipe.table.error("facts", f"two facts are '{name}'", "Use `first`."))
    # A render leaves out the servers whose condition an empty project does not meet.
    for server, condition in recipe.servers:
        if condition and (secret := literal_secret(server)):
            cause = f"the server '{server.name}' holds a literal secret ({secret})"
            yield INVALID.about(recipe.table.error("mcp", cause, secret_remedy(server)))


def _check_files(recipe: Recipe) -> Iterator[Finding]:
    known = {fact.name for fact in recipe.facts}
    # A layer also sees the facts of the main part, which may be any stack.
    for stack in all_recipes(recipe.folder, Report()) if recipe.is_layer else ():
        known |= {fact.name for fact in stack.facts}
    for path, file in read_recipe_files(recipe, Report()).items():
        label, text = f"{recipe.label}/{path}", file.content.decode(errors="replace")
        if re.fullmatch(r"skills/[^/]+/SKILL\.md", path):
            text = decode(text.encode()).body
            yield from (INVALID.at(label, *fault) for fault in faults_of(path.split("/")[1], text))
        uses = re.finditer(r"\{[{%][^}]*", text) if path == BLOCK or path.endswith(".jinja") else ()
        for tag in uses:
            for name in set(re.findall(r"\bfacts\.(\w+)\b(?!\()", tag[0])) - known:
                fix = suggest(name, known) if known else f"Declare it in {MANIFEST}."
                message = f"no fact is named '{name}', so it is always empty"
                yield SUSPECT.at(label, line_at(text, tag.start()), message, fix)


def _check_migrations(recipe: Recipe) -> Iterator[Finding]:
    settings = read_copier_settings(recipe)
    for migration in settings.items("_migrations"):
        if isinstance(migration, dict) and not version_of(str(migration.get("version", 0))):
            message = f"a migration's version is '{migration['version']}'"
            yield INVALID.at(settings.label, None, message, "Write one like v1.2.0.")
    if settings.items("_tasks"):
        yield SUSPECT.at(settings.label, None, "baker runs no _tasks", "Use [install] instead.")


def _check_export(recipe: Recipe) -> Iterator[Finding]:
    if recipe.template_root == recipe.folder and (recipe.folder / INDEX).exists():
        for change in plan_export(recipe, recipe.folder).changes:
            message = "plain Copier would get an outdated version of this"
            fix = "Run `baker recipe export . .` in the recipe's folder."
            yield SUSPECT.at(f"{recipe.label}/{change.path}", None, message, fix)


def _check_render(recipe: Recipe, trust: bool) -> Iterator[Finding]:
    questions = read_copier_settings(recipe).questions
    answers = {name: _sample(q) for name, q in questions.items() if "default" not in q}
    with scratch_folder() as scratch:
        request = Request(
            recipe=recipe.name,
            found_recipe=recipe,
            agents=tuple(AGENTS),
            answers=answers,
            trust=trust,
            is_check=True,
        )
        plan = plan_sync(request, Worktree(scratch))
    yield from map(INVALID.about, plan.problems)
    for code in plan.untrusted:
        message = f"it was not rendered, since it loads {code.content}"
        yield SUSPECT.at(f"{recipe.label}/{MANIFEST}", None, message, "Pass --trust.")


def _sample(question: dict[str, object]) -> object:
    choices = question.get("choices")
    options = list(choices.values()) if isinstance(choices, dict) else choices
    first = options[0] if isinstance(options, list) and options else None
    value = first if first is not None else _SAMPLES.get(str(question.get("type")), "example")
    return [value] if question.get("multiselect") else value
