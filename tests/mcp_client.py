"""Call one tool of an MCP server over stdio."""

import json
import os
import subprocess

GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def ask_server(command, project, tool, env=None, **arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, cwd=project.root, env=os.environ | (env or {}), **pipes
    ) as server:

        def send(method, parameters, **identity):
            message = {"jsonrpc": "2.0", "method": method, "params": parameters, **identity}
            print(json.dumps(message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if identity else None

        send("initialize", GREETING, id=1)
        send("notifications/initialized", {})
        result = send("tools/call", {"name": tool, "arguments": arguments}, id=2)
    return "".join(part["text"] for part in result["content"])
