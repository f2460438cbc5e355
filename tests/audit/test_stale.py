import shutil

import pytest

from tests.support.repo import RULES, Repo, govbot, rule

FILES = {
    "docs/setup.md": "How to set up.\n",
    "docs/api/index.md": "The API.\n",
    "src/pay.py": "def charge_card(amount):\n    return amount\n\n\nLIMIT = 1\n",
    "src/main.py": "from lib import fetch_json\n\n# Written for OldClient.\nfetch_json()\n",
    "package.json": '{\n"scripts": {\n"lint": "eslint src",\n"vitest": "vitest run"\n}\n}\n',
    "Makefile": "check: build\n\tpytest\n\nbuild:\n\tcc main.c\n",
}


def start(repo, text, name="AGENTS.md", files=FILES):
    for path, content in {**files, name: text}.items():
        repo.write(path, content)
    repo.commit("2026-01-05")


def remove(repo, *paths):
    repo.git("rm", "-rq", *paths)
    return repo.commit("2026-02-03", "Clear things out")


def move(repo, old, new):
    (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
    repo.git("mv", old, new)
    return repo.commit(message="Move things")


def stale(repo, *arguments):
    findings = repo.govbot("audit", "--json", *arguments).json["findings"]
    return [finding for finding in findings if finding["type"] == "stale"]


def names(repo):
    return [finding["reference"] for finding in stale(repo)]


def test_it_names_the_commit_comes_first_and_writes_nothing(repo):
    start(repo, "Delete stale branches.\n\nUpdate `docs/` with each change.\n")
    commit = remove(repo, "docs")
    repo.commit(message="Something later")
    before = sorted(repo.root.rglob("*"))
    [found] = stale(repo)
    assert (found["path"], found["line"], found["reference"]) == ("AGENTS.md", 3, "docs/")
    assert (found["removed_by"], found["moved_to"], found["is_only_subject"]) == (commit, None, True)
    text = repo.govbot("audit", "--strict", status=1).out
    assert text.startswith(
        f"AGENTS.md:3  stale  {found['id']}\n  Update `docs/` with each change.\n"
        f"  `docs/` was removed by {commit[:10]} on 2026-02-03.\n  “Clear things out”\n"
    )
    assert "2 findings in 1 file (1 stale, 1 vague)." in text
    result = repo.govbot("audit", "--format=sarif").json["runs"][0]["results"][0]
    assert result["ruleId"] == "stale" and commit[:10] in result["message"]["text"]
    assert sorted(repo.root.rglob("*")) == before


def test_what_is_stale_and_what_is_not(repo):
    found = {
        "See [the guide](docs/setup.md#install).": "docs/setup.md",
        "Read docs/api/index.md first.": "docs/api/index.md",
        "Never edit `docs/api/`.": "docs/api/",
        "Never read `docs/api/`.": "docs/api/",
        "Keep `docs/**/*.md` short.": "docs/**/*.md",
        "Run `npm run lint` before you push.": "npm run lint",
        "```sh\nmake check\n```": "make check",
        "Payments go through charge_card.": "charge_card",
        "The client is built on `fetch_json`.": "fetch_json",
    }
    quiet = [
        "Read `notes/never.md`, and call `made_up_name()`.",
        "Do not call `charge_card`.",
        "Logs go to `docs/<name>.md`, and https://example.com/docs/setup.md has more.",
        "`pay.py` was removed last year.",
        "If `src/main.py` exists, read it.",
        "Use `fetch_json()` for requests.",
        "Name things well, e.g. `charge_card`.",
        "`OldClient` is the client.",
        "Create `src/pay.py` for payments.",
        "Ask the `charge_card` tool.",
        "They are in [`docs/api/`](https://example.com/handbook).",
        "`package.json` is not committed.",
        "Skip `AGENTS.md` and `agents.md`.",
        "<!-- docs/setup.md -->",
        "Always make check marks green.",
    ]
    start(repo, "\n\n".join([*found, *quiet]))
    remove(repo, *FILES)
    repo.write("CHANGELOG.md", "Took out charge_card.")
    repo.commit()
    assert names(repo) == list(found.values())


@pytest.mark.parametrize(
    ("text", "later"),
    [
        ("Call `charge_card`.\n\n```py\ndef charge_card():\n    pass\n```", {}),
        ("Call `charge_card`.", {"lib/other.py": "charge_card = None"}),
        ("Read `docs/api/`.", {".gitignore": "!\napi/\n"}),
        ("Read `docs/api/`.", {"docs/.gitignore": "api/*"}),
        ("Import `src/pay`.", {"src/pay.ts": "1"}),
        ("Run `pnpm vitest`.", {"package.json": '{"devDependencies": {"vitest": "1"}}'}),
        ("Run `make check`.", {"Makefile": "TASKS = check build\n$(TASKS):\n\t./do $@\n"}),
        ("Run `make check`.", {"tasks.mk": "che%:\n\t./do $@\n"}),
    ],
)
def test_a_name_that_is_defined_ignored_or_still_there_is_not_stale(repo, text, later):
    start(repo, text + "\n\nRead `src/main.py`.")
    remove(repo, *FILES)
    for path, content in later.items():
        repo.write(path, content)
    assert names(repo) == ["src/main.py"]
    repo.commit()
    assert names(repo) == ["src/main.py"]


def test_a_name_written_after_its_removal_is_meant(repo):
    start(repo, "Hello.")
    remove(repo, "docs", "src")
    repo.write("AGENTS.md", "Think of `docs/` and `charge_card`.")
    assert names(repo) == []
    repo.commit()
    assert names(repo) == []


def test_links_and_submodules_hide_what_they_hold(repo):
    start(repo, "Read `docs/setup.md`, `src/pay.py`, `src/` and `Makefile`.")
    commit = remove(repo, "docs", "src", "Makefile")
    (repo.root / "docs").symlink_to("../handbook")
    repo.git("add", "docs")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},src")
    repo.git("commit", "-m", "Keep them elsewhere")
    assert names(repo) == ["Makefile"]


@pytest.mark.parametrize(
    ("name", "text", "moves", "moved_to"),
    [
        ("AGENTS.md", "Read `./docs/api/`.", [("docs", "guide")], "./guide/api/"),
        ("AGENTS.md", "Read `docs/*.md`.", [("docs", "guide")], "guide/*.md"),
        ("AGENTS.md", "Read `src/pay.py`.", [("src", "lib"), ("lib/pay.py", "lib/bill.py")], "lib/bill.py"),
        ("AGENTS.md", "Read `src/pay.py`.", [("src", "server/src")], "server/src/pay.py"),
        ("AGENTS.md", "Read `src/pay.py`.", [("src", "lib"), ("lib/pay.py", "my pay.py")], None),
        ("AGENTS.md", "Read `docs/`, not `mydocs/`.", [("docs", "guide")], None),
        ("docs/AGENTS.md", "Read `api/index.md`.", [("docs/api", "docs/ref")], "ref/index.md"),
        ("docs/AGENTS.md", "Read [this](../src/pay.py).", [("src", "lib")], "../lib/pay.py"),
        ("docs/AGENTS.md", "Read `setup.md`.", [("docs/setup.md", "start.md")], "start.md"),
        ("docs/AGENTS.md", "Read `api/`.", [("docs", "guide"), ("guide/api", "guide/ref")], "ref/"),
    ],
)
def test_a_moved_path_is_spelled_to_fit_its_line(repo, name, text, moves, moved_to):
    start(repo, text, name)
    commits = [move(repo, old, new) for old, new in moves]
    [found] = stale(repo)
    assert (found["moved_to"], found["is_only_subject"]) == (moved_to, False)
    assert found["removed_by"] == commits[-1 if text == "Read `api/`." else 0]


def test_a_path_may_start_from_a_folder_that_the_file_names(repo):
    start(repo, "Work in the server folder. Read `src/pay.py`.")
    move(repo, "src", "server/src")
    assert names(repo) == []


def test_renamed_scripts_targets_and_symbols_give_their_new_names(repo):
    start(repo, "Run `npm run lint` and `make check`, then call `charge_card`.")
    for path, old, new in [
        ("package.json", '"lint"', '"lint:all"'),
        ("Makefile", "check", "verify"),
        ("src/pay.py", "charge_card", "take_payment"),
    ]:
        repo.write(path, FILES[path].replace(old, new))
    repo.commit()
    assert [one["moved_to"] for one in stale(repo)] == ["npm run lint:all", "make verify", "take_payment"]
    remove(repo, "src")
    assert stale(repo)[2]["moved_to"] is None


def test_the_wrong_case_needs_no_history(repo):
    start(repo, "Read `Docs/SETUP.md`.")
    shutil.rmtree(repo.root / ".git")
    [found] = stale(repo)
    assert (found["moved_to"], found["removed_by"], found["is_only_subject"]) == (
        "docs/setup.md",
        None,
        False,
    )


def test_a_passage_is_only_about_what_is_gone_if_nothing_else_is_left_of_it(repo):
    passages = {
        "Run `make check` before you push.": True,
        "Always call `charge_card()`.": True,
        "Update `docs/` and `README.md`.": False,
        "Run `mdlint docs/`.": False,
        "Keep commits small. See `docs/`.": False,
        "Keep commits small (see `docs/`).": False,
        "Requests time out in `fetch_json`.": False,
        "| Guides | `docs/` |\n|---|---|": False,
    }
    start(repo, "\n\n".join(passages))
    remove(repo, *FILES)
    assert [finding["is_only_subject"] for finding in stale(repo)] == list(passages.values())


@pytest.mark.parametrize(
    ("line", "is_its_own"),
    [
        ("async listThreads(first: number, done: () => void): Promise<void> {", True),
        ('listThreads(first = 100, order = "new") {', True),
        ("listThreads(first: 100) {", False),
        ("listThreads(after: $cursor) {", False),
        ('listThreads("open") {', False),
        ("listThreads(function () {", False),
    ],
)
def test_a_name_that_was_only_called_may_be_another_service_s(repo, line, is_its_own):
    start(repo, "Get the ids from `listThreads`.", files={"src/threads.js": f"{line}\n}}\n"})
    remove(repo, "src")
    assert names(repo) == ["listThreads"] * is_its_own


def test_a_name_that_code_only_spoke_of_was_never_the_code_s(repo):
    start(repo, "`NEEDS_WORK` ends a task.", files={"src/lint.py": 'say("End with `NEEDS_WORK`.")\n'})
    remove(repo, "src")
    assert names(repo) == []


def test_words_are_followed_to_another_file_and_a_removal_into_its_merge(repo):
    start(repo, "Read `docs/`, and call `charge_card`.", "CLAUDE.md")
    repo.git("switch", "-c", "tidy")
    commit = remove(repo, "docs", "src")
    repo.commit(message="More on the branch")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-edit", "tidy")
    move(repo, "CLAUDE.md", "AGENTS.md")
    assert [finding["removed_by"] for finding in stale(repo)] == [commit, commit]


def test_a_symbol_is_removed_by_the_commit_that_takes_its_last_copy(repo):
    start(repo, "Call `charge_card`.")
    repo.write("lib/copy.py", FILES["src/pay.py"])
    repo.commit()
    remove(repo, "src")
    commit = remove(repo, "lib")
    assert [finding["removed_by"] for finding in stale(repo)] == [commit]


def test_rules_that_no_instruction_states_are_read_too(repo):
    quoted = rule("forbidden/b", "Read `src/pay.py`.", stated_in="AGENTS.md")
    start(repo, "# Rules\n\n" + rule(text="Read `docs/`.", paths="src/main.py") + quoted, RULES)
    remove(repo, "docs/api", "src")
    repo.write(RULES, repo.read())
    assert names(repo) == []
    repo.write(RULES, repo.read().replace("`docs/`", "`Makefile`"))
    repo.commit()
    remove(repo, "Makefile")
    assert [(one["path"], one["reference"]) for one in stale(repo)] == [(RULES, "Makefile")]


def test_one_dismissal_covers_a_name_in_its_file_however_the_words_change(repo):
    start(repo, "Call `charge_card`.\n\nTest `charge_card`.")
    remove(repo, "src")
    first, _ = stale(repo)
    assert "AGENTS.md:1, 3  stale" in repo.govbot("audit").out
    repo.govbot("audit", "--dismiss", first["id"], "--reason", "charge_card is coming back", "--strict")
    repo.write("AGENTS.md", "Hello.\n\nAlways call `charge_card`.")
    repo.commit()
    result = repo.govbot("audit", "AGENTS.md", "--json").json
    assert (result["findings"], result["dismissed"][0]["id"]) == ([], first["id"])


def test_a_shallow_clone_says_what_it_cannot_know(repo, tmp_path):
    start(repo, "Read `docs/` and `src/pay.py`.")
    remove(repo, "docs")
    remove(repo, "src")
    shallow = Repo(tmp_path / "shallow", repo.root.as_uri(), "--depth=2")
    assert names(shallow) == ["src/pay.py"]
    assert (
        "shallow, so govbot cannot tell whether the repository ever had 1 name" in shallow.govbot("audit").err
    )


def test_files_that_git_lacks_are_passed_over_and_said(repo):
    start(repo, "Read `docs/`, and call `charge_card` or `made_up_name`.")
    remove(repo, "docs")
    blob = repo.git("rev-parse", "HEAD:src/pay.py")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert names(repo) == ["docs/"]
    assert "git could not read 1 file" in repo.govbot("audit").err


def test_outside_git_it_says_so_and_gives_the_rest(tmp_path):
    (tmp_path / "AGENTS.md").write_text("- Never edit `docs/` by hand.\n- Never edit `docs/` by hand.\n")
    ran = govbot(tmp_path, "audit")
    assert "This repeats `AGENTS.md:1`." in ran.out and "no git history" in ran.err
