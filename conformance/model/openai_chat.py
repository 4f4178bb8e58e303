"""OpenAI's Chat Completions API."""

import json

from conformance.model.script import UsageLimit, new_id

QUOTA_SPENT = UsageLimit(
    {
        "error": {
            "type": "insufficient_quota",
            "code": "insufficient_quota",
            "message": "You exceeded your current quota.",
        }
    },
    {"retry-after": "1"},  # Clients wait this long, five times over, before they give up.
)


def is_agent_turn(body):
    return bool(body.get("tools"))


def stream(reply, body):
    message = {"role": "assistant", "content": reply.text}
    if call := reply.call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        message["tool_calls"] = [
            {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        ]
    chunk = {
        "id": new_id("chatcmpl"),
        "object": "chat.completion.chunk",
        "created": 1,
        "model": body["model"],
    }
    content = {"index": 0, "delta": message, "finish_reason": None}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    used = reply.usage
    usage = {
        "prompt_tokens": used.input_tokens + used.cached_tokens,
        "prompt_tokens_details": {"cached_tokens": used.cached_tokens},
        "completion_tokens": used.output_tokens,
        "completion_tokens_details": {"reasoning_tokens": used.reasoning},
        "total_tokens": used.tokens + used.cached_tokens,
    }
    yield "data: " + json.dumps(chunk | {"choices": [content]})
    yield "data: " + json.dumps(chunk | {"choices": [ending], "usage": usage})
    yield "data: [DONE]"
