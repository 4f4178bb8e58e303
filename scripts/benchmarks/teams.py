"""A remote recipe: a check with it cached, and three-way merges of its updates."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import BAKER, Bench, Case

SKILL = "---\ndescription: Use it.\n---\n- First {}.\n- Second.\n- Third.\n- Fourth.\n"


def cases(bench: Bench) -> Iterator[Case]:
    upstream = bench.scratch / "upstream"
    bench.run([BAKER, "recipe", "export", "python", str(upstream)], bench.scratch)
    bench.run(["git", "init", "--quiet"], upstream)
    _release(bench, upstream, "v0", 0)
    root = bench.repository("app", 50, 20_000)
    bench.run([BAKER, "init", "-y", "-r", upstream.as_uri()], root)
    bench.commit(root)
    yield Case("sync --check, remote recipe cached", [BAKER, "sync", "--check"], root, 8)
    _release(bench, upstream, "v1", 50)
    bench.run([BAKER, "sync", "-y"], root)
    bench.commit(root)
    _release(bench, upstream, "v2", 50)
    for count in (1, 50):

        def edit_and_forget(count: int = count) -> None:
            bench.run(["git", "reset", "--quiet", "--hard"], root)
            for number in range(count):
                path = root / f".agents/skills/skill-{number}/SKILL.md"
                path.write_text(path.read_text().replace("Fourth", "Mine"))
            shutil.rmtree(bench.scratch / "home/.baker/state/cache")

        title = f"sync to a new tag, merging {count} unit{'s' * (count > 1)}, cold cache"
        yield Case(title, [BAKER, "sync", "-y"], root, 175, None, edit_and_forget, expect="merge")


def _release(bench: Bench, upstream: Path, tag: str, skills: int) -> None:
    for number in range(skills):
        path = upstream / f"skills/skill-{number}/SKILL.md"
        path.parent.mkdir(exist_ok=True)
        path.write_text(SKILL.format(tag))
    bench.commit(upstream)
    bench.run(["git", "tag", tag], upstream)
