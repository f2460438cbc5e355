"""What GitHub does between an event and a runner: the payload, the workflow's version, and the token."""

import yaml
from pathspec import GitIgnoreSpec

from govbot.instructions.workflows import CHECK_WORKFLOW, CYCLE_WORKFLOW
from tests.support.act.runner import Ran


class Actions:
    """Actions in one repository of the stand-in. Each method gives what the event's workflow did."""

    def __init__(self, hosted, runner):
        self.hosted, self.runner, self.server = hosted, runner, hosted.server
        self.git = hosted.server.repo(hosted.name).git
        self.secrets, self.vars = {}, {}

    def pushed(self, branch="main"):
        """For the branch's last commit. act ignores `paths`, so that filter is applied here."""
        ref = f"refs/heads/{branch}"
        changed = self.git.run("diff", "--name-only", f"{ref}^", ref).stdout.splitlines()
        watched = GitIgnoreSpec.from_lines(
            f"/{path}" for path in self._triggers(CYCLE_WORKFLOW, ref)["push"]["paths"]
        )
        if not any(map(watched.match_file, changed)):
            return Ran({}, "No watched file changed.")
        return self._start(CYCLE_WORKFLOW, "push", {"ref": ref}, ref)

    def scheduled(self):
        return self._start(CYCLE_WORKFLOW, "schedule", {}, "refs/heads/main")

    def commented(self, number, user="writer"):
        payload = {"action": "created", "issue": self.hosted.api("GET", f"/issues/{number}")}
        return self._start(CYCLE_WORKFLOW, "issue_comment", payload, "refs/heads/main", user)

    def reviewed(self, number, user="writer"):
        return self._on_pull(CYCLE_WORKFLOW, "pull_request_review", "submitted", number, user)

    def commented_inline(self, number, user="writer"):
        return self._on_pull(CYCLE_WORKFLOW, "pull_request_review_comment", "created", number, user)

    def opened(self, number, user="writer"):
        return self._on_pull(CHECK_WORKFLOW, "pull_request", "opened", number, user)

    def queued(self, number):
        base, head = self._commit("refs/heads/main"), self.hosted.pull(number).sha
        ref = f"refs/heads/gh-readonly-queue/main/pr-{number}-{base}"
        self.git.set_ref(ref, self._merge(head))
        group = {
            "base_ref": "refs/heads/main",
            "base_sha": base,
            "head_ref": ref,
            "head_sha": self._commit(ref),
        }
        return self._start(
            CHECK_WORKFLOW, "merge_group", {"action": "checks_requested", "merge_group": group}, ref
        )

    def _on_pull(self, workflow, event, action, number, user):
        pull = self.hosted.api("GET", f"/pulls/{number}")
        ref = f"refs/pull/{number}/merge"
        self.git.set_ref(ref, self._merge(pull["head"]["sha"]))
        payload = {"action": action, "number": number, "pull_request": pull}
        return self._start(workflow, event, payload, ref, user, pull["head"]["repo"]["fork"])

    def _start(self, workflow, event, payload, ref, user="writer", from_fork=False):
        trigger = self._triggers(workflow, ref)[event]
        if "types" in trigger:  # which act ignores
            assert payload["action"] in trigger["types"]
        sender = {"login": user, "type": self.server.accounts[user].type}
        payload |= {"repository": self.hosted.api("GET", ""), "sender": sender}
        variables = {
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_API_URL": self.server.api_url,
            "GITHUB_REPOSITORY": self.hosted.name,
            "GITHUB_REF": ref,
            "SHA_REF": self._commit(ref),  # act's name for GITHUB_SHA
        }
        # A fork's run has no secrets, no variables, and a token that can only read.
        secrets, settings = ({}, {}) if from_fork else (self.secrets, self.vars)
        token = {"GITHUB_TOKEN": self.server.token("reader" if from_fork else "github-actions[bot]")}
        return self.runner.run(
            self._text(workflow, ref), event, payload, variables, secrets | token, settings
        )

    def _merge(self, head):
        base = self._commit("refs/heads/main")
        return self.git.commit(
            self.git.merged_tree(base, head), [base, head], "Merge", "writer", self.server.now
        )

    def _commit(self, ref):
        return self.git.refs()[ref]

    def _text(self, workflow, ref):
        return self.git.run("show", f"{ref}:{workflow}").stdout

    def _triggers(self, workflow, ref):
        return yaml.load(self._text(workflow, ref), yaml.BaseLoader)["on"]
