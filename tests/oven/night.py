"""A bakery whose agent is a shell script, with other lines for each ticket, state and attempt."""

import shlex

from bakery import eventually
from helpers import BAKER

AGENT = f"""\
baker() {{ {shlex.join(map(str, BAKER))} "$@"; }}
move() {{ baker ticket move "$BAKER_TICKET" "$1"; }}
summary() {{ baker ticket comment "$BAKER_TICKET" --kind summary "$1"; }}
commit() {{ git add --all && git commit --quiet --no-verify -m "Work on $BAKER_TICKET"; }}
stem=~/acts/$BAKER_TICKET.$BAKER_STATE
echo >> "$stem.runs"
attempt=$(($(wc -l < "$stem.runs")))
cat > "$stem.$attempt.prompt"
set -e
if [ -e "$stem.$attempt.sh" ]; then . "$stem.$attempt.sh"
elif [ "$BAKER_STATE" = qualification ]; then move working
elif [ "$BAKER_STATE" = review ]; then move done
else baker ticket freeze "$BAKER_TICKET" "No act is left."
fi
"""
WAIT = "touch ~/busy; until test -e ~/go; do sleep .1; done"
MACHINE = """\
max_parallel = 3
fallback = ["second"]
notify = "cat >> ~/events"
agents.first = { harness = "command", command = ["sh", "-c", ". ~/agent.sh"] }
agents.second = { harness = "command", command = ["sh", "-c", ". ~/agent.sh"] }
"""


class Night:
    def __init__(self, bakery):
        self.bakery, self.project, self.home = bakery, bakery.project, bakery.home
        self.api, self.oven, self.ticket = bakery.api, bakery.oven, bakery.ticket
        self.home.write({"agent.sh": AGENT, ".baker/machine.toml": MACHINE, "acts/.keep": ""})

    def set(self, *lines):
        for line in lines:
            self.bakery.set(line)
        self.project.commit()

    def file(self, *attempts, title="Work", method="quick", **fields):
        """Each attempt is what one `working` run does."""
        key = f"APP-{len(list(self.api.find('tickets'))) + 1}"
        self.act(key, "working", *attempts)
        assert self.bakery.file(title=title, method=method, **fields) == key
        return key

    def act(self, key, state, *attempts):
        for number, lines in enumerate(attempts, 1):
            self.home.write({f"acts/{key}.{state}.{number}.sh": lines})

    def prompt(self, key, attempt=1, state="working"):
        return self.home.read(f"acts/{key}.{state}.{attempt}.prompt")

    def start(self, *flags):
        return self.oven("start", "--trust", *flags)

    def work(self, *keys):
        """Start the conductor, wait until these are done, and stop it."""
        self.start()
        self.bakery.finish(*keys)
        self.oven("stop")

    def frozen(self, key):
        reason = self.bakery.wait_for_freeze(key)
        eventually(lambda: all(run["finalised"] for run in self.bakery.runs(key)))
        return reason

    def merge(self, *arguments, status=0):
        return self.oven("merge", "-y", "--trust", *arguments, status=status)

    def commit_on_base(self, files):
        self.project.write(files)
        self.project.commit()

    def verifications(self, key):
        return [each["body"] for each in self.api.find("comments", ticket=key, kind="verification")]

    def report(self):
        return self.project.baker_json("oven", "report")

    def branches(self):
        return self.project.git("branch", "--list", "--format=%(refname:short)", "oven/*").split()


def adds(name, text="new", then="done"):
    return f"echo '{text}' > {name}; commit; move {then}"
