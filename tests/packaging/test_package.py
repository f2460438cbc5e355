"""What `init --ci` has the workflows install."""

import json
import shutil

import pytest
import yaml

from govbot.instructions.package import recorded_package
from govbot.instructions.workflows import CHECK_WORKFLOW, CYCLE_WORKFLOW
from tests.support.repo import Repo

COMMIT = "0123456789" * 4
PUBLIC = "https://github.com/acme/govbot.git"


def from_git(url, commit=COMMIT, **more):
    return json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": commit}} | more)


def from_folder(folder):
    return json.dumps({"url": folder.as_uri(), "dir_info": {}})


def written(repo):
    (package,) = {
        yaml.safe_load(repo.read(path))["env"]["GOVBOT_PACKAGE"] for path in (CHECK_WORKFLOW, CYCLE_WORKFLOW)
    }
    return package


@pytest.fixture
def source(tmp_path):
    """A clone of govbot, with its one commit pushed."""
    clone = Repo(tmp_path / "my govbot")
    clone.write("pyproject.toml", "")
    clone.git("remote", "add", "origin", PUBLIC)
    clone.git("update-ref", "refs/remotes/origin/main", clone.commit())
    return clone


@pytest.fixture
def installed(tmp_path, monkeypatch):
    def install(record):
        folder = tmp_path / "site/govbot-1.dist-info"
        folder.mkdir(parents=True)
        (folder / "direct_url.json").write_text(record)
        monkeypatch.syspath_prepend(folder.parent)

    return install


def test_the_workflows_install_the_commit_that_is_running(repo, installed):
    installed(from_git(PUBLIC))
    ran = repo.govbot("init", "--ci", "--owner", "@acme/shop")
    assert written(repo) == f"git+{PUBLIC}@{COMMIT}"
    assert written(repo) in ran.out and "create pull requests" in ran.out
    assert ran.err == ""


def test_it_warns_of_what_a_runner_cannot_reach(repo, installed, tmp_path):
    installed(from_folder(tmp_path / "gone"))
    assert "it is on this machine" in repo.govbot("init", "--ci").err


@pytest.mark.parametrize(
    ("origin", "url", "obstacle"),
    [
        (PUBLIC, PUBLIC, None),
        ("https://me:s3cr@t@github.com/acme/govbot.git", PUBLIC, None),
        ("https://token@github.com/acme/govbot.git?token=secret", PUBLIC, None),
        ("git@github.com:acme/govbot.git", PUBLIC, None),
        ("git@github.com-work:acme/govbot.git", PUBLIC, None),
        ("ssh://git@ssh.github.com:443/acme/govbot.git", PUBLIC, None),
        ("git@git.example.com:acme/govbot", "ssh://git@git.example.com/acme/govbot", "it needs an SSH key"),
        ("/srv/govbot", "file:///srv/govbot", "it is on this machine"),
        ("http://localhost:3000/a/govbot", "http://localhost:3000/a/govbot", "it is on this machine"),
    ],
)
def test_a_local_clone_stands_for_its_origin(source, origin, url, obstacle):
    source.git("remote", "set-url", "origin", origin)
    expected = f"git+{url}@{source.git('rev-parse', 'HEAD')}"
    assert recorded_package(from_folder(source.root)) == (expected, obstacle)


def test_a_commit_that_origin_lacks_is_an_obstacle(source):
    pushed, unpushed = source.git("rev-parse", "HEAD"), source.commit()
    assert recorded_package(from_git(source.root.as_uri(), pushed)) == (f"git+{PUBLIC}@{pushed}", None)
    package = recorded_package(from_folder(source.root))
    assert package == (f"git+{PUBLIC}@{unpushed}", "that commit has not been pushed")


def test_a_folder_belongs_to_a_clone_only_if_it_is_committed(source):
    folder = source.write("tools/govbot/pyproject.toml", "").parent
    assert recorded_package(from_folder(folder)) == (str(folder), "it is on this machine")
    commit = source.commit()
    assert recorded_package(from_folder(folder)).spec == f"git+{PUBLIC}@{commit}#subdirectory=tools/govbot"
    shutil.rmtree(source.root / ".git")
    assert recorded_package(from_folder(folder)).obstacle == "it is on this machine"


def test_an_archive_is_named_without_its_credentials():
    record = json.dumps({"url": "https://${USER}:${KEY}@example.com/govbot.whl?sig=1", "archive_info": {}})
    assert recorded_package(record) == ("https://example.com/govbot.whl", None)


def test_with_no_record_it_does_not_guess_a_name():
    package = recorded_package(None)
    assert package.spec == "" and "no record" in package.obstacle


@pytest.mark.parametrize(
    "spec",
    [f"git+{PUBLIC}@v1", f"govbot[postgres] @ git+{PUBLIC}@v1", './tools/it\'s "é": #1 $(id) PATHS_TO_WATCH'],
)
def test_a_package_that_is_given_is_written_as_it_is(repo, spec):
    assert repo.govbot("init", "--ci", "--owner", "@acme/shop", "--package", spec).err == ""
    assert written(repo) == spec
    assert "changes no workflow" in repo.govbot("init", "--ci", "--package", "./other").err
    assert written(repo) == spec


@pytest.mark.parametrize(
    ("spec", "why"),
    [
        ("govbot", "no package index"),
        ("govbot==0.2", "no package index"),
        ("", "no package index"),
        ("git+https://me:hunter2@example.com/govbot", "no credentials"),
        ("govbot @ https://example.com/govbot.whl?token=hunter2", "no credentials"),
        ("./${{ github.token }}", "plain text"),
        ("./a\nb", "plain text"),
    ],
)
def test_a_package_that_is_unsafe_to_commit_is_refused(repo, spec, why):
    refusal = repo.govbot("init", "--ci", "--package", spec, status=2).err
    assert why in refusal and "hunter2" not in refusal
    assert repo.git("status", "--porcelain") == ""


def test_a_package_is_only_for_the_workflows(repo):
    assert "--ci" in repo.govbot("init", "--package", "./govbot", status=2).err
