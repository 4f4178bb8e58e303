"""Google's Gemini API."""

import json


def is_agent_turn(body):
    return any(tool.get("functionDeclarations") for tool in body.get("tools", []))


def stream(reply, body):
    parts = [{"text": reply.text}]
    if call := reply.call:
        parts.append({"functionCall": {"name": call.name, "args": call.arguments}})
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    used = reply.usage
    usage = {
        "promptTokenCount": used.input_tokens + used.cached_tokens,
        "cachedContentTokenCount": used.cached_tokens,
        "candidatesTokenCount": used.output_tokens - used.reasoning,
        "thoughtsTokenCount": used.reasoning,
        "totalTokenCount": used.tokens + used.cached_tokens,
    }
    yield "data: " + json.dumps({"candidates": [candidate], "usageMetadata": usage})
