from conformance.clients.claude import Claude
from conformance.clients.codex import Codex
from conformance.clients.copilot import Copilot
from conformance.clients.gemini import Gemini
from conformance.clients.opencode import OpenCode
from conformance.clients.qwen import Qwen

CLIENTS = {client.name: client for client in (Claude, Codex, Gemini, OpenCode, Copilot, Qwen)}
