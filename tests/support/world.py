"""A repository on a test forge, the bot's clone of it, and the things that happen to them."""

from shutil import rmtree

from govbot.bot.cycle import run_cycle
from govbot.forge.threads import visible
from govbot.repository import repository_of
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree
from tests.support.forge import wait_for
from tests.support.repo import RULES, TODAY, Repo, ago, quiet_runs, rule

SLUG = "forbidden/no-print"


def expired(slug, **fields):
    """A rule that is due whatever the evidence, and whose proposal is keep."""
    return rule(
        slug, f"Mind {slug}.", **{"check": "judgement", "pattern": None, "expires_at": ago(1)} | fields
    )


class World:
    def __init__(self, hosted, folder, monkeypatch):
        self.hosted = hosted
        self.server = hosted.server
        for name, value in (hosted.env | {"GOVBOT_WRITE_PAUSE": "0"}).items():
            monkeypatch.setenv(name, value)
        self.person = Repo(folder / "person", environment=hosted.git_env())
        self.bot = Repo(folder / "bot")
        for clone in (self.person, self.bot):
            clone.git("remote", "add", "origin", hosted.url)

    def __getattr__(self, name):
        return getattr(self.hosted, name)

    def start(self, *rules, quiet=(), files=None, day=None):
        """Push these rules, with 100 days of passes for the `quiet` ones."""
        for path, text in (files or {}).items():
            self.person.write(path, text)
        self.person.commit_rules(*rules, day=day or ago(200))
        self.person.git("push", "origin", "main")
        wait_for(lambda: not self.api("GET", "").get("empty"), "Gitea to notice the first push")
        self.quiet = quiet_runs(*quiet) if quiet else []
        if quiet:
            self.bot.ingest(self.quiet)
        return self

    def main(self):
        """The person's clone, brought up to the default branch."""
        self.person.git("fetch", "-q", "origin")
        self.person.git("checkout", "-q", "-B", "main", "origin/main")
        return self.person

    def change(self, old, new):
        clone = self.main()
        assert old in clone.read()
        clone.write(RULES, clone.read().replace(old, new, 1))
        clone.commit()
        clone.git("push", "origin", "main")

    def on_branch(self, pull, path=RULES):
        self.person.git("fetch", "-q", "origin")
        return self.person.git("show", f"origin/{pull.branch}:{path}")

    def run(self, *arguments, **options):
        return self.bot.govbot("run", *arguments, **options)

    def run_on(self, day, **options):
        work_tree = WorkTree(self.bot.root)
        with open_store(work_tree) as store:
            result = run_cycle(store, repository_of(work_tree), day, **options)
        assert not result.error, result.summary
        return result.outcome

    def lose_database(self):
        rmtree(self.bot.root / ".govbot")
        if self.quiet:
            self.bot.ingest(self.quiet)

    def the_pull(self):
        (pull,) = self.pulls()
        return pull

    def said(self, pull):
        return [visible(one.body) for one in self.comments(pull.number) if one.author == "govbot"]

    def state(self):
        threads = [*self.pulls("all"), *self.issues("all")]
        return threads, [self.comments(thread.number) for thread in threads], self.branches()

    def assert_settled(self, day=TODAY):
        """Another cycle changes nothing, even one that has forgotten everything."""
        before = self.state()
        self.lose_database()
        assert not any(review.steps for review in self.run_on(day).reviews)
        assert self.state() == before
