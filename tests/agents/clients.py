"""Starts each real agent against the scripted model, with telemetry and updates off."""

import json
import subprocess

from mock_model import LAST_WORDS, Model


class Client:
    name = program = None
    unattended = ()  # options with which the agent has no sandbox, and no prompt, of its own
    brings_rg = False

    def __init__(self, home):
        self.home = home
        self.path = min(home.site.modules.glob(self.program))
        self.configure()

    def configure(self):
        pass

    def install_hook(self, *options):
        self.home.stile("hook", "install", self.name, *options).ok()
        return self

    def background(self, line):
        return self.shell(f"{line} &")

    def beyond_own_sandbox(self, call):
        """The call as a model makes it that knows it to need the network or the repository."""
        return call

    def read(self, path):
        return self.shell(f"cat {path}")

    def session(self, *calls, options=None, wrapper=()):
        """What the model was told of each call. A call that is text goes to the shell tool."""
        with Model([self.shell(call) if isinstance(call, str) else call for call in calls]) as model:
            argv = [*wrapper, self.path, *self.connect(model.url), *(self.unattended if options is None else options)]
            result = self.converse(argv)
        assert len(model.results) == len(calls), result
        return model.results

    def converse(self, argv):
        return self.home.bare(argv, stdin=subprocess.DEVNULL)


class Claude(Client):
    """Driven as its SDK drives it. `prompts` collects what it asks its user, who gives the `answers`, then no."""

    name, program = "claude", "@anthropic-ai/claude-code-*/claude"
    unattended = ["--permission-mode", "bypassPermissions"]
    brings_rg = True

    def configure(self):
        self.prompts, self.answers = [], []
        self.home.env.update(ANTHROPIC_API_KEY="mock", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
                             DISABLE_TELEMETRY="1", DISABLE_AUTOUPDATER="1")

    def shell(self, line):
        return "Bash", {"command": line}

    def read(self, path):
        return "Read", {"file_path": str(path)}

    def edit(self, path, text="new\n"):
        return "Write", {"file_path": str(path), "content": text}

    def replace(self, path, old, new):
        return "Edit", {"file_path": str(path), "old_string": old, "new_string": new}

    def connect(self, url):
        self.home.env["ANTHROPIC_BASE_URL"] = url
        return ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
                "--permission-prompt-tool", "stdio"]

    def converse(self, argv):
        job = self.home.spawn(argv)
        job.send_line(json.dumps({"type": "user", "message": {"role": "user", "content": "go"}}))
        while (message := json.loads(job.read_line()))["type"] != "result":
            if message["type"] == "control_request":
                self.prompts.append(message["request"])
                answer = {"behavior": "deny", "message": "the user said no"}
                if self.answers and self.answers.pop(0):
                    answer = {"behavior": "allow", "updatedInput": message["request"]["input"]}
                job.send_line(json.dumps({"type": "control_response", "response": {
                    "subtype": "success", "request_id": message["request_id"], "response": answer}}))
        return job.finish()


class Codex(Client):
    name, program = "codex", "@openai/codex-*/vendor/*/bin/codex"
    # In place of the user's review under /hooks.
    trusting = ["--dangerously-bypass-hook-trust"]
    unattended = [*trusting, "--sandbox", "danger-full-access"]
    brings_rg = True

    def shell(self, line, **more):
        return "exec_command", {"cmd": line, **more}

    def background(self, line):
        return self.shell(line, yield_time_ms=250)

    def beyond_own_sandbox(self, call):
        return call[0], {**call[1], "sandbox_permissions": "require_escalated", "justification": "a step needs it"}

    def edit(self, path, text="new\n"):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"

    def replace(self, path, old, new):
        return "apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"

    def settings(self, url):
        """As options, which leave config.toml to stile. Only a model that Codex knows is given apply_patch."""
        self.home.mkdir(self.home.env.get("CODEX_HOME", "~/.codex"))
        values = ['model="gpt-5.5"', 'model_provider="mock"', "check_for_update_on_startup=false",
                  "analytics.enabled=false",
                  f'model_providers.mock={{name="mock", base_url="{url}/v1", wire_api="responses"}}']
        return [word for value in values for word in ("-c", value)]

    def connect(self, url):
        return ["exec", *self.settings(url), "go"]


class Gemini(Client):
    name, program = "gemini", ".bin/gemini"
    unattended = ["--yolo"]
    prompt_option = "--prompt"

    def configure(self):
        self.home.env.update(GEMINI_API_KEY="mock", GEMINI_CLI_TRUST_WORKSPACE="true")
        self.home.write("~/.gemini/settings.json", {
            "security": {"auth": {"selectedType": "gemini-api-key"}}, "telemetry": {"enabled": False},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}})

    def shell(self, line, **more):
        return "run_shell_command", {"command": line, **more}

    def background(self, line):
        return self.shell(line, is_background=True)

    def read(self, path):
        return "read_file", {"file_path": str(path)}

    def edit(self, path, text="new\n"):
        return "write_file", {"file_path": str(path), "content": text}

    def replace(self, path, old, new):
        return "replace", {"file_path": str(path), "old_string": old, "new_string": new, "instruction": "a step"}

    def connect(self, url):
        self.home.env["GOOGLE_GEMINI_BASE_URL"] = url
        return ["--model", "mock", self.prompt_option, "go"]


class GeminiOnTerminal(Gemini):
    """Its user sees one prompt, which must match `question`, and says yes."""

    prompt_option = "--prompt-interactive"

    def __init__(self, home, terminal, question):
        super().__init__(home)
        self.terminal, self.question = terminal, question

    def converse(self, argv):
        self.terminal.resize(50, 200)
        self.terminal.spawn(argv)
        self.terminal.expect(self.question)
        self.terminal.expect("Allow once")
        self.terminal.type("\r")
        return self.terminal.expect(LAST_WORDS)


class Opencode(Client):
    name, program = "opencode", "opencode-linux-*/bin/opencode"
    permissions = {"permission": "allow"}

    def configure(self):
        self.home.env.update(OPENCODE_DISABLE_AUTOUPDATE="1", OPENCODE_DISABLE_MODELS_FETCH="1",
                             PWD=str(self.home.project), npm_config_offline="true")

    def shell(self, line):
        return "bash", {"command": line, "description": "a step"}

    def read(self, path):
        return "read", {"filePath": str(path)}

    def edit(self, path, text="new\n"):
        return "write", {"filePath": str(path), "content": text}

    def replace(self, path, old, new):
        return "edit", {"filePath": str(path), "oldString": old, "newString": new}

    def connect(self, url):
        self.home.env["OPENCODE_CONFIG_CONTENT"] = json.dumps({
            "model": "mock/mock", "share": "disabled", **self.permissions,
            "provider": {"mock": {"npm": "@ai-sdk/anthropic", "options": {"baseURL": url, "apiKey": "mock"},
                                  "models": {"mock": {}}}}})
        return ["run", "go"]


class Copilot(Client):
    name, program = "copilot", "@github/copilot-*/copilot"
    unattended = ["--allow-all"]
    prompt_option = "--prompt"
    brings_rg = True

    def configure(self):
        # It unpacks itself at its first start, which all tests share.
        unpacked = self.home.mkdir(self.home.site.tmp / "copilot")
        self.home.env.update(COPILOT_OFFLINE="true", COPILOT_PROVIDER_TYPE="anthropic", COPILOT_PROVIDER_API_KEY="mock",
                             COPILOT_MODEL="claude-sonnet-4.5", COPILOT_PKG_CACHE_HOME=str(unpacked))

    def shell(self, line, **more):
        return "bash", {"command": line, "description": "a step", **more}

    def background(self, line):
        return self.shell(line, mode="async", detach=True)

    def read(self, path):
        return "view", {"path": str(path)}

    def edit(self, path, text="new\n"):
        return "create", {"path": str(path), "file_text": text}

    def replace(self, path, old, new):
        return "edit", {"path": str(path), "old_str": old, "new_str": new}

    def connect(self, url):
        self.home.env["COPILOT_PROVIDER_BASE_URL"] = url
        return [self.prompt_option, "go"]
