import pytest

from tests.support.repo import rule


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("sqlite://", "names no file"),
        ("sqlite:///", "names no file"),
        ("sqlite://govbot.db", "names no file"),
        ("sqlite://data/govbot.db", "names no file"),
        ("sqlite:///:memory:", "must name a file"),
        ("sqlite:///file:a?mode=memory&uri=true", "must name a file"),
        ("sqlite:///a.db?timeout=soon", "no options"),
        ("sqlite:///missing/a.db", "folder does not exist"),
        ("sqlite:///.", "is a folder"),
        ("govbot.db", "cannot be read"),
        ("postgresql://me:SECRET@127.0.0.1:port/a", "cannot be read"),
        ("postgresql://me:SECRET@/a?host=127.0.0.1&port=x", "cannot be read"),
        ("mysql://me:SECRET@127.0.0.1/a", "cannot use"),
    ],
)
def test_a_url_that_cannot_work_is_named_with_its_cause(repo, monkeypatch, url, cause):
    repo.commit_rules(rule())
    monkeypatch.setenv("GOVBOT_DATABASE_URL", url)
    said = repo.govbot("run", status=2).err
    assert cause in said and "GOVBOT_DATABASE_URL" in said and "SECRET" not in said


@pytest.mark.parametrize("url", ["sqlite:///~/a.db", "sqlite+aiosqlite:///~/a.db", " SQLITE:///~/a.db\n"])
def test_other_spellings_of_a_file(repo, monkeypatch, tmp_path, url):
    repo.commit_rules(rule())
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GOVBOT_DATABASE_URL", url)
    repo.govbot("run")
    assert (tmp_path / "a.db").exists()


@pytest.mark.parametrize("scheme", ["postgresql", "postgres", "postgresql+psycopg2", "postgresql+asyncpg"])
def test_postgresql_is_reached_whichever_driver_is_named(repo, postgres, monkeypatch, scheme):
    repo.commit_rules(rule())
    monkeypatch.setenv("GOVBOT_DATABASE_URL", f"{scheme}://{postgres.partition('://')[2]}")
    repo.govbot("run")
    assert repo.govbot("health", "--json").json["healthy"]
