"""OpenAI's Responses API."""

import json

from conformance.model.script import new_id


def is_agent_turn(body):
    # Codex offers tools even when it asks for a title, but then it sets an output format.
    if (body.get("text") or {}).get("format"):
        return False
    return any(holder.get("tools") for holder in [body, *body["input"]])


def stream(reply, body):
    for event in _events(reply):
        yield f"event: {event['type']}\ndata: {json.dumps(event)}"


def _events(reply):
    response = {"id": new_id("resp")}
    yield {"type": "response.created", "response": response}
    for index, item in enumerate(_items(reply)):
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    used = reply.usage
    usage = {
        "input_tokens": used.input_tokens + used.cached_tokens,
        "input_tokens_details": {"cached_tokens": used.cached_tokens},
        "output_tokens": used.output_tokens,
        "output_tokens_details": {"reasoning_tokens": used.reasoning},
        "total_tokens": used.tokens + used.cached_tokens,
    }
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _items(reply):
    yield {
        "type": "message",
        "id": new_id("msg"),
        "role": "assistant",
        "phase": "commentary" if reply.call else "final_answer",
        "content": [{"type": "output_text", "text": reply.text}],
    }
    if call := reply.call:
        item = {"call_id": new_id("call"), "status": "completed", "name": call.name}
        if call.namespace:
            item["namespace"] = call.namespace
        if isinstance(call.arguments, str):
            yield item | {"type": "custom_tool_call", "id": new_id("ctc"), "input": call.arguments}
        else:
            arguments = json.dumps(call.arguments)
            yield item | {"type": "function_call", "id": new_id("fc"), "arguments": arguments}
