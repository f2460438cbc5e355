import pytest
from rich.cells import cell_len

from tests.support.dashboard import dashboard
from tests.support.repo import TODAY, Repo, ago, receipt, rule, span

SLUG = "forbidden/no-print"
NASTY = "[/keep] [bold]x \x1b[31m 漢字 $primary"


def failing(day, detail="", violations=1, **more):
    reason = {"rule": SLUG, "result": "fail", "violations": violations, "detail": detail}
    return receipt(day, reasons=[reason], **more)


@pytest.fixture
def repo(repo):
    repo.commit_rules(rule(), day=ago(200))
    return repo


async def opened(repo, **options):
    """What the dashboard says of the newest violation."""
    async with dashboard(repo.root, **options) as user:
        await user.sees("no-print")
        await user.press("v")
        return user.text


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_a_violation_opens_with_its_commit_and_lines_and_all_of_it_stays_text(repo, size):
    repo.git("checkout", "-qb", "fix/$primary")
    repo.write("[b]a.py", f"quiet()\nprint('{NASTY}')\nprint(2)\n")
    sha = repo.commit(ago(2), NASTY)
    whose = {"agent": "claude", "model": "opus[b]", "input_identity": f"git:{sha}"}
    repo.ingest([failing(ago(1), "[b]a.py:2", 2, **whose)])
    async with dashboard(repo.root, size) as user:
        await user.press("v")
        for fact in (f"Commit {sha[:10]} by Tester", "Subject [/keep] [bold]x", "Branch fix/$primary"):
            assert fact in user.text
        assert "Agent claude" in user.text and "Model opus[b]" in user.text
        assert "[b]a.py:2 print('[/keep] [bold]x" in user.text and "[b]a.py:3 print(2)" in user.text
        assert "quiet()" not in user.text and "\x1b" not in user.text
        assert {cell_len(line) for line in user.lines} == {size[0]}
    assert not any(b"print(2)" in file.read_bytes() for file in (repo.root / ".govbot").glob("govbot.db*"))


async def test_a_branch_that_ci_judged_whole_is_found_before_and_after_its_merge(repo):
    repo.git("checkout", "-qb", "topic")
    repo.write("a.py", "print('early')\n")
    repo.commit(ago(3))
    repo.write("b.py", "quiet()\n")
    repo.commit(ago(2), "Finish the topic")
    repo.govbot("check", "--base", "main", status=None)
    assert "a.py:1 print('early')" in await opened(repo)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "topic", "-m", "Merge the topic")
    text = await opened(repo)
    assert "Branch main, topic Merged in Merge the topic" in text and "a.py:1 print('early')" in text


async def test_uncommitted_work_is_not_shown_as_the_lines_of_the_commit_under_it(repo):
    repo.write("a.py", "innocent()\nprint('older')\n")
    repo.commit(ago(2))
    repo.write("a.py", "print('new')\ninnocent()\nprint('older')\n")
    repo.govbot("check", status=None)
    text = await opened(repo)
    assert "first at a.py:1" in text and "not yet committed" in text
    assert "innocent" not in text and "older" not in text


@pytest.mark.parametrize(
    ("about", "says"),
    [
        ({"session": "abc123", "agent": "codex"}, "an agent's attempt in a session, not a commit"),
        ({"input_identity": f"git:{'a' * 40}"}, "This commit is not in this clone"),
        ({"input_identity": "git:HEAD"}, "This commit is not in this clone"),
        ({}, "The report does not name a commit"),
    ],
)
async def test_it_says_why_there_are_no_lines(repo, about, says):
    repo.write("a.py", "print('unrelated')\n")
    repo.commit(ago(2))
    repo.ingest([failing(ago(1), "a.py:1", **about)])
    text = await opened(repo)
    assert says in text and "unrelated" not in text


async def test_a_shallow_clone_does_not_take_a_whole_file_for_the_change(repo, tmp_path):
    repo.write("a.py", "print('there')\n")
    sha = repo.commit(ago(2))
    clone = Repo(tmp_path / "shallow", f"file://{repo.root}", "--depth=1")
    clone.git("remote", "remove", "origin")
    clone.ingest([failing(ago(1), "a.py:1", input_identity=f"git:{sha}")])
    assert "has only part of the history" in await opened(clone)


async def test_a_check_that_runs_a_command_is_not_run_again(repo):
    sha = repo.commit_rules(rule(check="run", pattern=None, run="touch ran"), day=ago(9))
    repo.ingest([failing(ago(1), "exit 1", input_identity=f"git:{sha}")])
    assert "cannot run this kind of check" in await opened(repo)
    assert not (repo.root / "ran").exists()


async def test_every_violation_can_be_reached_by_keys_or_a_click(repo):
    repo.ingest([failing(ago(days), f"a.py:{days}") for days in range(1, 151)])
    async with dashboard(repo.root, (200, 50)) as user:
        await user.press("enter")
        await user.click("a.py:3")
        assert "3 of 150 runs" in user.text and "first at a.py:3 " in user.text
        await user.press("pagedown", "end")
        assert "150 of 150 runs" in user.text and "first at a.py:150" in user.text
        await user.press("enter", "home")
        assert "150 of 150 runs" in user.text
        await user.press("escape")
        assert "Recent violations" in user.text


async def test_errors_show_their_causes(repo):
    def erring(day, cause):
        return receipt(day, reasons=[{"rule": SLUG, "result": "error", "detail": cause}])

    repo.ingest([erring(ago(9), "[/keep]"), *(erring(day, "timed out") for day in span(ago(4), ago(2)))])
    async with dashboard(repo.root, (200, 50)) as user:
        await user.press("enter")
        assert f"timed out · 3 runs, most recently on {ago(2)}" in user.text and "took too long" in user.text
        assert "[/keep] · 1 run" in user.text


async def test_rates_by_agent_and_model_are_on_the_page_and_in_show(repo):
    def session(number, model, **more):
        return receipt(TODAY, session=f"{number:016x}", agent="claude", model=model, **more)

    opus = [session(0, "opus[b]", fail=[SLUG]), *(session(n, "opus[b]") for n in range(4))]
    repo.ingest([*opus, session(9, "haiku"), failing(TODAY), receipt(TODAY)])
    rates = ("claude with opus[b] broke it in 1 of 4 runs (25.0%)", "haiku broke it in 0 of 1 run (0.0%)")
    shown = repo.govbot("show", SLUG).out
    async with dashboard(repo.root, (200, 50)) as user:
        await user.press("enter")
        assert all(rate in user.text and rate in shown for rate in rates)


async def test_a_rule_is_compared_before_and_after_it_was_written(repo):
    repo.commit_rules(rule(created_at=ago(15)), day=ago(30))
    for days, code in ((20, "print(1)"), (10, "quiet()")):
        repo.write(f"{days}.py", f"{code}\n")
        repo.commit(ago(days))
    repo.govbot("backtest", "--save")
    async with dashboard(repo.root, (200, 50)) as user:
        await user.press("enter")
        assert "broke it: 1 of 1 (100.0%) before" in user.text and str(ago(15)) in user.text
