"""Anthropic's Messages API."""

import json

from conformance.model.script import new_id


def is_agent_turn(body):
    return bool(body.get("tools"))


def stream(reply, body):
    for event in _events(reply, body):
        yield f"event: {event['type']}\ndata: {json.dumps(event)}"


def _events(reply, body):
    used = reply.usage
    message = {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [],
        "usage": {
            "input_tokens": used.input_tokens - used.cache_writes,
            "cache_creation_input_tokens": used.cache_writes,
            "cache_read_input_tokens": used.cached_tokens,
            "output_tokens": 1,
        },
    }
    yield {"type": "message_start", "message": message}
    yield from _block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})
    if call := reply.call:
        yield from _block(
            1,
            {"type": "tool_use", "id": new_id("toolu"), "name": call.name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
        )
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": used.output_tokens}}
    yield {"type": "message_stop"}


def _block(index, empty, delta):
    yield {"type": "content_block_start", "index": index, "content_block": empty}
    yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}
