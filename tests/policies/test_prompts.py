import pytest

from govbot.policy import Policy, PolicyError, render
from tests.policies.test_values import POLICY, READER, problems, refunds
from tests.support.repo import rule

MORE = 'lands = ["NO", "SE"]\ntrap = "${refunds.low}"\n'
PROMPT = "Up to $${refunds.low} in ${ refunds.lands }.\r\n${refunds.trap} ${HOME} \\${a.b} ${{ a.b }}\té"
FILLED = "Up to $100 in NO, SE.\r\n${refunds.low} ${HOME} ${a.b} ${{ a.b }}\té"


def test_the_command_and_the_api_fill_a_prompt_alike(repo):
    policy = Policy(repo.write(POLICY, refunds(more=MORE)))
    repo.write("policy/unrelated.toml", "broken = ")
    repo.write("prompt.md", PROMPT)
    assert repo.govbot("policy", "render", "prompt.md").out == FILLED
    assert repo.govbot("policy", "render", "-", "--json", stdin=PROMPT.encode()).json == {"text": FILLED}
    assert policy.render(PROMPT) == FILLED
    other = Policy(repo.write("policy/other.toml", refunds(7)))
    assert render("${other.low} ${refunds.low}", policy, other) == "7 100"


def test_a_name_that_no_policy_holds_is_refused(repo):
    policy, text = Policy(repo.write(POLICY, refunds())), "${refunds.low}\n${refunds.lwo} ${spend.nosuch}"
    repo.write("prompt.md", text)
    ran = repo.govbot("policy", "render", "prompt.md", status=2)
    assert not ran.out and "spend.nosuch" in ran.err
    assert "prompt.md:2: no policy holds the value refunds.lwo. Did you mean refunds.low?" in ran.err
    with pytest.raises(PolicyError, match=r"spend\.nosuch"):
        policy.render(text)
    assert "cannot be read" in repo.govbot("policy", "render", "gone.md", status=2).err


def errors(repo, status):
    return [cause for level, cause in problems(repo, status) if level == "error"]


@pytest.mark.parametrize("path", ["AGENTS.md", "prompts/support.txt", "bot/answer.prompt"])
def test_lint_finds_an_unknown_value_in_a_prompt(repo, path):
    repo.write(POLICY, refunds())
    repo.commit_rules(READER)
    repo.write(path, "Spend up to ${spend.nosuch}.\n\nRefund `${refunds.nosuch}`, or ${refunds.low}.\n")
    assert errors(repo, 1) == [f"no policy holds the value {name}.nosuch" for name in ("spend", "refunds")]


def test_shell_and_template_text_never_fails_lint(repo):
    repo.write(POLICY, refunds())
    repo.commit_rules(READER)
    text = "Use ${HOME}, ${matrix.os}, `${run.id}` and \\${refunds.text}.\n\n```js\n`${refunds.total}`\n```\n"
    repo.write("AGENTS.md", text)
    repo.write("CHANGELOG.md", "We removed ${refunds.old}.")
    assert errors(repo, 0) == []


def test_a_value_that_only_a_prompt_reads_is_in_use(repo):
    repo.write(POLICY, refunds(more="[eu]\nmost = 1"))
    repo.write("prompts/support.md", "${refunds.eu}")
    repo.commit_rules(rule())
    assert problems(repo, 0) == [("warning", "nothing reads refunds.low")]
