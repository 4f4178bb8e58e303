"""Google's Gemini API."""

import json


def is_agent_turn(body):
    return any(tool.get("functionDeclarations") for tool in body.get("tools", []))


def stream(reply, body):
    parts = [{"text": reply.text}]
    if call := reply.call:
        parts.append({"functionCall": {"name": call.name, "args": call.arguments}})
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1200, "candidatesTokenCount": 40, "totalTokenCount": 1240}
    yield "data: " + json.dumps({"candidates": [candidate], "usageMetadata": usage})
