"""Stand-ins for a model: a scripted `dspy.LM`, and an OpenAI-style server on the loopback interface.

Both read the real prompt and answer in text, so the real adapter formats and parses everything.

    script = Script({ExtractStatements: {"statements": ["If it rains, it pours."]}})
    with dspy.context(lm=scripted_lm(script)): ...
    with MockServer(script, latency=0.2, faults=[Fault(429, retry_after=0)]) as server:
        load_lm("mock", api_base=server.url)
"""

import json
import re
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import dspy
from dspy.lm15 import Message, Response, Usage, response_to_events
from pydantic_core import to_jsonable_python


@dataclass
class Call:
    """One request. `name` is the scripted Signature's, or None; `inputs` holds the last message's fields."""

    name: str | None
    inputs: dict
    outputs: list[str]
    messages: list[tuple[str, str]]
    temperature: float | None

    @property
    def prompt(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def wants_json(self):
        return "Respond with a JSON object" in self.messages[-1][1]


class Script:
    """Replies by Signature, which is recognised by its field names (so an optimizer may reword it).

    A reply is a dict of output fields, a raw text, an exception to raise, a function from the inputs to one of those,
    or a list of them to use in turn (the last repeats). `default` gets the `Call` for any other prompt.
    DSPy asks a second time, for JSON, after a reply that it cannot parse; that call gets the same reply.
    """

    def __init__(self, replies=None, default=None):
        self.replies = dict(replies or {})
        self.default = default or always("true")
        self.calls = []
        self._turns = Counter()
        self._last_in_tags = set()
        self._lock = threading.Lock()

    def to(self, signature):
        """The calls that a Signature received."""
        return [call for call in self.calls if call.name == signature.__name__]

    def __call__(self, messages, temperature=None):
        before, _, after = messages[0][1].partition("Your output fields are:")
        inputs, outputs = (re.findall(r"^\d+\. `(\w+)` \((.*?)\):", part, re.MULTILINE) for part in (before, after))
        names = [name for name, _ in inputs + outputs]
        signature = next((known for known in self.replies if list(known.fields) == names), None)
        values = _read_fields(messages[-1][1], inputs)
        call = Call(signature and signature.__name__, values, [name for name, _ in outputs], messages, temperature)
        with self._lock:
            self.calls.append(call)
            is_second_try = call.wants_json and signature in self._last_in_tags
            self._turns[signature] += not is_second_try
            turn = self._turns[signature] - 1
            (self._last_in_tags.discard if call.wants_json else self._last_in_tags.add)(signature)
        reply = self.replies[signature] if signature else self.default(call)
        if isinstance(reply, list):
            reply = reply[min(turn, len(reply) - 1)]
        if callable(reply):
            reply = reply(values)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, str):
            return reply
        return json.dumps(to_jsonable_python(reply)) if call.wants_json else tagged(reply)


def always(answer):
    """A default reply that gives `answer`, and filler for any other field (which parses only where it is text)."""
    return lambda call: {name: answer if name == "answer" else "It follows." for name in call.outputs}


def tagged(fields):
    """Output fields as a well-behaved model writes them."""
    return "\n".join(dspy.XMLAdapter._value_to_xml(value, name) for name, value in to_jsonable_python(fields).items())


def _read_fields(message, fields):
    values = {}
    for name, annotation in fields:
        tags = rf"^<{name}>\n(.*?)\n</{name}>$"
        headed = rf"^\[\[ ## {name} ## \]\]\n(.*?)\n\n(?:\[\[ ##|Respond with)"
        if found := re.search(headed if message.startswith("[[ ##") else tags, message, re.DOTALL | re.MULTILINE):
            is_json = annotation != "str" and found[1].startswith(("[", "{"))
            values[name] = json.loads(found[1]) if is_json else found[1]
    return values


def _tokens(text):
    return len(text) // 4 + 1


class _Engine:
    def __init__(self, script):
        self.script = script

    def __deepcopy__(self, memo):
        return self

    def complete(self, request):
        messages = [("system", str(request.system or "")), *((m.role, m.text) for m in request.messages)]
        text = self.script(messages, request.config.temperature)
        usage = Usage(input_tokens=sum(_tokens(part) for _, part in messages), output_tokens=_tokens(text))
        return Response(
            id=None, model=request.model, message=Message.assistant(text), finish_reason="stop", usage=usage
        )

    def stream(self, request):
        return response_to_events(self.complete(request))


def scripted_lm(script=None, name="scripted/model"):
    """A `dspy.LM` on a `Script` or on its dict of replies. `lm.engine.script.calls` records the requests."""
    script = script if isinstance(script, Script) else Script(script)
    return dspy.LM(name, engine=_Engine(script), cache=False, num_retries=0)


@dataclass
class Fault:
    """What the server does in place of a good reply.

    A `status` other than 200 sends an error with `message` and `code`. With 200, `text` replaces the reply, `message`
    is merged into it (such as {"refusal": ...}), `cut` keeps half of it, `drop` closes the connection half-way through
    the body, and `hang` sends nothing until the server stops. `finish` is the finish reason, `usage` is merged into the
    usage, and `body` replaces the whole response.
    """

    status: int = 200
    message: str | dict = field(default_factory=dict)
    code: str | None = None
    retry_after: float | None = None
    text: str | None = None
    cut: bool = False
    drop: bool = False
    hang: bool = False
    finish: str | None = None
    usage: dict = field(default_factory=dict)
    body: dict | None = None


class MockServer(ThreadingHTTPServer):
    """A chat-completions server on a free loopback port, for use in a `with` block.

    `faults` is a list to use up one request at a time (None is a good reply), or a function of the request's number
    and body that gives a `Fault` or None. `requests` holds each body, with its "authorization", "path" and "headers".
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, script=None, latency=0.0, faults=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script if isinstance(script, Script) else Script(script)
        self.latency = latency
        self.faults = faults
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.stopped = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def fault_for(self, body):
        with self._lock:
            number = len(self.requests)
            self.requests.append(body)
        if callable(self.faults):
            return self.faults(number, body)
        return self.faults[number] if number < len(self.faults) else None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        with suppress(ConnectionError):  # The client gave up or was killed.
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fault = (
            self.server.fault_for(
                body
                | {"authorization": self.headers["Authorization"], "path": self.path, "headers": dict(self.headers)}
            )
            or Fault()
        )
        self.server.stopped.wait(None if fault.hang else self.server.latency)
        if fault.hang:
            self.close_connection = True
        elif fault.body is not None:
            self.send(fault.body, fault)
        elif fault.status != 200:
            self.send({"error": {"message": fault.message or "mock fault", "code": fault.code}}, fault)
        elif body.get("stream"):
            self.send_stream(self.completion(body, fault))
        else:
            self.send(self.completion(body, fault), fault)

    def completion(self, body, fault):
        messages = [(message["role"], _text(message["content"])) for message in body["messages"]]
        text = self.server.script(messages, body.get("temperature")) if fault.text is None else fault.text
        text = text[: len(text) // 2] if fault.cut else text
        tokens_in, tokens_out = sum(_tokens(part) for _, part in messages), _tokens(text)
        message = {"role": "assistant", "content": text, **fault.message}
        return {
            "id": "mock",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [
                {"index": 0, "message": message, "finish_reason": "length" if fault.cut else fault.finish or "stop"}
            ],
            "usage": {
                "prompt_tokens": tokens_in,
                "completion_tokens": tokens_out,
                "total_tokens": fault.usage.get("prompt_tokens", tokens_in) + tokens_out,
                **fault.usage,
            },
        }

    def send_stream(self, completion):
        (choice,) = completion["choices"]
        lines = choice["message"]["content"].splitlines(keepends=True)
        chunks = [{"choices": [{"index": 0, "delta": {"content": line}}]} for line in lines]
        chunks.append(completion | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]})
        data = "".join(f"data: {text}\n\n" for text in [*map(json.dumps, chunks), "[DONE]"]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def send(self, payload, fault):
        data = json.dumps(payload).encode()
        self.send_response(fault.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if fault.retry_after is not None:
            self.send_header("Retry-After", str(fault.retry_after))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if fault.drop else data)
        self.close_connection = fault.drop


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)
