"""Compare the sentences in the source with the Russian catalogue.

This prints each sentence that the catalogue lacks, as a line to fill in, and each that it no longer
needs. With `--all`, it prints every sentence with its translation.
"""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from sitemap_guard.report.plain_rules import in_english
from sitemap_guard.rules.catalog import RULES
from sitemap_guard.sentences import catalogue

SOURCE = Path(__file__).resolve().parent.parent / "sitemap_guard"


def _literals(node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.IfExp):
        yield from (*_literals(node.body), *_literals(node.orelse))
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value


def _marked(node: ast.AST) -> Iterator[str]:
    """Find the texts that are given to `say` or `later`, in the order in which they stand."""
    match node:
        case ast.Call(func=ast.Name(id="say" | "later"), args=[first]):
            yield from _literals(first)
    for child in ast.iter_child_nodes(node):
        yield from _marked(child)


def sentences() -> dict[str, str]:
    """Give each sentence with the first module or rule that has it."""
    found: dict[str, str] = {}
    for rule in RULES.values():
        plain = in_english()[rule.id]
        for text in (rule.summary, rule.reason, rule.help, plain.title, plain.why, plain.action):
            if text:
                found.setdefault(text, rule.id)
    for path in sorted(SOURCE.rglob("*.py")):
        for text in _marked(ast.parse(path.read_bytes())):
            found.setdefault(text, path.relative_to(SOURCE).as_posix())
    return found


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def lines(every: bool) -> Iterator[str]:
    wanted, russian = sentences(), catalogue("ru")
    heading = None
    for text, place in wanted.items():
        if every or text not in russian:
            if place != heading:
                yield f"\n# {place}"
            heading = place
            yield f"{_quoted(text)} = {_quoted(russian.get(text, ''))}"
    if stale := [text for text in russian if text not in wanted]:
        yield from ("\n# No longer needed", *map(_quoted, stale))


if __name__ == "__main__":
    for line in lines(every="--all" in sys.argv):
        print(line)
