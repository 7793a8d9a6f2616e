"""Read X-Robots-Tag from `_headers`, which Netlify and Cloudflare share, and from JSON configs."""

import re
from collections.abc import Iterator

from .model import Line
from .project import Project, Table

NAME = "x-robots-tag"


def header_blocks(project: Project) -> Iterator[tuple[str, list[tuple[Line, str]]]]:
    """Each block's pattern and its values. An empty value is `! X-Robots-Tag`, which removes it."""
    pattern, values = "", list[tuple[Line, str]]()
    for line, text in project.lines(project.published("_headers")):
        name, _, value = text.partition(":")
        if re.match(r"/|\S+://", text):
            if pattern:
                yield pattern, values
            pattern, values = text, []
        elif (name.strip().lower() == NAME and value.strip()) or text.lower() == f"! {NAME}":
            values.append((line, value.strip()))
    if pattern:
        yield pattern, values


def listed_headers(config: Table) -> Iterator[tuple[Table, Line | None, str]]:
    """Each rule under `headers` that sets the header, with the value and its line."""
    for rule in config.each("headers", Table):
        for header in rule.each("headers", Table):
            if header.text("key").lower() == NAME:
                yield rule, header.line("value"), header.text("value")
