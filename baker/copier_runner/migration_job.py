"""In the sandbox: have `copier.run_update` run a recipe's migrations, and nothing else."""

import json
import os
from pathlib import Path
from typing import Any

import copier
from copier.errors import TaskError

from baker.copier_runner.update_job import commit_files, git
from baker.errors import BakerError

_ANSWERS = ".baker/migration-answers.yml"
_EMPTY_TEMPLATE = ".baker-nothing"


def run(job: dict[str, Any]) -> None:
    template, project = Path("template").absolute(), Path("project")
    old_tag, new_tag = job["tags"]
    # The recipe's files are there for its scripts. Copier renders an empty folder.
    settings = job["settings"] | {"_subdirectory": _EMPTY_TEMPLATE}
    for tag in (old_tag, new_tag):
        commit_files(
            template, {"copier.yml": json.dumps(settings), f"{_EMPTY_TEMPLATE}/.keep": tag}
        )
        git(template, "tag", tag)
    answers = job["answers"] | {"_commit": old_tag, "_src_path": template.as_posix()}
    commit_files(project, {_ANSWERS: json.dumps(answers)})
    with open("output", "w+", errors="replace") as output:
        for descriptor in (1, 2):
            os.dup2(output.fileno(), descriptor)
        try:
            copier.run_update(
                project,
                data=job["answers"],
                answers_file=_ANSWERS,
                vcs_ref=new_tag,
                exclude=["*"],
                settings=copier.Settings(),
                defaults=True,
                overwrite=True,
                quiet=True,
                unsafe=True,
            )
        except TaskError as error:
            output.seek(0)
            words = output.read()[-400:].strip()
            failure = f"a migration failed with exit code {error.returncode}"
            cause = f"{failure}: {words}" if words else failure
            raise BakerError(cause, "Nothing was changed. Tell the recipe's author.") from None
        except Exception as error:
            raise BakerError(f"cannot run the migrations: {error}", "Fix the recipe.") from None
