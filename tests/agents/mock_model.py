"""A scripted model on loopback. It speaks the streaming APIs of Anthropic, OpenAI (Responses) and Gemini."""

import http.server
import json
import threading

LAST_WORDS = "finis"
USAGE = {"input_tokens": 1, "output_tokens": 1}


def text_of(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content


class Anthropic:
    @staticmethod
    def results(request):
        blocks = [block for message in request["messages"] if isinstance(message["content"], list)
                  for block in message["content"]]
        return {block["tool_use_id"]: text_of(block.get("content", ""))
                for block in blocks if block["type"] == "tool_result"}

    @staticmethod
    def events(name, call):
        if call:
            block = {"type": "tool_use", "id": name, "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}
        message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": "mock", "content": [],
                   "usage": USAGE}
        return [{"type": "message_start", "message": message},
                {"type": "content_block_start", "index": 0, "content_block": block},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": USAGE},
                {"type": "message_stop"}]


class Responses:
    @staticmethod
    def results(request):
        return {item["call_id"]: text_of(item["output"])
                for item in request["input"] if item.get("type", "").endswith("_call_output")}

    @staticmethod
    def events(name, call):
        if not call:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORDS}]}
        elif isinstance(call[1], str):
            item = {"type": "custom_tool_call", "call_id": name, "name": call[0], "input": call[1]}
        else:
            item = {"type": "function_call", "call_id": name, "name": call[0], "arguments": json.dumps(call[1])}
        return [{"type": "response.created", "response": {"id": name}},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": name, "usage": {**USAGE, "total_tokens": 2}}}]


class Gemini:
    @staticmethod
    def results(request):
        answers = [part["functionResponse"]["response"] for content in request["contents"]
                   for part in content["parts"] if "functionResponse" in part]
        return {f"call_{i}": "\n".join(map(str, answer.values())) for i, answer in enumerate(answers)}

    @staticmethod
    def events(name, call):
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": LAST_WORDS}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/messages": Anthropic, "/responses": Responses, ":streamGenerateContent": Gemini}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = next((api for end, api in APIS.items() if self.path.partition("?")[0].endswith(end)), None)
        if not api:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in self.server.reply(api, json.loads(body)):
            title = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{title}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *args):
        pass


class Model(http.server.ThreadingHTTPServer):
    """Makes the `calls`, each a tool's name and input, one a reply. `results` is what the agent said of each.

    After the last call it ends the turn and is `idle`, until it is given more."""

    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = list(calls)
        self.seen = {}
        self.idle = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    @property
    def results(self):
        return [self.seen[f"call_{i}"] for i in range(len(self.seen))]

    def add_turn(self, calls):
        self.calls += calls
        self.idle = False

    def reply(self, api, request):
        # A request without tools is the agent's own, such as one for a title.
        if not request.get("tools"):
            return api.events("aside", None)
        # An agent may add calls of its own, as when a background command has ended.
        self.seen.update({name: told for name, told in api.results(request).items() if name.startswith("call_")})
        done = len(self.seen)
        self.idle = done >= len(self.calls)
        return api.events(f"call_{done}", None if self.idle else self.calls[done])
