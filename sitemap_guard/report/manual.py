"""`--list-rules`, `--explain` and docs/rules.md, all from the rules' own declarations."""

import textwrap
from collections.abc import Iterator

from ..rules.catalog import CHAPTERS, RULES
from ..rules.rule import Example, Rule
from ..sentences import say
from .plain_rules import plain_rule

_INTRODUCTION = """\
# Rules

<!-- Written by scripts/make_docs.py from the rules' declarations. -->

`sitemap-guard --explain ID` prints any entry of this page, and [the config](config.md#rules)
changes a rule's level. [The protocol](protocol.md) maps each requirement to its rules.

In an example, a bare URL stands for an entry with that `loc`, and the declaration and root are
left out unless they matter. Square brackets abbreviate: `[50,001 times]` repeats a line, counting
in `[n]`; `[today]` is today's date and `[server]` a web server's URL; `[index]`, `[packed]` and
`[exactly]` make a file an index, gzip, or just the text shown. A `[committed]` file was
committed to git today.
"""


def _traits(rule: Rule) -> str:
    traits = [rule.level]
    if rule.repairs:
        traits.append(say("repaired by --fix"))
    if rule.stops:
        traits.append(say("stops the reading"))
    return ", ".join(traits)


def rule_list() -> Iterator[str]:
    for rule in RULES.values():
        summary = say(rule.summary).replace("`", "")
        yield f"{rule.id:<27} {rule.level:<8}{'fix' if rule.repairs else '':<4} {summary}"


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
    if [name for name, _ in files] == ["sitemap.xml"] and not example.options:
        return dict(files)["sitemap.xml"]
    parts = [f"# {name}\n{content}" for name, content in files]
    if example.options:
        parts.append(f"$ sitemap-guard {example.options}")
    return "\n\n".join(parts)


def explanation(rule: Rule) -> Iterator[str]:
    plain = plain_rule(rule.id)
    yield from (f"{rule.id} ({_traits(rule)})", "", plain.title)
    yield textwrap.fill(say("Why it matters: {why}", why=plain.why), 88)
    yield textwrap.fill(say("What to do: {action}", action=plain.action), 88)
    yield from ("", textwrap.fill(_description(rule), 88))
    for title, example in ((say("Bad:"), rule.bad), (say("Good:"), rule.good)):
        yield from ("", title, textwrap.indent(_example(example), "    "))
    yield from ("", say("Source: {url}", url=rule.source))


def _description(rule: Rule) -> str:
    return f"{say(rule.summary)}. {say(rule.reason)} {say(rule.help)}"


def rules_page() -> Iterator[str]:
    yield _INTRODUCTION
    yield from ("| Rule | Default | `--fix` | Fires when |", "|---|---|---|---|")
    for rule in RULES.values():
        link = f"[`{rule.id}`](#{rule.id})"
        yield f"| {link} | {rule.level} | {'yes' if rule.repairs else ''} | {rule.summary} |"
    for chapter, rules in CHAPTERS.items():
        yield from ("", f"## {chapter}")
        for rule in rules:
            yield from _section(rule)


def _section(rule: Rule) -> Iterator[str]:
    yield from ("", f"### {rule.id}", "", f"*{_traits(rule)}* · [source]({rule.source})", "")
    yield textwrap.fill(_description(rule), 100, break_on_hyphens=False)
    for title, example in (("Bad", rule.bad), ("Good", rule.good)):
        yield from ("", f"{title}:", "", "```text", _example(example), "```")
