"""Read the headers that speak to crawlers: from `_headers`, and from JSON configs."""

import re
from collections.abc import Callable, Iterator, Sequence

from ..project.assignments import Table
from .checkout import Checkout
from .response import SentHeader
from .routing import HostRule

ROBOTS, LINK = "x-robots-tag", "link"
NAMES = (ROBOTS, LINK)


def header_blocks(checkout: Checkout) -> Iterator[tuple[str, list[SentHeader]]]:
    """Yield each pattern in `_headers` with its headers. An empty value removes a header."""
    pattern, headers = "", list[SentHeader]()
    for line, text in checkout.lines(checkout.published("_headers")):
        name, _, value = map(str.strip, text.partition(":"))
        name = name.lower()
        if re.match(r"/|[^\s<]+://", text):
            if pattern:
                yield pattern, headers
            pattern, headers = text, []
        elif name in NAMES and value:
            headers.append(SentHeader(name, value, line))
        elif name.startswith("! ") and name[2:] in NAMES:
            headers.append(SentHeader(name[2:], "", line))
    if pattern:
        yield pattern, headers


def header_rules(
    config: Table, read_rule: Callable[[Table], HostRule], at_value: bool = True
) -> Iterator[HostRule]:
    """Read a JSON config's `headers`. With `at_value`, the line of a value is the rule's cause."""
    for listed in config.each("headers", Table):
        rule = None
        for each in listed.each("headers", Table):
            if (name := each.text("key").lower()) in NAMES:
                rule = rule or read_rule(listed)
                cause = each.line("value") if at_value else rule.cause
                yield rule._replace(cause=cause, target=each.text("value"), header=name)


def for_crawlers(rules: Sequence[HostRule]) -> list[HostRule]:
    """Drop the Link headers unless one is a canonical, which the others may replace."""
    has_canonical = any(x.header == LINK and "canonical" in x.target.lower() for x in rules)
    return [each for each in rules if has_canonical or each.header != LINK]
