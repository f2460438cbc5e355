"""How each agent is started with no account, and its own names for what a script does.

An action is `{"shell": LINE}`, `{"write": PATH, "content": TEXT}`, `{"subagent": ACTIONS}`, a tool's own
`{"name": …, "input": …}`, or `{}` to end the turn.
"""

import json

from tests.support.agents.model import SUBTASK

KEY, PROMPT = "a-dummy-key", "Fix the cart total."


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value))


class _Product:
    def prepare(self, home):
        """Settings that a person would have before `govbot install --user`."""

    def call(self, action, cwd):
        if "shell" in action:
            return self.shell(action["shell"])
        if "write" in action:
            return self.write(str((cwd / action["write"]).resolve()), action["content"])
        return self.subagent(action.get("with", {})) if "subagent" in action else action


class Claude(_Product):
    def start(self, home, url, trusted):
        off = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
        variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, **dict.fromkeys(off, "1")}
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Edit,Write,Read,Agent"]
        return variables, ["claude", "-p", PROMPT, "--output-format", "stream-json", "--verbose", *allowed]

    def shell(self, line):
        return {"name": "Bash", "input": {"command": line}}

    def write(self, path, content):
        return {"name": "Write", "input": {"file_path": path, "content": content}}

    def subagent(self, more):
        task = {"description": "Help", "prompt": SUBTASK, "subagent_type": "general-purpose"}
        return {"name": "Agent", "input": task | {"run_in_background": False} | more}


class Codex(_Product):
    def start(self, home, url, trusted):
        lines = [
            'model_provider = "scripted"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            "features = { plugins = false, daemon_auto_start = false, daemon_updates = false }",
            f'model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", env_key = "KEY" }}',
            *(f'projects."{folder}".trust_level = "trusted"' for folder in trusted),
        ]
        _write(home / ".codex/config.toml", "\n".join(lines))
        # The hooks that this trusts are the ones under test.
        return {"KEY": KEY}, [
            "codex",
            "exec",
            "-s",
            "workspace-write",
            "--dangerously-bypass-hook-trust",
            PROMPT,
        ]

    def shell(self, line):
        return self._script("exec_command", {"cmd": line})

    def write(self, path, content):
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        return self._script("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")

    def subagent(self, more):
        task = {"task_name": "help", "message": SUBTASK, "fork_turns": "none"}
        return {"name": "spawn_agent", "namespace": "collaboration", "input": task}

    def _script(self, tool, given):
        return {"name": "exec", "input": f"text(await tools.{tool}({json.dumps(given)}));"}


class Gemini(_Product):
    def prepare(self, home):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        _write(home / ".gemini/settings.json", settings)

    def start(self, home, url, trusted):
        _write(home / ".gemini/trustedFolders.json", dict.fromkeys(trusted, "TRUST_FOLDER"))
        variables = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}
        return variables, ["gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT]

    def shell(self, line):
        return {"name": "run_shell_command", "input": {"command": line}}

    def write(self, path, content):
        return {"name": "write_file", "input": {"file_path": path, "content": content}}

    def subagent(self, more):
        return {"name": "invoke_agent", "input": {"agent_name": "generalist", "prompt": SUBTASK}}


class Copilot(_Product):
    def start(self, home, url, trusted):
        _write(home / ".copilot/config.json", {"trustedFolders": trusted})
        provider = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
        variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }
        return provider | variables, ["copilot", "--allow-all-tools", "-p", PROMPT]

    def shell(self, line):
        return {"name": "bash", "input": {"command": line, "description": "Run it"}}

    def write(self, path, content):
        return {"name": "create", "input": {"path": path, "file_text": content}}

    def subagent(self, more):
        task = {"description": "Help", "name": "help", "prompt": SUBTASK, "agent_type": "general-purpose"}
        return {"name": "task", "input": task}


PRODUCTS = {"claude": Claude(), "codex": Codex(), "gemini": Gemini(), "copilot": Copilot()}
