"""`doctor` and `memory recall`, on notes made from the recall set."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from baker.memory.names import slug_of
from baker.memory.vault import FOLDERS
from benchmarks.bench import BAKER, Bench, Case

QUESTION = "why are background jobs still running the old code after a release"
NOTE = """\
---
type: {kind}
scope: project
tags: [{tags}]
as_of: {today}
last_verified: {today}
source: session {today}
confidence: high
---
# {title}

{body}
"""


def cases(bench: Bench) -> Iterator[Case]:
    doctor, recall = [BAKER, "doctor"], [BAKER, "memory", "recall", QUESTION]
    yield Case("doctor, fresh project", doctor, bench.baker_project("fresh", 50, 20_000), 10)
    for count, doctor_target, recall_target in ((1000, 25, 12), (10_000, 250, 35)):
        root = bench.baker_project(f"notes-{count}", 50, 20_000)
        write_notes(root, _many_rows(count))
        bench.commit(root)
        yield Case(f"doctor, {count:,} notes", doctor, root, doctor_target, expect="3 warnings")
        yield Case(
            f"memory recall, {count:,} notes", recall, root, recall_target, expect="verified"
        )


def rows_of(name: str) -> list[list[str]]:
    lines = (Path(__file__).parents[1] / "recall_set" / name).read_text("utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def write_notes(root: Path, rows: list[list[str]]) -> dict[str, str]:
    """Returns each title's slug."""
    sections = defaultdict(list)
    for kind, tags, title, body in rows:
        path = f"{FOLDERS[kind]}/{slug_of(title)}.md"
        fields = {"kind": kind, "tags": ", ".join(tags.split()), "title": title, "body": body}
        (root / "memory" / path).write_text(NOTE.format(**fields, today=date.today()), "utf-8")
        sections[FOLDERS[kind].capitalize()].append(f"- [{title}]({path}) — {tags}\n")
    index = "".join(f"\n## {name}\n{''.join(lines)}" for name, lines in sections.items())
    (root / "memory/MEMORY.md").write_text(f"# Memory index\n{index}", "utf-8")
    return {title: slug_of(title) for _, _, title, _ in rows}


def _many_rows(count: int) -> list[list[str]]:
    """About 100 words each, with a link to another note and the path of a file."""
    rows, many = rows_of("notes.txt"), []
    for number in range(count):
        kind, tags, title, _ = rows[number % len(rows)]
        body = "\n\n".join(rows[(number + step * 37) % len(rows)][3] for step in range(5))
        body += f"\n\nSee `src/package_0/part_0/module_{number % 50}.py`"
        body += f" and [[{slug_of(many[-1][2])}]]." if many else "."
        many.append([kind, tags, f"In shop {number} {title[0].lower()}{title[1:]}", body])
    return many
