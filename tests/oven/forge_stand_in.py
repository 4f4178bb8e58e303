"""Stands in for `gh` and `glab`: `forge_stand_in.py PROGRAM FILE ARGUMENTS…`.

It takes only flags that gh 2.102 and glab 1.91 have, and keeps its requests in FILE.
"""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path

program, file, *arguments = sys.argv[1:]
state = json.loads(Path(file).read_text())
verb = " ".join(arguments[:2])
with_value, switches = {
    ("gh", "auth status"): ("hostname", ""),
    ("gh", "pr list"): ("repo head state json", ""),
    ("gh", "pr create"): ("repo head base title body-file", "draft"),
    ("glab", "auth status"): ("hostname", ""),
    ("glab", "mr list"): ("repo source-branch output", "all"),
    ("glab", "mr create"): ("repo head source-branch target-branch title description", "draft yes"),
}[program, verb]
parser = ArgumentParser(allow_abbrev=False)
for name in with_value.split():
    parser.add_argument(f"--{name}")
for name in switches.split():
    parser.add_argument(f"--{name}", action="store_true")
given = parser.parse_args(arguments[2:])

if verb == "auth status":
    sys.exit(state["signed_in"].get(given.hostname) != program)
if verb in state["refusals"]:
    sys.exit(state["refusals"][verb])
branch = given.head if program == "gh" else given.source_branch
if verb.endswith("list"):
    own = [request for request in state["requests"] if request["branch"] == branch]
    if program == "gh":
        found = [
            {"url": r["url"], "state": r["state"].upper(), "headRefOid": r["tip"]} for r in own
        ]
    else:
        states = {"open": "opened"}
        found = [
            {"web_url": r["url"], "state": states.get(r["state"], r["state"]), "sha": r["tip"]}
            for r in own
        ]
    print(json.dumps(found))
    sys.exit()
url = (
    f"{given.repo}/{'pull' if program == 'gh' else '-/merge_requests'}/{len(state['requests']) + 1}"
)
state["requests"].append(
    {
        "program": program,
        "url": url,
        "state": "open",
        "tip": "",
        "branch": branch,
        "base": given.base if program == "gh" else given.target_branch,
        "title": given.title,
        "body": sys.stdin.read() if program == "gh" else given.description,
        "draft": given.draft,
    }
)
Path(file).write_text(json.dumps(state))
print(url)
