"""What Gemini's messages say, apart from the client's own additions."""

from __future__ import annotations

from baker.json_fields import Record, field, integer, items, string
from baker.transcripts.digest import (
    Digest,
    prose,
    without_blocks,
)
from baker.transcripts.gemini.changes import (
    ACKNOWLEDGEMENT,
    History,
    is_acknowledgement,
    kind_and_text,
)

_INJECTED = (
    "System: Please continue.",
    "System: Potential loop detected.",
    "I ran the following shell command:\n```",
    "This is the Gemini CLI. We are setting up the context",
)
# How the client wraps what the user typed in mid-turn.
_STEERING = ("User steering update:\n<user_input>", "User hints:\n<user_input>")
INLINED_FILES = "--- Content from referenced files ---"
_SHELL_FOOTER = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")


def replay(digest: Digest, records: list[Record]) -> None:
    history = History(whole=bool(records) and "sessionId" in records[0])
    for record in records:
        history.apply(record)
    messages = list(history.messages.values())
    for message, following in zip(messages, [*messages[1:], {}], strict=False):
        kind, text = kind_and_text(message)
        if kind == "user" and (
            is_acknowledgement(following) or text.startswith("<state_snapshot>")
        ):
            digest.summary(text.replace("<state_snapshot>", "").replace("</state_snapshot>", ""))
        elif kind == "user":
            digest.at(message.get("timestamp"))
            digest.user(typed_text(prose(message.get("displayContent")) or text))
        elif kind == "gemini" and "content" in message and text != ACKNOWLEDGEMENT:
            digest.at(message.get("timestamp"))
            _reply(digest, message, text)
        elif kind == "error" and text.startswith("[API Error: "):
            digest.at(message.get("timestamp"))
            # What follows the bracket is advice about Gemini's own commands.
            digest.failed(text.removeprefix("[API Error: ").partition("]\n")[0].removesuffix("]"))
        elif kind == "info" and text == "Request cancelled.":
            digest.cancelled()


def typed_text(text: str) -> str:
    text = without_blocks(text, "session_context", "hook_context").partition(INLINED_FILES)[0]
    if text.startswith(_STEERING):
        text = text.partition("<user_input>")[2].rpartition("</user_input>")[0]
    return "" if text.startswith(_INJECTED) or text == "Please continue." else text


def _reply(digest: Digest, message: Record, text: str) -> None:
    digest.agent(text)
    digest.model(string(message, "model"))
    digest.tokens(*(integer(message, "tokens", key) for key in ("input", "output", "cached")))
    calls = items(message, "toolCalls")
    for call in calls:
        name, succeeded = field(call, "name"), field(call, "status") == "success"
        digest.conversation.call("", string(name), field(call, "args"))
        if field(call, "status") in ("success", "error"):
            digest.conversation.result("", output_of(call), failed=not succeeded)
        if name == "run_shell_command":
            digest.command_call("", string(call, "args", "command"))
            digest.result("", *shell_outcome(call))
        elif succeeded and name in ("write_file", "replace"):
            path = string(call, "resultDisplay", "filePath") or string(call, "args", "file_path")
            digest.edited(path)
        elif succeeded and name == "write_todos":
            digest.todos(items(call, "args", "todos"), "description")
    if calls or not text or any(field(part, "functionCall") for part in items(message, "content")):
        digest.working()
    else:
        digest.finished()


def output_of(call: object) -> str:
    responses = [field(part, "functionResponse") for part in items(call, "result")]
    # After a patch, each call of a batch holds the results of all.
    own = [response for response in responses if field(response, "id") == field(call, "id")]
    response = field(next(iter(own or responses), None), "response")
    output = (string(response, "output") or string(response, "error")).strip()
    return output.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()


def shell_outcome(call: object) -> tuple[bool, int | None, str]:
    """Whether the call failed, its command's exit code, and what that printed."""
    output = output_of(call)
    footer: dict[str, str] = {}
    while True:
        rest, _, line = output.rpartition("\n")
        name, _, value = line.partition(": ")
        if name not in _SHELL_FOOTER or name in footer:
            break
        footer[name], output = value, rest
    if output.startswith("Command: "):
        # Old versions echo the command and its folder first.
        output = output.partition("\nOutput: ")[2] or output
    output = output.removeprefix("Output: ").removesuffix("\nError: (none)")
    failed = field(call, "status") == "error" or footer.get("Signal", "(none)") != "(none)"
    stated = footer.get("Exit Code", "")
    code = 0 if field(call, "status") == "success" and not failed else None
    if stated.removeprefix("-").isdecimal() and len(stated) < 12:
        code = int(stated)
    return failed, code, output
