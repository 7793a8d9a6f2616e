"""The dates of tracked files."""

import os

from sitemap_guard.project.git import last_changes

FIRST, SECOND = "2026-01-10T23:00:00+05:00", "2026-02-01T08:00:00-03:00"


def test_each_tracked_file_has_the_date_of_its_last_commit(project, monkeypatch):
    for setting in (
        "log.showRoot=false",
        "log.follow=true",
        "diff.renames=true",
        "color.ui=always",
    ):
        project.git("config", *setting.split("="))
    names = ["@home.html", "чай/D", "changed.html", "old.html", "deleted.html", "../other.html"]
    monkeypatch.setenv("GIT_COMMITTER_DATE", FIRST)
    project.commit({f"[site]/{name}": name for name in names})
    os.remove("[site]/deleted.html")
    os.rename("[site]/old.html", "[site]/new.html")
    monkeypatch.setenv("GIT_COMMITTER_DATE", SECOND)
    project.commit({"[site]/changed.html": ""})
    project.git("branch", "grafted")
    project.write({"[site]/deleted.html": "", "[site]/untracked.html": ""})
    folder = project.path / "[site]"
    dates = {"@home.html": FIRST, "чай/D": FIRST, "changed.html": SECOND, "new.html": SECOND}
    assert last_changes(str(folder)) == {str(folder / name): x for name, x in dates.items()}
    assert len(last_changes(str(project.path))) == 5


def test_there_are_no_dates_without_a_commit_a_repository_or_git(project, monkeypatch):
    assert last_changes(str(project.path)) == last_changes(str(project.path.parent)) == {}
    project.commit({"index.html": ""})
    monkeypatch.setenv("PATH", "")
    assert last_changes(str(project.path)) == {}
