"""In the sandbox: three-way merge texts with `copier.run_update` on throwaway repositories.

On the real project, `copier update` would need a clean tree and the template's history, and
would rewrite the user's text outside the markers.
"""

from pathlib import Path
from typing import Any

import copier
from plumbum import local


def run(job: dict[str, Any]) -> None:
    template, project = Path("template").absolute(), Path("project")
    base, mine, new = (
        {f"{n}.txt": text for n, text in enumerate(side)}
        for side in zip(*job["files"], strict=True)
    )
    commit_files(template, {**base, "copier.yml": "{}\n"})
    git(template, "tag", "v1")
    commit_files(template, new)
    git(template, "tag", "v2")
    answers = f"_commit: v1\n_src_path: {template.as_posix()!r}\n"
    commit_files(project, {**mine, ".copier-answers.yml": answers})
    copier.run_update(
        project,
        vcs_ref="v2",
        settings=copier.Settings(),
        defaults=True,
        overwrite=True,
        quiet=True,
        conflict="inline",
        # Copier first replays the user's diff. With little context it can land in a look-alike
        # passage and hide a conflict.
        context_lines=10**6,
    )


def commit_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_bytes(text.encode())
    if not (folder / ".git").exists():
        git(folder, "init", "--template=")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--allow-empty", "--message=work")


def git(folder: Path, *arguments: str) -> None:
    local["git"]("-C", str(folder), *arguments)
