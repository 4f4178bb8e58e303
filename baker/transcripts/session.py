"""What every reader returns. Its text is raw: whoever stores or prints it redacts it first."""

import os

USER, AGENT = "user", "agent"
# How a session ended. INTERRUPTED is any stop in mid-turn: Esc, an error, a kill, or still running.
FINISHED, INTERRUPTED, LIMIT = "finished", "interrupted", "limit"
PENDING, IN_PROGRESS, COMPLETED = "pending", "in_progress", "completed"


class Session:
    def __init__(self, agent: str, account: str, session_id: str, folder: str, path: str) -> None:
        self.agent = agent
        self.account = account
        self.id = session_id
        # Where the agent was started, and the transcript that was read.
        self.folder = folder
        self.path = path
        # Seconds since the epoch. `updated` is the time of the last conversation record.
        self.started = 0.0
        self.updated = 0.0
        self.model = ""
        self.first_request = ""
        # (USER or AGENT, text), oldest first. Only what the person typed and the agent said.
        self.messages: list[tuple[str, str]] = []
        # The latest compaction summary.
        self.summary = ""
        # (PENDING, IN_PROGRESS or COMPLETED, text).
        self.todos: list[tuple[str, str]] = []
        # Edited files, each once, oldest first; absolute, or relative to `folder`.
        self.files: list[str] = []
        # (command line, exit code or None when unknown, output), oldest first.
        self.commands: list[tuple[str, int | None, str]] = []
        # "input", "output" and "cached", over the records that were read.
        self.tokens: dict[str, int] = {}
        self.ending = FINISHED
        # The client's own words about a limit or an error.
        self.ending_detail = ""
        self.resets_at: float | None = None
        # The id of the brief that this session was started with. Readers leave it empty.
        self.continues = ""


def belongs_to(folder: object, root: str) -> bool:
    """Whether a session started in `folder` is the project's. `root` holds no links."""
    if not isinstance(folder, str) or not os.path.isabs(folder) or "\0" in folder:
        return False
    folder = os.path.realpath(folder)
    if not is_inside(folder, root):
        return False
    while folder != root:
        # A worktree or another project may sit inside this one; each has its own sessions.
        if any(os.path.lexists(os.path.join(folder, name)) for name in (".git", "baker.toml")):
            return False
        folder = os.path.dirname(folder)
    return True


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
