#!/usr/bin/env python3
"""The smallest plug-in. Whatever the address, it shows a count and a button that adds to it."""
import json
import sys

state = {"count": 0}


def start(_):
    state["count"] = 0
    return {}


def observe(_):
    return {"root": {"children": [
        {"ref": "count", "role": "status", "children": [{"text": f"Count {state['count']}"}], "block": True},
        {"ref": "add", "role": "button", "name": "Add", "children": [{"text": "Add"}]},
    ]}}


def act(action):
    if action["kind"] == "click" and action["at"]["ref"] == "add":
        state["count"] += action["times"]
    return {}


METHODS = {
    "initialize": lambda _: {"protocol": 1, "plane": "D0", "capabilities": ["pages", "structure", "pointer"]},
    "open": start, "observe": observe, "reach": lambda _: {}, "act": act, "close": lambda _: {},
}


def serve():
    for line in sys.stdin:
        request = json.loads(line)
        result = METHODS[request["method"]](request["params"])
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


if __name__ == "__main__":
    serve()
