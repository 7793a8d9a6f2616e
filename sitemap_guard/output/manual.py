"""`--list-rules`, `--explain` and docs/rules.md, all from the rules' own declarations."""

import textwrap
from collections.abc import Iterator

from ..catalog import CHAPTER_OF, RULES
from ..checking.rules.rule import Example, Rule

_INTRODUCTION = """\
# Rules

<!-- Written by scripts/make_docs.py from the rules' declarations. -->

`sitemap-guard --explain ID` prints any entry of this page, and [the config](config.md#rules)
changes a rule's level. [The protocol](protocol.md) maps each requirement to its rules.

In an example, a bare URL stands for an entry with that `loc`, and the declaration and root are
left out unless they matter. Square brackets abbreviate: `[50,001 times]` repeats a line, counting
in `[n]`.
"""


def _traits(rule: Rule) -> str:
    return ", ".join(
        [rule.level, *["repaired by --fix"] * rule.repairs, *["stops the reading"] * rule.stops]
    )


def rule_list() -> Iterator[str]:
    for rule in RULES.values():
        summary = rule.summary.replace("`", "")
        yield f"{rule.id:<27} {rule.level:<8}{'fix' * rule.repairs:<4} {summary}"


def _example(example: Example | str) -> str:
    example = Example(example) if isinstance(example, str) else example
    files = [
        ("sitemap.xml", example.sitemap),
        *example.files,
        (".sitemap-guard.yaml", example.config),
    ]
    files = [
        (name, content.removeprefix("[exactly] ").strip("\n") or "[nothing]")
        for name, content in files
        if content
    ]
    if len(files) == 1 and files[0][0] == "sitemap.xml" and not example.options:
        return files[0][1]
    parts = [f"# {name}\n{content}" for name, content in files]
    return "\n\n".join([*parts, *[f"$ sitemap-guard {example.options}"] * bool(example.options)])


def explanation(rule: Rule) -> Iterator[str]:
    yield from (f"{rule.id} ({_traits(rule)})", "")
    yield textwrap.fill(f"{rule.summary}. {rule.reason} {rule.help}", 88)
    for title, example in (("Bad", rule.bad), ("Good", rule.good)):
        yield from ("", f"{title}:", textwrap.indent(_example(example), "    "))
    yield from ("", f"Source: {rule.source}")


def rules_page() -> Iterator[str]:
    yield _INTRODUCTION
    yield from ("| Rule | Default | `--fix` | Fires when |", "|---|---|---|---|")
    for rule in RULES.values():
        link = f"[`{rule.id}`](#{rule.id})"
        yield f"| {link} | {rule.level} | {'yes' * rule.repairs} | {rule.summary} |"
    chapter = None
    for rule in RULES.values():
        if chapter != CHAPTER_OF[rule.id]:
            yield from ("", f"## {(chapter := CHAPTER_OF[rule.id])}")
        yield from ("", f"### {rule.id}", "", f"*{_traits(rule)}* · [source]({rule.source})", "")
        yield textwrap.fill(
            f"{rule.summary}. {rule.reason} {rule.help}", 100, break_on_hyphens=False
        )
        for title, example in (("Bad", rule.bad), ("Good", rule.good)):
            yield from ("", f"{title}:", "", "```text", _example(example), "```")
