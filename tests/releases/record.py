"""Have a released baker fill a scratch home, and store it for the tests.

    PYTHONPATH=tests:tests/transcripts python tests/releases/record.py PATH_TO_BAKER RELEASE

That baker needs its `oven` extra. Never record an earlier release again.
"""

import json
import os
import sqlite3
import sys
import time
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

import claude_writer as records
from helpers import BAKER, Folder, Project
from stored_home import DATABASE, EDITS, NEUTRAL_HOME, OWN_FILES, OWN_GLOBAL_FILES, relocate

MACHINE = """\
format = 1
name = "laptop"
default_agent = "script"

[agents.script]
harness = "command"
command = ["sh", "-c", '''
baker ticket comment $BAKER_TICKET "Which currency?" && baker ticket freeze $BAKER_TICKET Asked''']
"""
LEFT_OUT = (
    ".baker/connections.toml",  # It holds a token.
    ".baker/state/cache/*",
    ".baker/state/oven/*",
    ".baker/state/*.lock",
    ".baker/state/*/lock",
    ".claude/projects/*",  # So that a brief can only come from what baker stored.
)
WITHOUT_SECRETS = """
DELETE FROM oven_setting WHERE name = 'secret_key';
DELETE FROM oven_localkey;
UPDATE oven_run SET token_digest = 'removed-' || id;
UPDATE auth_user SET password = '!';
UPDATE oauth2_provider_application SET client_secret = '';
"""
# A dump cannot hold it, and the server builds it again.
WITHOUT_SEARCH_INDEX = """
DROP TRIGGER IF EXISTS oven_search;
DROP TRIGGER IF EXISTS oven_search_delete;
DROP TRIGGER IF EXISTS oven_search_update;
DROP TABLE IF EXISTS oven_search;
DROP TABLE IF EXISTS oven_search_key;
"""


def set_up_shop(shop):
    shop.write(OWN_FILES)
    shop.git("init", "--quiet", "--initial-branch=main")
    shop.baker("init", "-y", "--agents", "claude,codex,cursor")
    shop.baker("sync", "-y", "-r", "team", "--trust")
    shop.baker("memory", "add", "Refunds take three days", "The bank batches them.")
    for edit in EDITS:
        shop.edit(*edit)
    shop.baker("sync", "-y")
    shop.commit()


def hand_over(shop, home):
    records.Account(home / ".claude", shop.root).write(
        records.user("Make the invoice job skip free tenants."),
        *records.edit(f"{shop.root}/invoice.py"),
        *records.shell("python -m unittest", 1, "KeyError: 'plan'"),
        records.error("You've hit your limit", error="rate_limit"),
        time=time.time() - 60,
    )
    shop.baker("checkpoint", "--agent", "claude")
    shop.baker("handoff")


def set_up_global_layer(user):
    user.write(OWN_GLOBAL_FILES)
    user.baker("global", "init", "-y")
    user.append(".baker/AGENTS.md", "- I use Pest.\n")
    user.write({".baker/skills/mine/SKILL.md": "---\nname: mine\ndescription: Use it.\n---\nGo.\n"})
    user.baker("memory", "add", "Pin every version", "Builds drift.", "--global")
    user.baker("global", "sync", "-y", "--hooks")


def work_a_ticket(depot, user):
    user.write({".baker/machine.toml": MACHINE})
    depot.write({"package.json": {"name": "depot", "scripts": {"test": "node --test"}}})
    depot.git("init", "--quiet", "--initial-branch=main")
    depot.baker("init", "-y", "--agents", "codex")
    depot.baker("oven", "init", "-y", "--trust")
    depot.edit("baker.toml", "[oven]\n", '[oven]\nexecutor = "process"\n')
    depot.commit()
    depot.baker("ticket", "new", "Add a cart", "--body", "Totals in €.", "--label", "web")
    depot.baker("ticket", "new", "Add a checkout", "--blocked-by", "DEPOT-1", "-p", "1")
    depot.baker("ticket", "new", "Drop the fax number")
    depot.baker("ticket", "move", "DEPOT-3", "cancelled")
    depot.baker("ticket", "comment", "DEPOT-1", "Keep it in the session.")
    for _ in range(60):
        depot.baker("oven", "once")
        runs = depot.baker_json("ticket", "show", "DEPOT-1")["runs"]
        if runs and runs[0]["finalised"]:
            return
        time.sleep(1)
    sys.exit("The run never ended.")


def read_home(home):
    files, modes = {}, {}
    for path, (content, mode) in sorted(Folder(home).snapshot().items()):
        if content is not None and not any(fnmatch(path, pattern) for pattern in LEFT_OUT):
            files[path] = content.decode()
            modes[path] = f"{mode:o}"
    with closing(sqlite3.connect(home / DATABASE)) as database:
        database.executescript(WITHOUT_SECRETS + WITHOUT_SEARCH_INDEX)
        return {"files": files, "modes": modes, "database": list(database.iterdump())}


def record(baker, home):
    BAKER[:] = [baker]
    # The oven's hooks call npm.
    Folder(home.parent / "bin").write({"npm": "#!/bin/sh\n"})
    (home.parent / "bin/npm").chmod(0o755)
    os.environ.clear()
    os.environ.update(
        HOME=str(home),
        USER="dev",
        LANG="C.UTF-8",
        PATH=f"{home.parent / 'bin'}:{baker.parent}:{os.defpath}",
        GIT_CONFIG_NOSYSTEM="1",
        GIT_AUTHOR_NAME="Test",
        GIT_COMMITTER_NAME="Test",
        EMAIL="test@example.com",
    )
    user, shop = Project(home), Project(home / "shop")
    set_up_shop(shop)
    hand_over(shop, home)
    set_up_global_layer(user)
    try:
        work_a_ticket(Project(home / "depot"), user)
    finally:
        user.baker("serve", "--stop")
    return relocate(json.dumps(read_home(home), indent=1), home, NEUTRAL_HOME) + "\n"


if __name__ == "__main__":
    baker, release = sys.argv[1:]
    with TemporaryDirectory() as scratch:
        stored = record(Path(baker).absolute(), Path(scratch).resolve() / "home")
    Path(__file__).with_name(f"{release}.json").write_text(stored)
