"""What holds for every rule. Each chapter's own tests run the bad examples."""

import importlib
import pkgutil
from collections import Counter

import pytest

from examples import run_example
from sitemap_guard import rules
from sitemap_guard.rules.catalog import CHAPTERS, RULES
from sitemap_guard.rules.rule import Rule


def test_no_id_is_used_twice():
    ids = Counter(rule.id for chapter in CHAPTERS.values() for rule in chapter)
    assert [name for name, count in ids.items() if count > 1] == []


def test_every_rule_is_listed():
    modules = pkgutil.walk_packages(rules.__path__, f"{rules.__name__}.")
    values = (x for module in modules for x in vars(importlib.import_module(module.name)).values())
    declared = [value for value in values if isinstance(value, Rule)]
    assert [rule.id for rule in declared if RULES.get(rule.id) is not rule] == []


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_good_example_is_clean(project, server, rule):
    run = run_example(project, server, rule, rule.good)
    assert (run.status, run.findings) == (0, [])


REPAIRED = [rule.id for rule in RULES.values() if rule.repairs]


@pytest.mark.parametrize("name", REPAIRED)
def test_a_rule_that_promises_a_repair_makes_it(project, server, name):
    run = run_example(project, server, RULES[name], RULES[name].bad, "--fix")
    assert (run.status, run.findings) == (1, [])
