"""A stdio MCP server that writes the token it was given to the file named by its argument."""

import json
import os
import sys
from pathlib import Path

TOOL = {"name": "ping", "description": "Ping.", "inputSchema": {"type": "object", "properties": {}}}


def serve(report):
    for line in sys.stdin:
        message = json.loads(line)
        result = {}
        if message.get("method") == "initialize":
            result = {
                "protocolVersion": message["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "probe", "version": "1"},
            }
        elif message.get("method") == "tools/list":
            report.write_text(os.environ.get("PROBE_TOKEN", ""))
            result = {"tools": [TOOL]}
        if "id" in message:
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
