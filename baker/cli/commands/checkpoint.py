"""Save the branch, the uncommitted changes and the agent's last messages in .baker/checkpoints."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.agents import agent_named
from baker.cli.output import say, warning
from baker.continuity.checkpoints import save_checkpoint, session_of
from baker.continuity.instructions import carry_instructions
from baker.continuity.pipes import read_payload
from baker.continuity.repository import RepositoryState
from baker.continuity.search import TRANSCRIPT, Search
from baker.json_fields import parse
from baker.project.root import require_root
from baker.transcripts import read_event


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="NAME", help="the agent, where no hook payload shows it")
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="for hooks: print nothing and always exit 0"
    )


def run(arguments: Namespace) -> int:
    agent = agent_named(arguments.agent).name if arguments.agent else None
    root = str(require_root(Path.cwd()))
    payload = parse(read_payload())
    repository, event = RepositoryState(root), read_event(payload, agent or "")
    if payload:
        failures: list[str] = []
        session = session_of(root, event, failures)
    else:
        search = Search(root, agent)
        found, failures = search.latest(), search.skipped
        session = found.session if found else None
        if session and found and found.source == TRANSCRIPT:
            carry_instructions(session, search.last_saved(session))
    for failure in failures:
        warning(failure)
    path = save_checkpoint(root, event, session, repository)
    say(f"Saved {path}" if path else "Nothing has changed since the last checkpoint.")
    return 0
