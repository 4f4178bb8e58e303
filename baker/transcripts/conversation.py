"""Write down a conversation as a reader replays it: what was said, decided and done."""

from __future__ import annotations

import os

from baker.json_fields import items, mapping, string
from baker.spellings import is_inside
from baker.transcripts import decisions
from baker.transcripts.files import first_bytes
from baker.transcripts.session import (
    AGENT,
    EARLIER,
    PLAN,
    PROPOSAL,
    QUESTION,
    REFUSAL,
    REFUSED,
    TOOL,
    USER,
    Entry,
    Session,
)

# The arguments that best say what a call is about, in that order.
_SUBJECTS = (
    *("command", "cmd", "file_path", "filePath", "notebook_path", "pattern", "path", "url"),
    *("query", "skill", "description", "subject"),
)
# Far more than is shown, so that a secret is still whole when it is redacted.
_SUBJECT_LENGTH = 1200
_PLAN_BYTES = 256 * 1024


class Conversation:
    def __init__(self, session: Session) -> None:
        self.entries: list[Entry] = []
        # The calls that put something to the user and have no result yet, with their arguments.
        self.awaiting_user: dict[str, tuple[str, object]] = {}
        self._session = session
        self._calls: dict[str, int] = {}
        self._proposal = ""

    def add(self, kind: str, text: str, about: str = "") -> None:
        if text := text.strip():
            self.entries.append((kind, text, about))

    def user(self, text: str) -> None:
        proposal, self._proposal = self._proposal, ""
        if carried := decisions.plan_in_prompt(text):
            lead_in, plan, remark = carried
            self.add(EARLIER, decisions.earlier_transcript(text))
            self.add(PLAN, plan, lead_in)
            self.add(USER, remark)
            return
        self.add(USER, text)
        if proposal and decisions.is_go_ahead(text):
            self.add(PLAN, proposal)

    def agent(self, text: str) -> None:
        before, _, rest = text.partition("<proposed_plan>")
        plan, closing, after = rest.partition("</proposed_plan>")
        if closing:
            self.add(AGENT, before + after)
            self.propose(plan)
        else:
            self.add(AGENT, text)

    def propose(self, plan: str) -> None:
        if (plan := plan.strip()) and plan != self._proposal:
            self.add(PROPOSAL, plan)
            self._proposal = plan

    def call(self, call: str, tool: str, arguments: object) -> None:
        self._calls[call] = len(self.entries)
        role = decisions.role_of(tool)
        self.add(TOOL, tool if role else f"{tool} {_opening(subject_of(arguments))}")
        if role == decisions.ASKS:
            self.add(QUESTION, decisions.questions_asked(arguments))
        elif role:
            self.propose(string(arguments, "plan") or string(arguments, "summary"))
        if role in (decisions.ASKS, decisions.SEEKS_APPROVAL):
            self.awaiting_user[call] = (role, arguments)

    def result(self, call: str, output: str, details: object = None, failed: bool = False) -> None:
        """`details` is the client's structured copy of the result, if it keeps one."""
        role, arguments = self.awaiting_user.pop(call, ("", None))
        place = self._calls.pop(call, len(self.entries))
        line = self.entries[place][1] if place < len(self.entries) else ""
        is_refused = (failed or bool(role)) and decisions.is_refusal(output, role)
        if line and (failed or is_refused):
            self.entries[place] = (TOOL, line, REFUSED if is_refused else "failed")
        if role == decisions.ASKS:
            self.entries += decisions.answers_given(arguments, output, details)
        if is_refused:
            self._refused(role, line, decisions.feedback_in(output))
        elif role == decisions.SEEKS_APPROVAL and not failed:
            self._approved(output, details)

    def approve_file(self, file: str) -> None:
        self.add(PLAN, self._read_plan(file) or f"The plan is in {file}")

    def take_back(self, place: int) -> None:
        """Forget the entries from this one on, as after a rewind."""
        del self.entries[place:]
        self._calls, self.awaiting_user, self._proposal = {}, {}, ""

    def _refused(self, role: str, call: str, feedback: str) -> None:
        if role:
            self._proposal = ""
        if role and feedback:
            subject = "its question" if role == decisions.ASKS else "a plan"
            self.entries.append((REFUSAL, feedback, subject))
        elif not role and (call or feedback):
            self.entries.append((REFUSAL, feedback, call))

    def _approved(self, output: str, details: object) -> None:
        proposal, self._proposal = self._proposal, ""
        if plan := string(details, "plan"):
            self.add(PLAN, plan)
        elif decisions.is_approval(output):
            plan, file = decisions.plan_in_result(output)
            if file and not plan:
                self.approve_file(file)
            else:
                self.add(PLAN, plan or proposal)

    def _read_plan(self, file: str) -> str:
        """Only a Markdown file in the account or the project, whatever the transcript names."""
        session = self._session
        if not file.endswith(".md") or not file.isprintable() or not session.folder:
            return ""
        path = os.path.realpath(os.path.join(session.folder, file))
        folders = map(os.path.realpath, (session.account, session.folder))
        if path.endswith(".md") and any(is_inside(path, folder) for folder in folders):
            return first_bytes(path, _PLAN_BYTES).decode("utf-8-sig", errors="replace")
        return ""


def subject_of(arguments: object) -> str:
    if not isinstance(arguments, dict):
        return string(arguments)
    for key in _SUBJECTS:
        if key in arguments:
            return string(arguments, key) or " ".join(map(string, items(arguments, key)))
    short = {key: value for key, value in mapping(arguments).items() if isinstance(value, str)}
    return " ".join(f"{key}={_opening(value)}" for key, value in short.items())


def _opening(text: str) -> str:
    """It ends between words, since half a secret would not be recognised."""
    if len(text) <= _SUBJECT_LENGTH:
        return text
    return "".join(text[:_SUBJECT_LENGTH].rsplit(maxsplit=1)[:-1]) + " […]"
