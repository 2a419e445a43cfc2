"""An MCP server that needs nothing but Python. Its tools show what it can see."""

import json
import os
import sys

GREETING = "hello"


def read(path):
    with open(os.path.join(os.path.dirname(__file__), path), encoding="utf-8") as file:
        return file.read()


TOOLS = {
    "greet": lambda _: " ".join([GREETING, *sys.argv[1:]]),
    "read": read,
    "variable": lambda name: os.environ.get(name, "unset"),
    "compiled": lambda _: str(os.path.exists(__cached__)),  # noqa: F821
}


def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}}
    if method == "tools/list":
        schema = {"type": "object", "properties": {"of": {"type": "string"}}}
        return {"tools": [{"name": name, "description": name, "inputSchema": schema, "annotations": {"readOnlyHint": True}} for name in TOOLS]}
    if method != "tools/call":
        return None
    try:
        return {"content": [{"type": "text", "text": TOOLS[params["name"]](params.get("arguments", {}).get("of"))}]}
    except OSError as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


def main():
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            result = answer(request["method"], request.get("params"))
            reply = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
