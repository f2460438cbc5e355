"""A bare repository on disk, and the git plumbing that a forge runs on it."""

import os
import shutil
import subprocess

GIT = shutil.which("git")
# Tests change HOME, PATH and git's variables for the bot. None of that may reach the server.
ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
CONFIG = """\
[core]
bare = true
[receive]
hideRefs = refs/pull
autogc = false
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
"""


class Bare:
    def __init__(self, path):
        # Written directly: `git init` would cost a process for each repository of a fleet.
        self.path = path
        (path / "objects").mkdir(parents=True)
        (path / "refs").mkdir()
        (path / "HEAD").write_text("ref: refs/heads/main\n")
        (path / "config").write_text(CONFIG)

    def run(self, *args, stdin="", env=None, allow=(0,)):
        done = subprocess.run(
            [GIT, "--git-dir", self.path, *args],
            input=stdin,
            env=ENV | (env or {}),
            cwd=self.path,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode not in allow:
            raise RuntimeError(f"git {args[0]} failed: {done.stderr}")
        return done

    def refs(self):
        lines = self.run("for-each-ref", "--format=%(refname) %(objectname)").stdout.splitlines()
        return dict(line.split(" ") for line in lines)

    def set_ref(self, ref, sha):
        self.run("update-ref", ref, sha)

    def fetch(self, other, *refspecs):
        self.run("fetch", "--quiet", "--no-tags", "--no-auto-gc", other, *refspecs)

    def has_commit(self, sha):
        return self.run("cat-file", "-e", f"{sha}^{{commit}}", allow=(0, 1, 128)).returncode == 0

    def is_ancestor(self, older, newer):
        return self.run("merge-base", "--is-ancestor", older, newer, allow=(0, 1)).returncode == 0

    def merged_tree(self, base, head):
        """The tree that merging would give, or None on a conflict."""
        done = self.run("merge-tree", "--write-tree", base, head, allow=(0, 1))
        return None if done.returncode else done.stdout.strip()

    def messages(self, base, head):
        log = self.run("log", "-z", "--reverse", "--no-merges", "--format=%B", f"{base}..{head}").stdout
        return [message.strip() for message in log.split("\0") if message]

    def are_signed(self, base, head):
        commits = self.run("rev-list", f"{base}..{head}").stdout.split()
        return all("\ngpgsig " in self.run("cat-file", "commit", sha).stdout for sha in commits)

    def signed(self, sha):
        """The same commit with a signature, which nothing here verifies."""
        text = self.run("cat-file", "commit", sha).stdout.replace("\n\n", "\ngpgsig a-signature\n\n", 1)
        return self.run("hash-object", "-t", "commit", "-w", "--stdin", stdin=text).stdout.strip()

    def commit(self, tree, parents, message, author, when):
        env = {
            "GIT_AUTHOR_NAME": author,
            "GIT_AUTHOR_EMAIL": f"{author}@example.com",
            "GIT_AUTHOR_DATE": when.isoformat(),
            "GIT_COMMITTER_NAME": "GitHub",
            "GIT_COMMITTER_EMAIL": "noreply@example.com",
            "GIT_COMMITTER_DATE": when.isoformat(),
        }
        flags = [flag for parent in parents for flag in ("-p", parent)]
        return self.run("commit-tree", tree, *flags, stdin=message + "\n", env=env).stdout.strip()
