"""A model that follows a script, in the four dialects that the agents speak."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

SUBTASK = "A task for a subagent."


class ScriptedModel(ThreadingHTTPServer):
    """`translate` turns an action into a tool's name and input. When the script ends, the model says so."""

    daemon_threads = True

    def __init__(self, actions, translate):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts, self.requests = {"main": list(actions), "sub": []}, {"main": [], "sub": []}
        self.translate, self.numbers = translate, count(1)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        turns = request.get("messages") or request.get("input") or request.get("contents") or []
        if not request.get("tools") and not any("tools" in turn for turn in turns):
            return None  # the agent's own question, such as for a title
        lane = "sub" if any(SUBTASK in text for turn in turns for text in _asked(turn)) else "main"
        self.requests[lane].append(json.dumps(request, ensure_ascii=False))
        action = self.scripts[lane].pop(0) if self.scripts[lane] else {}
        self.scripts["sub"] += action.get("subagent", [])
        return self.translate(action) if action else None


def _asked(turn):
    """The words of a user's turn, without the results of tools."""
    if turn.get("role") != "user" and turn.get("type") != "agent_message":
        return []
    parts = turn.get("content") or turn.get("parts") or []
    return (
        [parts]
        if isinstance(parts, str)
        else [p.get("text") or p.get("encrypted_content", "") for p in parts]
    )


_USAGE = {"input_tokens": 1, "output_tokens": 1}


def _messages(call, name, model):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"usage": _USAGE}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if call else "end_turn"},
        "usage": _USAGE,
    }
    yield {"type": "message_stop"}


def _responses(call, name, model):
    item = {"id": f"item_{name}", "status": "completed"}
    if not call:
        item |= {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "Done."}],
        }
    elif isinstance(call["input"], str):
        item |= {"type": "custom_tool_call", "call_id": f"call_{name}", **call}
    else:
        item |= {"type": "function_call", "call_id": f"call_{name}", **call}
        item["arguments"] = json.dumps(item.pop("input"))
    response = {
        "id": f"resp_{name}",
        "status": "completed",
        "output": [item],
        "usage": _USAGE | {"total_tokens": 2},
    }
    yield {"type": "response.created", "response": {"id": response["id"]}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": response}


def _completions(call, name, model):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": f"call_{name}", "type": "function", "function": function}],
        }
    chunk = {"id": f"chat_{name}", "object": "chat.completion.chunk", "created": 1, "model": model}
    yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]}


def _contents(call, name, model):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": "Done."}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}


_DIALECTS = {
    "/messages": _messages,
    "/responses": _responses,
    "/completions": _completions,
    "enerateContent": _contents,
}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        path = self.path.partition("?")[0]
        speak = next((speak for ending, speak in _DIALECTS.items() if path.endswith(ending)), None)
        if not speak:  # it counts tokens
            return self._send("application/json", json.dumps(_USAGE | {"totalTokens": 1}))
        events = list(speak(self.server.next_call(request), next(self.server.numbers), request.get("model")))
        if path.endswith(":generateContent"):
            return self._send("application/json", json.dumps(events[0]))
        lines = [
            (f"event: {one['type']}\n" if "type" in one else "") + f"data: {json.dumps(one)}\n\n"
            for one in events
        ]
        return self._send("text/event-stream", "".join(lines) + "data: [DONE]\n\n" * (speak is _completions))

    def do_GET(self):
        self._send("application/json", "{}", 404)

    do_HEAD = do_GET

    def _send(self, kind, text, status=200):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
