"""Imports run one way, and only `xml/` parses XML and only `net/` opens a socket."""

import ast
import importlib.util
from graphlib import TopologicalSorter
from pathlib import Path

from sitemap_guard.rules.rule import ERROR, OFF, WARNING, Example, Rule

PACKAGE = Path(__file__).parent.parent / "sitemap_guard"
LAYERS = (
    "xml net project pages hosts sites rules engine "
    "history repair config report run api init command"
).split()


def imports():
    """Each module's imports, lazy ones included."""
    found = {}
    for path in PACKAGE.rglob("[!_]*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        found[name] = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                base = importlib.util.resolve_name(relative, name.rpartition(".")[0])
                found[name] |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
    return found


def layer(module):
    part = module.split(".")[1]
    return LAYERS.index(part) if part in LAYERS else -1


def test_imports_run_one_way():
    graph = imports()
    TopologicalSorter(graph).prepare()  # raises on a cycle
    ours = [(name, other) for name in graph for other in graph[name] if other in graph]
    assert [(name, other) for name, other in ours if layer(other) > layer(name)] == []


def test_parsers_and_sockets_stay_in_one_place():
    def users(*libraries):
        return {name for name, used in imports().items() if not used.isdisjoint(libraries)}

    assert users("xml.etree.ElementTree.iterparse") == {"sitemap_guard.xml.entries"}
    assert users("defusedxml") == {"sitemap_guard.xml.parser_input"}
    assert users("socket", "urllib.request") == {"sitemap_guard.net.exchange"}


def test_nothing_imports_a_helper_from_the_rules():
    """Other folders may use the rules themselves, and the modules that say what a rule is."""
    public = {"catalog", "needs", "scopes"}
    helpers = []
    for name, used in imports().items():
        for other in used if ".rules." not in name else ():
            match other.split("."):
                case ["sitemap_guard", "rules", module, member] if module not in public:
                    value = getattr(importlib.import_module(other.rpartition(".")[0]), member)
                    if not (
                        isinstance(value, Rule) or value in (Rule, Example, ERROR, WARNING, OFF)
                    ):
                        helpers.append((name, other))
    assert helpers == []
