"""How often `baker memory recall` has the right note in its top three, beside grep.

The notes and questions are in recall_set/. Everything happens in a temporary folder.
"""

import json
import subprocess
import tempfile
from pathlib import Path

from benchmarks.bench import BAKER, Bench
from benchmarks.memory import rows_of, write_notes

TOP = 3


def grep(root: Path, *arguments: str) -> list[tuple[str, int]]:
    """Each matching note's slug and its number of matches, in the order of the file names."""
    files = sorted(root.glob("memory/*/*.md"))
    result = subprocess.run(["grep", "-HioF", *arguments, *files], capture_output=True, text=True)
    slugs = [Path(line.partition(".md:")[0]).name for line in result.stdout.splitlines()]
    return [(slug, slugs.count(slug)) for slug in dict.fromkeys(slugs)]


def rankings(bench: Bench, root: Path, question: str, word: str) -> dict[str, list[str]]:
    bench.run([BAKER, "memory", "recall", "--json", question], root)
    every_word = [part for each in question.split() if len(each) > 3 for part in ("-e", each)]
    by_count = sorted(grep(root, *every_word), key=lambda pair: -pair[1])
    return {
        "baker memory recall QUESTION": [
            note["slug"] for note in json.loads(bench.output.read_text())["notes"]
        ],
        "grep -il KEYWORD": [slug for slug, _ in grep(root, "-e", word)],
        "grep for every word over three letters, most matches first": [s for s, _ in by_count],
    }


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="baker-recall-") as folder:
        bench = Bench(Path(folder).resolve(), with_rivals=False)
        root = bench.baker_project("shop", 1, 0)
        slugs = write_notes(root, rows_of("notes.txt"))
        questions = rows_of("questions.txt")
        places: dict[str, list[int]] = {}
        for question, word, title in questions:
            for method, ranking in rankings(bench, root, question, word).items():
                place = [*ranking[:TOP], slugs[title]].index(slugs[title])
                places.setdefault(method, []).append(place if slugs[title] in ranking else TOP)
    print(f"{len(questions)} questions, {len(slugs)} notes\n")
    print("| Method | First | In the top three |\n|---|---|---|")
    for method, found in places.items():
        print(f"| {method} | {found.count(0)} | {sum(place < TOP for place in found)} |")


if __name__ == "__main__":
    main()
