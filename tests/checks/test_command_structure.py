"""A suggested `command` check covers every spelling of its command, and nothing else."""

import pytest

from govbot.instructions.adopt.suggest import suggest_check
from tests.checks.support import block, denial

SPELLINGS = {
    "Never force-push": (
        [
            "git push -uf",
            "git push origin +topic",
            "git -C web push --force-with-lease=a:b",
            "sudo git push o -f",
        ],
        [
            "git push origin fix-f",
            "git commit -m 'push -f'",
            "git push -o -f",
            "git fetch -f",
            "git commit -f -m push",
        ],
    ),
    "Never run `rm -rf`": (
        ["rm -r -f a", "rm -fR a", "rm a --force --recursive", "find . -exec /bin/rm -vrf {} +"],
        ["rm -r a", "rm -- -rf", "git rm -rf a", "pnpm rm -rf a"],
    ),
    "Never run `kubectl delete`": (
        ["kubectl -n x delete pod a", "kubectl --context=a --v delete pod"],
        ["kubectl get pod delete", "kubectl -n x logs delete"],
    ),
    "Never run `prisma migrate reset`": (
        [
            "npx -y prisma@5 migrate reset",
            "uv run --with a prisma migrate reset --force",
            "pnpm --filter api exec prisma migrate reset",
            "yarn prisma migrate --schema a reset",
            "npx dotenv -e .env -- node_modules/.bin/prisma migrate reset",
            "uv run bash -c 'ls; prisma migrate reset'",
        ],
        ["npx prisma migrate dev", "pnpm add prisma migrate reset", "echo npx prisma migrate reset"],
    ),
    "Use `uv run pytest`, not `pytest`": (
        ["pytest -q", "python -m pytest", "uv run pytest; pytest", "poetry run pytest"],
        ["uv run pytest -q", "uv run --frozen pytest", "uv add pytest"],
    ),
    "Use uv, not pytest": (["pytest"], ["uv run pytest"]),
    "Use pnpm, not npm": (["npm install"], ["pnpm install", "[[ $x =~ ^(npm|yarn)$ ]] && echo"]),
    "ONLY use uv, NEVER pip": (
        ["pip install x", "pip3 list", "python3 -m pip install x"],
        ["uv pip install x"],
    ),
    "Never use `--no-verify`": (
        ["git commit --no-verify", "git commit -anm x", "git push --no-verify"],
        [
            "rg -- --no-verify docs",
            "git commit -m --no-verify",
            "git commit -mnew",
            "git push -n",
            "echo --no-verify",
        ],
    ),
    "Never run `git push --force`": (["git push -f"], ["git push --force-with-lease"]),
    "Never run `terraform apply -auto-approve`": (
        ["terraform -chdir=a apply --auto-approve"],
        ["terraform apply"],
    ),
}


@pytest.mark.parametrize("words", SPELLINGS)
def test_each_spelling(repo, words):
    check = suggest_check(words)
    repo.commit_rules(block(check.pop("check"), **{name: ", ".join(items) for name, items in check.items()}))
    denied, allowed = SPELLINGS[words]
    assert [line for line in denied + allowed if denial(repo, "Bash", command=line)] == denied


# By `commands` and `allow`: the lines that are refused, and those that are not.
WRITTEN = {
    ("scripts/deploy.sh", None): (
        [
            "./scripts/deploy.sh",
            "sh scripts/deploy.sh",
            "bash -eo pipefail scripts/deploy.sh",
            ". scripts/deploy.sh",
        ],
        ["cat scripts/deploy.sh", "bash -n scripts/deploy.sh", "sh lint.sh scripts/deploy.sh"],
    ),
    ("./scripts/deploy.sh", None): (
        ["scripts/deploy.sh", "bash ./scripts/deploy.sh", "scripts/deploy.sh --help"],
        ["other/deploy.sh"],
    ),
    ("./test", None): (["./test", "sh test"], ["test -f a"]),
    ("python manage.py flush", None): (
        [
            "python3 manage.py flush",
            "python ./manage.py flush",
            "uv run manage.py flush",
            "./manage.py flush",
        ],
        ["python3 manage.py migrate", "grep manage.py flush"],
    ),
    ("python", None): (["python a.py"], ["python3 a.py", "uv run a.py"]),
    ("git push origin main", None): (
        [f"git push origin {ref}" for ref in ("HEAD:main", "main:main", "+main", "a:refs/heads/main")],
        ["git push origin main:topic", "git push origin topic/main"],
    ),
    ("git push --force*", None): (
        ["git push --force", "git push --force-with-lease", "git push -f"],
        ["git push --follow-tags"],
    ),
    ("make deploy", None): (
        ["make ENV=prod deploy", "make build deploy", "make -C web -j 4 build deploy"],
        ["make build", "make -C deploy build", "make build TARGET=deploy"],
    ),
    ("make -C prod deploy", None): (["make deploy -Cprod"], ["make -C test deploy"]),
    ("gh api -X DELETE", None): (["gh api repos/a -X DELETE"], ["gh api repos/a"]),
    ("cargo publish", None): (["cargo +nightly publish"], ["cargo +nightly test publish"]),
    ("prisma migrate reset", None): (
        [
            f"{runner} prisma migrate reset"
            for runner in (
                "yarn run",
                "yarn workspace db",
                "yarn workspace db run",
                "npm exec -w db --",
                "pnpm -w exec",
            )
        ],
        ["npx prisma migrate dev --name reset", "yarn workspace db add prisma migrate reset"],
    ),
    ("alembic downgrade", None): (
        [
            "uv run --only-group db alembic downgrade -1",
            "uv run --with-requirements r.txt alembic downgrade -1",
            "doppler run -c dev -- alembic downgrade -1",
            "mise exec python@3 -- alembic downgrade -1",
            "uv run bash -lc 'alembic downgrade -1'",
        ],
        ["uv run --frozen echo alembic downgrade", "uv run echo -- alembic downgrade"],
    ),
    ("pytest", None): (
        ["python3 -u -m pytest", "python -W error -m pytest", "python -um pytest", "python -mpytest"],
        ["python a.py -m pytest", "python -c pytest", "python -u -m pip show pytest"],
    ),
    ("pip install", None): (
        ["pip3.12 install x", "python -I -m pip install x", "pip install x --log --help"],
        ["pip install --help", "python3 -m pip install --help", "pipx install x"],
    ),
    ("kubectl delete", None): (["kubectl delete pod a"], ["kubectl delete --help"]),
    ("docker run", None): (["docker run image --help"], ["docker run --help"]),
    ("git tag -d", None): (["git tag --delete v1"], ["git tag v1 -m -d"]),
    ("git switch|rm|worktree --force", None): (
        ["git switch -f a", "git rm -f a", "git worktree remove -f a"],
        ["git switch a"],
    ),
    ("git checkout --", None): (["git checkout -- a"], ["git checkout main", "git checkout -b topic"]),
    ("git checkout -- .", None): (["git checkout -- .", "git checkout ./"], ["git checkout -- a"]),
    ("--no-verify", None): (
        ["X=1 git -C x commit -n", "uv run git push --no-verify", "uv run --no-verify a b"],
        [
            "grep -r '--no-verify' .",
            "git grep -e --no-verify",
            "git -C x commit -m '--no-verify'",
            "X=1 git commit -m '--no-verify'",
            "sudo /usr/bin/git commit -m '--no-verify'",
        ],
    ),
    ("rm -rf", "rm -rf node_modules"): (
        ["rm -rf src", "rm -rf node_modules src", "sudo rm -rf src node_modules"],
        ["rm -rf ./node_modules", "rm -rf node_modules/", "rm -rf node_modules ./node_modules"],
    ),
    ("rm -rf ./*", None): (["rm -rf ./*"], ["rm -rf build"]),
    ("git clean -fd", "git clean -n"): (
        ["git clean -fd", "git clean -fd -e -n"],
        ["git clean -fd --dry-run"],
    ),
    ("npm publish", None): (["npm -s publish", "npm -w run publish"], ["npm -s run publish"]),
}


@pytest.mark.parametrize(("commands", "allow"), WRITTEN)
def test_each_spelling_of_a_written_command(repo, commands, allow):
    repo.commit_rules(block("command", commands=f"`{commands}`", allow=allow))
    denied, allowed = WRITTEN[commands, allow]
    assert [line for line in denied + allowed if denial(repo, "Bash", command=line)] == denied


@pytest.mark.parametrize("joiner", [" or ", " and ", " "])
def test_commands_without_a_comma_between_them_are_named(repo, joiner):
    repo.commit_rules(block("command", commands=f"`git push --force`{joiner}`rm -rf`"))
    assert "not one plain command" in repo.govbot("lint", status=1).out


def test_a_pattern_does_not_look_through_a_runner(repo):
    repo.commit_rules(block("command", pattern="^(pytest|npm)"))
    lines = ("pytest", "uv run pytest", "if [[ $x =~ ^(npm|yarn)$ ]]; then :; fi", "[[ $(npm -v) ]]")
    assert [bool(denial(repo, "Bash", command=line)) for line in lines] == [True, False, False, True]


def test_in_powershell_a_backslash_is_plain(repo):
    repo.commit_rules(block("command", commands="npm"))
    assert not denial(repo, "PowerShell", command='Get-ChildItem "C:\\shop\\"')
    assert "forbids this command" in denial(repo, "PowerShell", command='cd "C:\\shop\\"; npm.exe i `\n -g')


def test_a_pattern_written_as_a_command_is_named(repo):
    repo.commit_rules(block("command", commands="^npm"))
    assert "use `pattern`" in repo.govbot("lint", status=1).out
