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
