"""Render baker's core template and a recipe, or take the result from the cache."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from baker.agents import AGENTS, is_read_by, owners_of
from baker.agents.server import Server
from baker.cache import cached
from baker.config.project import DEFAULT_RECIPE, Config
from baker.errors import BakerError, in_file
from baker.formats.text import read_bytes
from baker.places import INSTRUCTIONS
from baker.project.folders import files_below
from baker.recipes import layers
from baker.recipes.files import read_tree
from baker.recipes.recipe import COPIER_FILE, File, data_folder
from baker.recipes.resolved import ResolvedRecipe
from baker.report import Report
from baker.sources.limits import refuse_if_large

# baker writes the answers file itself, since Copier would name a folder of this machine.
_ANSWERS_FILE = "/.copier-answers.yml"


class Render(NamedTuple):
    """In layers, so that nothing a recipe does can alter baker's own settings files unseen."""

    core: dict[str, File]
    # The recipe's files and skills, and AGENTS.md unless the next layer has it.
    recipe: dict[str, File]
    # From a recipe's own template, which takes the core's place.
    own_core: dict[str, File]
    # To the author's questions, defaults included.
    answers: dict[str, Any]


def render(
    config: Config, resolved: ResolvedRecipe, servers: Iterable[Server], report: Report
) -> Render:
    answers = _answers(config, resolved, servers, report)
    has_earlier_text = bool(config.table.text)
    stored = cached(
        "renders",
        _cache_key(answers, resolved),
        lambda: _run_copier(answers, resolved, may_merge=has_earlier_text),
    )
    core, recipe, own_core = (
        {path: File(text.encode("latin-1"), mode) for path, (text, mode) in layer.items()}
        for layer in stored
    )
    given = json.loads(recipe.pop(layers.ANSWERS_DUMP).content)
    agents = set(config.agents)
    if unused := [path for path in recipe if not _is_for(agents, path)]:
        report.note(
            f"The recipe's files for agents that are off are left out: {', '.join(unused)}."
        )
        recipe = {path: file for path, file in recipe.items() if path not in unused}
    if own_core and (newer := agents - set(resolved.settings.offered_agents(agents))):
        titles = " and ".join(AGENTS[name].title for name in sorted(newer))
        report.note(f"The recipe's template does not know {titles}, so baker's own stands in.")
        own_core = {path: file for path, file in core.items() if owners_of(path) & newer} | own_core
    return Render(core, recipe, own_core, {k: v for k, v in given.items() if k[0] != "_"})


def server_for_template(server: Server, agents: Iterable[str], report: Report) -> dict[str, Any]:
    """With the names of the agents that can express it."""
    able = []
    for agent in (AGENTS[name] for name in agents):
        if not agent.mcp_files:
            report.note(f"{agent.title} has no MCP file in a project, so it gets no servers.")
        elif reason := agent.cannot_express(server):
            report.warn(f"{agent.title} does not get the server '{server.name}': {reason}")
        else:
            able.append(agent.name)
    fields = {key: value for key, value in server._asdict().items() if key != "not_secret"}
    return {**fields, "agents": able}


def _is_for(agents: set[str], path: str) -> bool:
    owners = owners_of(path)
    return not owners or bool(owners & agents) or any(is_read_by(name, path) for name in agents)


def _answers(
    config: Config, resolved: ResolvedRecipe, servers: Iterable[Server], report: Report
) -> dict[str, Any]:
    recipe, facts = resolved.recipe, dict(resolved.facts)
    name = recipe.name if recipe else DEFAULT_RECIPE
    index_entry = {
        "version": recipe.version if recipe else 1,
        "gitignore": recipe.gitignore if recipe else [],
        "block": layers.block_path(recipe),
        # baker copies the skills itself, from the merged result.
        "skills": [],
        "copies": [],
        "facts": facts,
        "servers": [],
    }
    return {
        **{key: value for key, value in facts.items() if key.isidentifier() and key[0] != "_"},
        **resolved.answers,
        "name": config.name,
        "recipe": name,
        "agents": config.agents,
        "hooks": config.hooks,
        "graph": config.graph.for_template(),
        "oven": config.has_oven,
        "recipe_index": {name: index_entry},
        "skill_copies": [],
        "facts": facts,
        "servers": [server_for_template(server, config.agents, report) for server in servers],
    }


def _cache_key(answers: Mapping[str, Any], resolved: ResolvedRecipe) -> Iterator[bytes]:
    yield json.dumps([answers, resolved.settings.data], default=str).encode()
    files, recipe = dict(resolved.files), resolved.recipe
    if recipe and recipe.template_root and recipe.revision:
        yield recipe.revision.commit.encode()
    elif recipe and recipe.template_root:
        files |= read_tree(recipe.template_root, recipe.label, Report())
    for path, file in files.items():
        yield from (os.fsencode(path), file.content, bytes([file.executable]))
    data = data_folder()
    yield (data / COPIER_FILE).read_bytes()
    for path in files_below(data / "template"):
        with open(f"{data}/template/{path}", "rb", buffering=0) as template:
            yield from (path.encode(), template.readall())


def _run_copier(answers: dict[str, Any], resolved: ResolvedRecipe, *, may_merge: bool) -> Any:
    from baker.copier_runner.merge import waiting_merger
    from baker.copier_runner.sandbox import Job, scratch_folder

    recipe, settings, label = resolved.recipe, resolved.settings, resolved.label
    has_template = bool(recipe and recipe.template_root)
    with scratch_folder() as scratch, ExitStack() as resources:
        child = Job("copy_job", scratch, BAKER_RENDER="1")
        resources.callback(child.stop)
        if may_merge:
            waiting_merger()
        origins = layers.lay_out_recipe(
            scratch / "recipe", resolved.files, settings, label, whole=not has_template
        )
        jobs = [
            _layer("core", data_folder(), answers, f"/{INSTRUCTIONS}", _ANSWERS_FILE),
            _layer("recipe", scratch / "recipe", answers),
        ]
        if recipe and has_template:
            origins |= layers.lay_out_own_core(scratch / "own", recipe, resolved.files, settings)
            offered = {"agents": settings.offered_agents(answers["agents"])}
            jobs.append(_layer("own", scratch / "own", answers | offered, _ANSWERS_FILE))
        try:
            child.run({"layers": jobs})
        except BakerError as error:
            error.line = error.line if error.path in origins else None
            error.path = origins.get(error.path or "", label)
            raise
        return [_collect(scratch / "out" / name, label) for name in ("core", "recipe", "own")]


def _layer(name: str, template: Path, answers: Mapping[str, Any], *exclude: str) -> dict[str, Any]:
    return {
        "source": str(template),
        "output": f"out/{name}",
        "answers": answers,
        "exclude": exclude,
    }


def _collect(folder: Path, label: str) -> dict[str, tuple[str, bool]]:
    """Each file's bytes as text that JSON can hold, and whether it is executable."""
    files = {}
    size = 0
    for path in files_below(folder, may_enter=lambda path: False):
        with in_file(f"{label}: the rendered {path}"):
            content = read_bytes(folder / path) or b""
        files[path] = (content.decode("latin-1"), bool(os.stat(folder / path).st_mode & 0o100))
        size += len(content)
        refuse_if_large(size, len(files), label, "render")
    return files
