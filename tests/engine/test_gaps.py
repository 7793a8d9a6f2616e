"""What a run says that it could not check."""

from documents import document

from sitemap_guard.rules.catalog import RULES
from sitemap_guard.rules.needs import Need


def test_a_need_of_rules_that_are_off_is_no_gap(project):
    rules = [x.id for x in RULES.values() if any(Need.MIRROR in y.needs for y in x.scopes)]
    gap = "The URLs' scheme and host were not checked. Set primary-mirror."
    assert gap in project.check(document("/a/")).report["not_checked"]
    off = [f"--rule={rule}=off" for rule in rules]
    assert gap not in project.check(None, *off).report["not_checked"]
