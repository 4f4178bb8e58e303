"""Which of the server's projects a command is about."""

import os
import re
from itertools import chain, count
from pathlib import Path

from baker.api import BakerError
from baker.api.settings import find_project, read_config
from baker_oven.client.api import Api
from baker_oven.client.connections import LOCAL


def project_key(api: Api, named: str | None, *, may_create: bool = False) -> str | None:
    """The one named; an agent's own; the one in baker.toml; the one of this folder's name."""
    if named:
        return named.upper()
    if ticket := os.environ.get("BAKER_TICKET"):
        return ticket.rpartition("-")[0].upper()
    root = find_project()
    if root and (key := read_config(root).table("oven").string("project", "")):
        return key.upper()
    projects = list(api.find("projects"))
    name = project_name(root) if root else None
    if same := [project["key"] for project in projects if project["name"] == name]:
        return str(same[0])
    if name and api.name == LOCAL:
        taken = [project["key"] for project in projects]
        return create_project(api, name, free_key(name, taken)) if may_create else None
    if len(projects) == 1:
        return str(projects[0]["key"])
    if may_create:
        keys = ", ".join(project["key"] for project in projects) or "none that you can see"
        raise BakerError(
            "which project is this for?", f"Run it in a baker project, or pass --project: {keys}"
        )
    return None


def project_name(root: Path) -> str:
    """Cut to the length that the server allows."""
    return read_config(root).string("name", root.name)[:100]


def is_project_key(text: str) -> bool:
    return re.fullmatch("[A-Z0-9]{2,10}", text) is not None


def free_key(name: str, taken: list[str]) -> str:
    stem = (re.sub("[^A-Z0-9]", "", name.upper())[:6] or "WORK").ljust(2, "X")
    candidates = chain([stem], (f"{stem}{number}" for number in count(2)))
    return next(key for key in candidates if key not in taken)


def create_project(api: Api, name: str, key: str) -> str:
    if not (workspace := next(api.find("workspaces"), None)):
        raise BakerError("you are in no workspace", "Ask the server's operator to add you.")
    api.create("projects", key=key, name=name, workspace=workspace["id"])
    return key
