"""Conversations of several turns with each real agent, in its default mode. The user says yes to every prompt."""

import itertools
import json
import os
import re
import select
import time

from clients import Claude, Codex, Copilot, Gemini, Opencode
from harness import decode
from processes import TIME_LIMIT
from terminal import Terminal


class Conversation:
    """`prompts` has the text of each prompt, and `shown` all that the agent told its user."""

    def __init__(self, agent, model):
        self.agent, self.home, self.model = agent, agent.home, model
        self.prompts = []
        self.shown = ""
        self.start()

    def turn(self, calls):
        """Whether the agent made all the calls, and was not stopped."""
        self.model.add_turn(calls)
        self.say("go on")
        return self.model.idle


class OverPipes(Conversation):
    """The agent reads and writes a line of JSON for each message."""

    def spawn(self, *words):
        with open(self.home.records / "agent-errors", "a") as errors:
            self.job = self.home.spawn([self.agent.path, *words], stderr=errors)

    def send(self, **message):
        self.job.send_line(json.dumps(message))

    def receive(self):
        line = self.job.read_line()
        self.shown += line + "\n"
        return json.loads(line)

    def close(self):
        self.job.finish()


class WithClaude(OverPipes):
    def start(self):
        self.spawn(*self.agent.connect(self.model.url), "--permission-mode", "default")

    def say(self, text):
        self.send(type="user", message={"role": "user", "content": text})
        while (message := self.receive())["type"] != "result":
            if message["type"] == "control_request":
                self.prompts.append(json.dumps(message["request"]))
                answer = {"behavior": "allow", "updatedInput": message["request"]["input"]}
                self.send(type="control_response",
                          response={"subtype": "success", "request_id": message["request_id"], "response": answer})


class OverRpc(OverPipes):
    """JSON-RPC, in which each request of the agent's is a prompt."""

    numbers = itertools.count(1)

    def serve_until(self, is_last):
        while not is_last(message := self.receive()):
            if "method" in message and "id" in message:
                self.prompts.append(json.dumps(message["params"]))
                self.send(jsonrpc="2.0", id=message["id"], result=self.yes(message["params"]))
        return message

    def request(self, method, **params):
        number = next(self.numbers)
        self.send(jsonrpc="2.0", id=number, method=method, params=params)
        reply = self.serve_until(lambda message: message.get("id") == number and "method" not in message)
        assert "result" in reply, reply
        return reply["result"]


class WithCodex(OverRpc):
    def start(self):
        self.spawn("app-server", *self.agent.settings(self.model.url))
        self.request("initialize", clientInfo={"name": "tests", "version": "1"})
        self.trust_hooks()
        # As `stile hook install` advises, its own sandbox is off for a hook without --no-prompts.
        is_off = self.home.exists("~/.codex/hooks.json") and "noPrompts" not in self.home.read(self.home.settings)
        sandbox = "danger-full-access" if is_off else "workspace-write"
        self.thread = self.request("thread/start", cwd=str(self.home.project), sandbox=sandbox)["thread"]

    def trust_hooks(self):
        """What the user does under /hooks."""
        hooks = self.request("hooks/list", cwds=[str(self.home.project)])["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        self.request("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])

    def yes(self, params):
        return {"decision": "accept"}

    def say(self, text):
        self.request("turn/start", threadId=self.thread["id"], input=[{"type": "text", "text": text}])
        self.serve_until(lambda message: message.get("method") == "turn/completed")


class WithOpencode(OverRpc):
    """Over the Agent Client Protocol, which editors speak."""

    def start(self):
        self.agent.permissions = {}
        self.agent.connect(self.model.url)
        self.spawn("acp")
        self.request("initialize", protocolVersion=1, clientCapabilities={})
        self.session = self.request("session/new", cwd=str(self.home.project), mcpServers=[])["sessionId"]

    def yes(self, params):
        once, = [option["optionId"] for option in params["options"] if option["kind"] == "allow_once"]
        return {"outcome": {"outcome": "selected", "optionId": once}}

    def say(self, text):
        self.request("session/prompt", sessionId=self.session, prompt=[{"type": "text", "text": text}])


class OnTerminal(Conversation):
    """The agent reports each prompt to a hook, and Enter says yes."""

    stopped = None  # what it shows when a hook has stopped it

    def start(self):
        self.notices = self.home.write(self.home.records / "notices", "")
        self.report_prompts({"type": "command", "command": f"{{ cat; echo; }} >> {self.notices}"})
        self.terminal = Terminal(self.home)
        self.terminal.resize(50, 200)
        self.job = None

    def say(self, text):
        if self.job:
            self.terminal.type(text)
        else:
            self.job = self.terminal.spawn([self.agent.path, *self.agent.connect(self.model.url)])
        deadline = time.monotonic() + 2 * TIME_LIMIT
        while not self.model.idle and not re.search(self.stopped, self.shown):
            assert time.monotonic() < deadline, self.shown[-5000:]
            # A key is dropped if it comes too soon after another, or before the prompt is drawn.
            self.read_screen(seconds=0.2)
            self.terminal.type("\r")
        self.prompts = [line for line in self.notices.read_text().splitlines() if line]

    def read_screen(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and select.select([self.terminal.master], [], [], left)[0]:
            self.shown += decode(os.read(self.terminal.master, 65536))

    def close(self):
        self.terminal.close()


class WithGemini(OnTerminal):
    """For an editor it would run no hook."""

    stopped = "Agent execution stopped"

    def report_prompts(self, hook):
        self.agent.prompt_option = "--prompt-interactive"
        settings = json.loads(self.home.read("~/.gemini/settings.json"))
        settings.setdefault("hooks", {})["Notification"] = [{"hooks": [hook]}]
        self.home.write("~/.gemini/settings.json", settings)


class WithCopilot(OnTerminal):
    """For an editor it would prompt even for ls."""

    stopped = "Operation cancelled"

    def report_prompts(self, hook):
        self.agent.prompt_option = "--interactive"
        self.home.env["TERM"] = "xterm"
        self.home.write("~/.copilot/config.json", {"trustedFolders": [str(self.home.project)]})
        self.home.write("~/.copilot/hooks/notices.json",
                        {"version": 1, "hooks": {"notification": [{**hook, "matcher": "permission_prompt"}]}})


CONVERSATIONS = {Claude: WithClaude, Codex: WithCodex, Gemini: WithGemini, Opencode: WithOpencode, Copilot: WithCopilot}
