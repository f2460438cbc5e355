"""An operator's folder, and an organisation of repositories for it to govern."""

from tests.support.repo import Repo, ago, govbot
from tests.support.world import expired


class FleetHome:
    def __init__(self, server, folder):
        self.server = server
        self.folder = folder / "operator"
        self.folder.mkdir()
        self.template = Repo(folder / "template")
        self.template.commit_rules(expired("done/a"), day=ago(200))
        self.environment = {
            "GOVBOT_FORGE": server.kind,
            "GOVBOT_API_URL": server.api_url,
            "GOVBOT_TOKEN": server.token("govbot"),
            "GOVBOT_WRITE_PAUSE": "0",
        }
        self.describe('new_pulls_per_owner = 1000\n[[organisations]]\nname = "acme"\n')

    def describe(self, text):
        (self.folder / "fleet.toml").write_text(text)

    def add(self, *names, **fields):
        for name in names:
            self.server.create_repo(f"acme/{name}", source=self.template.root, **fields)

    def govbot(self, *arguments, **options):
        return govbot(self.folder, *arguments, **options)

    def run(self, *arguments, **options):
        return self.govbot("run", "--fleet", "fleet.toml", *arguments, **options)

    def opened(self):
        """The repository of each pull request that was opened."""
        posts = (each for each in self.server.writes if each.path.endswith("/pulls") and each.status == 201)
        return sorted(each.path.split("/")[3] for each in posts)

    def repos(self):
        return sorted({rule["repo"] for rule in self.govbot("status", "--all", "--json").json["rules"]})
