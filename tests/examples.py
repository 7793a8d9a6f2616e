"""Run a rule's examples. `written` is what their notation means."""

import re
from datetime import date

from documents import DECLARATION, document, packed

from sitemap_guard.rules.rule import Example


def number(text):
    return int(text.replace(",", ""))


def written(name, content, server):
    content = content.replace("[today]", str(date.today())).replace("[server]", server)
    content = re.sub(r"\[([\d,]+) letters]", lambda found: "a" * number(found[1]), content)
    content = re.sub(r"\[([\d,]+) spaces]", lambda found: " " * number(found[1]), content)
    content = content.replace("[blank line]", "").removeprefix("[committed] ")
    content = re.sub(r"\[U\+(\w+)]", lambda found: chr(int(found[1], 16)), content)
    how, content = re.fullmatch(r"(?:\[(exactly|index|packed.*?)] )?(.*)", content, re.S).groups("")
    content = re.sub(
        r"\[([\d,]+) times] (.*)",
        lambda found: "\n".join(found[2].replace("[n]", f"p{n}") for n in range(number(found[1]))),
        content,
    )
    if how == "exactly" or ".xml" not in name or content.startswith("<?xml"):
        return content
    if content.startswith("<urlset"):
        return f"{DECLARATION}\n{content}"
    lines = [line.lstrip() for line in content.strip().split("\n")]
    text = document(*lines, root="sitemapindex" if how == "index" else "urlset")
    if how.startswith("packed"):
        return packed(text)[: -12 if "cut short" in how else None]
    return text


def run_example(project, server, rule, example, *more):
    example = Example(example) if isinstance(example, str) else example
    files = [("sitemap.xml", example.sitemap)] * bool(example.sitemap) + list(example.files)
    contents = {name: written(name, content, server.url) for name, content in files}
    server.routes = {"/" + name.removesuffix("index.html"): body for name, body in contents.items()}
    for name in (name for name, content in files if content.startswith("[committed]")):
        project.write({name: contents[name]})
        project.git("add", name)
        project.git("commit", "--allow-empty", "--message=Add a page")
    options = example.options.replace("[server]", server.url).split()
    return project.check(contents, *options, f"--rule={rule.id}=true", *more, config=example.config)


def messages_of(project, server, rule):
    """What the bad example gives, which must be findings of that rule alone."""
    found = run_example(project, server, rule, rule.bad).each("rule", "message")
    assert {name for name, _ in found} == {rule.id}
    return sorted({message.replace(server.url, "[server]") for _, message in found})
