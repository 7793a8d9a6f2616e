"""Read X-Robots-Tag from `_headers`, which Netlify and Cloudflare share, and from JSON configs."""

import re
from collections.abc import Callable, Iterator

from .checkout import Checkout, Table
from .model import HostRule, Line

NAME = "x-robots-tag"


def header_blocks(checkout: Checkout) -> Iterator[tuple[str, list[tuple[Line, str]]]]:
    """Each block's pattern and its values. An empty value is `! X-Robots-Tag`, which removes it."""
    pattern, values = "", list[tuple[Line, str]]()
    for line, text in checkout.lines(checkout.published("_headers")):
        name, _, value = text.partition(":")
        if re.match(r"/|\S+://", text):
            if pattern:
                yield pattern, values
            pattern, values = text, []
        elif (name.strip().lower() == NAME and value.strip()) or text.lower() == f"! {NAME}":
            values.append((line, value.strip()))
    if pattern:
        yield pattern, values


def listed_headers(config: Table) -> Iterator[tuple[Table, list[tuple[Line | None, str]]]]:
    """Each rule under `headers` that sets the header, with its values and their lines."""
    for listed in config.each("headers", Table):
        if tags := [x for x in listed.each("headers", Table) if x.text("key").lower() == NAME]:
            yield listed, [(tag.line("value"), tag.text("value")) for tag in tags]


def header_rules(config: Table, read_rule: Callable[[Table], HostRule]) -> Iterator[HostRule]:
    for listed, values in listed_headers(config):
        rule = read_rule(listed)
        yield from (rule._replace(line=line, target=value) for line, value in values)
