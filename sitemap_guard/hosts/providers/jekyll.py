"""What Jekyll 3, which GitHub Pages runs, leaves out of a folder, and where it may add pages.

The URLs that Jekyll gives its pages are not predicted. Any sign that it can choose one freely makes
every URL with no file unknown.
"""

import fnmatch
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from ... import url
from ...paths import as_text, relative
from ...project.assignments import UnreadableError
from ...project.untracked import is_untracked
from ...results import Cause
from ...sentences import say
from ..checkout import Checkout
from ..patterns import EVERYTHING
from ..regex import Regex
from ..routing import GENERATED, Endings, HostRule, Routing

_DEFAULT_EXCLUDES = "Gemfile node_modules vendor/bundle/ vendor/cache/ vendor/gems/ vendor/ruby/"
_HIDDEN = re.compile(r"^[_.#~]|~$")
_MARKDOWN = (".md", ".markdown", ".mkd", ".mkdn", ".mkdown")
_MOST_PATTERNS = 1000
# Any other setting is taken as a sign that Jekyll makes pages.
_HARMLESS_SETTINGS = {"title", "description", "theme", "url", "baseurl", "include", "exclude"}


def built_by_jekyll(checkout: Checkout, endings: Endings, is_certain: bool) -> Routing:
    """Route a site that Jekyll may build. Files are left out only if that `is_certain`."""
    path = checkout.published("_config.yml")
    config = checkout.yaml(path) if path else {}
    sign = path if config.keys() - _HARMLESS_SETTINGS else None
    rules, unpublished = [], []
    for entry, is_kept, cause in _entries(checkout, path, config):
        if not is_kept:
            below = re.escape("/" + _url_path(entry, checkout)) + "(?:/.*)?"
            unpublished.append(HostRule(Regex(below), cause, status=404))
        if sign:
            continue
        if os.path.basename(entry) == "_posts" or (is_kept and _has_front_matter(entry)):
            sign = entry
        elif is_kept and entry.lower().endswith(_MARKDOWN) and not is_untracked(entry):
            rules.append(_may_make(_urls_of_markdown(entry, checkout), entry))
    if sign:
        rules = [_may_make(EVERYTHING, sign)]
    return Routing(endings, rules=rules, unpublished=unpublished if is_certain else ())


def _may_make(pattern: Regex, source: str) -> HostRule:
    return HostRule(pattern, Cause(source), force=False, unknown=GENERATED)


def _url_path(path: str, checkout: Checkout) -> str:
    """Return the path from site-root, spelled as in a key."""
    return url.decode(quote(os.fsencode(relative(path, checkout.root)), safe="/!$&'()*+,;=:@"))


def _urls_of_markdown(path: str, checkout: Checkout) -> Regex:
    """Markdown without front matter keeps its path. A README may be its folder's index too."""
    stem = checkout.base + os.path.splitext(_url_path(path, checkout))[0]
    folder, _, name = stem.rpartition("/")
    own = rf"/{re.escape(name)}(?:\.html)?"
    if name.lower() in ("index", "readme"):
        own = rf"(?:{own}|/index(?:\.html)?|/)?"
    return Regex(re.escape(folder) + own)


def _has_front_matter(path: str) -> bool:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            return re.match(rb"---\s", file.read(4)) is not None and not is_untracked(path)
    return False


def _entries(
    checkout: Checkout, config_path: str | None, config: dict[Any, Any]
) -> Iterator[tuple[str, bool, Cause | None]]:
    """Yield each file and folder that Jekyll sees, whether it is kept, and what excludes it."""
    excludes: list[tuple[Cause | None, str]] = [(None, each) for each in _DEFAULT_EXCLUDES.split()]
    includes = _names(config, "include")
    if config_path and "exclude" in config:  # it replaces the default list
        start = checkout.first_line(config_path, "^exclude") or Cause(config_path)
        excludes = list(checkout.lines_with(start, _names(config, "exclude")))
    if config_path and len(includes) + len(excludes) > _MOST_PATTERNS:
        sentence = say("The file cannot be read: it has too many patterns.")
        raise UnreadableError(sentence, Cause(config_path))
    excluded = _any_of([name for _, name in excludes])
    included = _any_of([os.path.basename(name.rstrip("/")) for name in includes])
    for parent, folders, files in os.walk(checkout.root):
        left_out = set()
        for name in sorted(folders + files):
            path = os.path.join(parent, name)
            match = excluded.match(as_text(relative(path, checkout.root)))
            is_kept = bool(included.match(as_text(name))) or not (match or _HIDDEN.search(name))
            cause = excludes[match.lastindex - 1][0] if match and match.lastindex else None
            yield path, is_kept, cause
            if not is_kept:
                left_out.add(name)
        folders[:] = sorted(set(folders) - left_out - {".git"})


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    """Join patterns, with a group for each. One matches a path's start, and `*` matches `/`."""
    groups = (f"({re.escape(each)}|{fnmatch.translate(each)})" for each in patterns)
    return re.compile("|".join(groups) or "(?!)")


def _names(config: dict[Any, Any], key: str) -> list[str]:
    value = config.get(key)
    names = value if isinstance(value, list) else [value]
    return [name.lstrip("/") for name in names if isinstance(name, str) and name.strip("/")]
