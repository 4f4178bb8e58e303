"""Show what one agent loads when it starts in the current folder."""

import math
from os.path import expanduser
from pathlib import Path
from typing import Any

from baker.agents.agent import Agent
from baker.cli.output import print_json, say, table, warning
from baker.doctor import equipment
from baker.doctor.loading import Loaded, State, load_instructions
from baker.doctor.subject import Subject
from baker.project.root import candidate_roots, find_root
from baker.project.worktree import Worktree

_BYTES_PER_TOKEN = 4
_TITLES = {"skills": "skills", "servers": "MCP servers", "hooks": "hooks"}


def show_agent(agent: Agent, *, as_json: bool) -> None:
    here = Path.cwd().resolve()
    top = candidate_roots(here)[-1]
    subject = Subject(Worktree(find_root(here) or (top if (top / ".git").exists() else here)))
    start = "".join(f"{part}/" for part in here.relative_to(subject.root).parts)
    files = equipment.user_rules(agent) + load_instructions(subject, agent, start)
    rows = list(map(_row, files))
    items = {
        "skills": list(equipment.skills_of(subject, agent)),
        "servers": list(equipment.servers_of(subject, agent)),
        "hooks": list(equipment.hooks_of(subject, agent)),
    }
    notes = [str(problem) for problem in subject.problems]
    paths = {row["path"] for row in rows} | {item.path for each in items.values() for item in each}
    if absent := sorted(path for path in paths if not (subject.root / expanduser(path)).exists()):
        rows = [row for row in rows if row["path"] not in absent]
        items = {key: [i for i in found if i.path not in absent] for key, found in items.items()}
        notes.append(f"Not loaded, because not checked out here: {', '.join(absent)}.")
    if agent not in subject.agents:
        notes.append(f"{agent.name} is not among the agents in baker.toml.")
    if start and agent.misses_in_subfolder:
        notes.append(f"{agent.title} misses the project's hooks from here: {agent.start_advice}.")
    tokens = sum(row["tokens"] for row in rows)
    if as_json:
        lists = {key: [item._asdict() for item in found] for key, found in items.items()}
        about = {"agent": agent.name, "folder": start or "./", "files": rows, "tokens": tokens}
        print_json(about | lists | {"notes": notes})
        return
    say((agent.title, "bold"), f", started in {start or 'the top folder'}, loads:\n")
    cells = [(r["path"], f"{r['bytes']:,}", f"~{r['tokens']:,}", _state(r)) for r in rows]
    table(("instructions", "bytes", "tokens", ""), [*cells, ("in all", "", f"~{tokens:,}", "")])
    for key, found in items.items():
        say()
        if found:
            table((_TITLES[key], "from", ""), found)
        else:
            say(f"No {_TITLES[key]}.")
    for note in notes:
        warning(note)


def _row(file: Loaded) -> dict[str, Any]:
    received = {State.HIDDEN: 0, State.CUT: file.kept}.get(file.state, file.size)
    return {
        "path": file.path,
        "bytes": file.size,
        "tokens": math.ceil(received / _BYTES_PER_TOKEN),
        "state": file.state,
        "remark": file.remark,
    }


def _state(row: dict[str, Any]) -> str:
    label = {State.LOADED: "", State.TWICE: "LOADED TWICE"}.get(row["state"], row["state"].upper())
    return ": ".join(filter(None, [label, row["remark"]]))
