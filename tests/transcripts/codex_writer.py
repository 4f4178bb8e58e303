"""Records as Codex writes them."""

import json

from written import NOON, WrittenAccount, dump


def record(kind, payload):
    return {"timestamp": NOON, "type": kind, "payload": payload}


def event(kind, **fields):
    return record("event_msg", {"type": kind, **fields})


def item(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def response(kind, **fields):
    return record("response_item", {"type": kind, **fields})


def user(text):
    return item("UserMessage", content=[{"type": "text", "text": text}])


def agent(text, phase="final_answer"):
    return item("AgentMessage", content=[{"type": "Text", "text": text}], phase=phase)


def shell(command, code, output):
    argv = ["bash", "-lc", command]
    return [item("CommandExecution", command=argv, exit_code=code, aggregated_output=output)]


def edit(path, status="completed", **change):
    return item("FileChange", changes={path: change}, status=status)


def call(name, arguments, output):
    call_id = str(hash(str(arguments)))
    return [
        response("function_call", name=name, arguments=json.dumps(arguments), call_id=call_id),
        response("function_call_output", call_id=call_id, output=output),
    ]


def usage(percent, **reset):
    return event("token_count", rate_limits={"primary": {"used_percent": percent, **reset}})


def failure(info):
    return event("task_complete", error={"message": "It failed.", "codex_error_info": info})


class Account(WrittenAccount):
    agent = "codex"

    def write(self, *records, name="one", cwd=None, folder="sessions/2026/12/25", **meta):
        path = self.folder / folder / f"rollout-2026-12-25T12-00-00-{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        first = record("session_meta", {"id": name, "cwd": str(cwd or self.root), **meta})
        path.write_text("".join(map(dump, [first, *records])))
        return path
