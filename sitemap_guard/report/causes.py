"""Find a finding's cause: the line to change, in a file that git tracks.

Most sitemaps are build output, which no pull request shows. A wrong cause is worse than none, so
there is none in case of doubt.
"""

import os
import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from .. import url
from ..engine.findings import StoredFinding
from ..paths import ancestors, as_text, is_inside, relative, repository_root
from ..project.assignments import config_text
from ..project.generators import (
    GeneratorProject,
    find_project,
    has_sitemap_script,
    is_source_folder,
)
from ..project.git import tracked
from ..project.search import HTML_SUFFIXES, is_sitemap_name
from ..results import Cause
from ..rules import pages, site, structure, url_origins, url_spelling
from ..rules.rule import Rule
from ..sentences import later, say
from ..settings import Settings
from ..xml.source import Source, digest_of
from .page_sources import PageSources

_FROM_SITE_URL = {
    url_origins.NOT_ABSOLUTE.id,
    url_origins.LOCAL_HOST.id,
    url_origins.PREVIEW_HOST.id,
    url_origins.MAY_BE_PREVIEW.id,
    url_origins.PLACEHOLDER_HOST.id,
    url_spelling.MIRROR_MISMATCH.id,
    site.OUT_OF_SCOPE.id,
    structure.NO_ENTRIES.id,
}
_ABOUT_SITE_URL = {*_FROM_SITE_URL, url_origins.MALFORMED.id, url_origins.MIRROR_DISPUTED.id}
_MOST_COPIES = 20
_BUILD_FIRST = later(
    "The build rewrites this sitemap, so the committed one may be out of date: build first, and "
    "then check again."
)
# The files of rules that a template can make, each with the lines that start a group of its rules.
_GROUP_STARTS = {
    "robots.txt": r"(?i)user-agent\s*:",
    "_headers": r"/|https?://",
    "_redirects": "",
}
# Comments in the templates of Hugo, Liquid and Nunjucks.
_COMMENTS = r"""(?sx)
    \{\{[- ]*/\* .*? (?: \*/[- ]*\}\} | \Z )
  | \{%[- ]*comment .*? (?: endcomment[- ]*%\} | \Z )
  | \{\# .*? (?: \#\} | \Z )
"""


class Causes:
    """This remembers the files that it has read, so make a new one for each report."""

    def __init__(self) -> None:
        self._repository = cache(_Repository)
        self._root = cache(_root)
        self._is_scripted = cache(has_sitemap_script)
        self._project = cache(find_project)
        self._page_sources = cache(self._find_page_sources)
        self._shown = lru_cache(maxsize=1024)(_shown)
        self._original = lru_cache(maxsize=1024)(self._find_original)
        self._in_template = lru_cache(maxsize=1024)(self._find_in_template)

    def of(
        self, finding: StoredFinding, source: Source, line: int, settings: Settings
    ) -> Cause | None:
        if finding.cause_path:
            path, number = finding.cause_path, finding.cause_line
            if in_source := self._in_page_source(finding, settings.site_root):
                return self._shown(*in_source)
            return self._shown(self._original(path), number) or self._in_template(path, number)
        if source.is_temporary:
            return None
        if (original := self._original(source.path)) not in (None, source.path):
            return self._shown(original, line)
        if finding.rule in _FROM_SITE_URL:
            return self._setting_behind(source.path, finding.found, settings.primary_mirror)
        if finding.rule == pages.MISSING.id:
            return self._extra_base(source.path, finding.found, settings.primary_mirror)
        return None

    def help(self, rule: Rule, source: Source) -> str | None:
        """Give the rule's help, and more if a program in this repository writes the file."""
        general, path = say(rule.help), source.path
        if source.is_temporary or not is_sitemap_name(*os.path.split(path)):
            return general or None
        project, original = self._project_of(path), self._original(path)
        if original not in (None, path):  # the build only copies it
            return general or None
        sentences = [general]
        generator = project.generator if project and project.is_output else None
        if generator and rule.id in _ABOUT_SITE_URL:
            sentences.append(say(generator.url_help))
        if original == path and (generator or self._is_scripted(os.path.dirname(path))):
            sentences.append(say(_BUILD_FIRST))
        return " ".join(filter(None, sentences)) or None

    def _in_page_source(self, finding: StoredFinding, site_root: str | None) -> Cause | None:
        """Follow a tag in a page that a generator has built to the source of that page."""
        page = finding.cause_path
        is_tag = finding.rule in (pages.NOINDEX.id, pages.NOT_CANONICAL.id)
        if not (is_tag and site_root and page.endswith(HTML_SUFFIXES)):
            return None
        original = self._original(page)
        project = self._project_of(page) if original == page else None
        is_built = original is None or (project and project.is_output)
        sources = self._page_sources(site_root) if is_built else None
        canonical = finding.leads_to if finding.rule == pages.NOT_CANONICAL.id else ""
        return sources.line_of(page, canonical) if sources else None

    def _find_page_sources(self, site_root: str) -> PageSources | None:
        root = self._root(site_root)
        return PageSources(self._repository(root).near(site_root), site_root) if root else None

    def _project_of(self, path: str) -> GeneratorProject | None:
        folder = os.path.dirname(path)
        return self._project(folder, self._root(folder) or os.getcwd())

    def _find_original(self, path: str) -> str | None:
        """Find the tracked file that a built one is a copy of, or else this one if tracked."""
        root = self._root(os.path.dirname(path))
        if root is None:
            return None
        repository = self._repository(root)
        if not repository.tracks(path):
            return _likeliest(self._copies(path, repository), path, root)
        project = self._project_of(path)
        if project and project.is_output and not project.is_source:  # a build that is committed
            sources = [x for x in self._copies(path, repository) if _is_source(x, root)]
            return _likeliest(sources, path, root) or path
        return path

    def _copies(self, path: str, repository: "_Repository") -> list[str]:
        return [each for each in repository.copies(path) if not self._goes_elsewhere(each, path)]

    def _goes_elsewhere(self, copy: str, path: str) -> bool:
        """Whether the generator would put a file of its sources at another URL than `path`."""
        source, output = self._project_of(copy), self._project_of(path)
        if not (source and source.is_source and output and output.is_output):
            return False
        return relative(copy, source.folder) != relative(path, output.folder)

    def _find_in_template(self, path: str, number: int) -> Cause | None:
        """Find a built file's line in its template, such as Hugo's layouts/robots.txt."""
        root = self._root(os.path.dirname(path))
        if root is None or os.path.basename(path) not in _GROUP_STARTS:
            return None
        built = _rules_in(path)
        found = [
            self._shown(template, line)
            for template in self._repository(root).namesakes(path)
            if not self._goes_elsewhere(template, path) and _may_have_made(template, path)
            for line, rule in _rules_in(template).items()
            if rule == built.get(number)
        ]
        return found[0] if len(found) == 1 else None

    def _extra_base(self, path: str, address: str, mirror: str | None) -> Cause | None:
        """Find the setting that starts a missing page's URL with a folder that the mirror lacks."""
        project = self._project_of(path)
        start = url.key(project.site_url or "") if project else None
        if not (project and project.url and start and mirror and start.startswith(mirror)):
            return None
        if start != mirror:
            is_behind = url.comparable(address).startswith(start)
            return self._setting_behind(path, address, mirror) if is_behind else None
        # Jekyll writes a base path twice if it stands in both url and baseurl.
        base = url.path_of(project.url.value or "").strip("/")
        is_doubled = base and project.base and address.startswith(f"{project.site_url}{base}/")
        if is_doubled and project.is_output:
            return self._shown(self._original(project.url.path), project.url.line)
        return None

    def _setting_behind(self, path: str, address: str, mirror: str | None) -> Cause | None:
        project = self._project_of(path)
        if project is None or (mirror and url.key(project.site_url or "") == mirror):
            return None
        setting = project.setting_behind(address, mirror and url.from_key(mirror))
        return setting and self._shown(self._original(setting.path), setting.line)


def _root(folder: str) -> str | None:
    """Find a folder's repository. Prefer the current one, as a build folder may have its own."""
    current = repository_root(os.getcwd())
    return current if current and is_inside(folder, current) else repository_root(folder)


def _shown(path: str | None, line: int) -> Cause | None:
    return Cause(as_text(relative(path)), line) if path else None


def _rules_in(path: str) -> dict[int, tuple[str, ...]]:
    """Map each line's number to that line, with the lines above that say whom it is for.

    Those are the User-agent lines of its group in robots.txt, and its path in _headers.
    """
    text = re.sub(_COMMENTS, lambda comment: "\n" * comment[0].count("\n"), config_text(path))
    starts_group = _GROUP_STARTS[os.path.basename(path)]
    rules: dict[int, tuple[str, ...]] = {}
    group: list[str] = []
    has_rules = False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if starts_group and re.match(starts_group, line):
            group = [line] if has_rules else [*group, line]
            rules[number], has_rules = (line,), False
        elif line.lower().startswith("sitemap:"):  # it belongs to no group
            rules[number] = (line,)
        elif line and not line.startswith(("#", "{")):
            rules[number], has_rules = (*group, line), True
    return rules


def _may_have_made(template: str, built: str) -> bool:
    """A file with no template tags is the source only if the built one has all its rules."""
    has_tags = re.search(r"\{[{%]|<%", config_text(template))
    return bool(has_tags) or set(_rules_in(template).values()) <= set(_rules_in(built).values())


def _is_source(path: str, root: str) -> bool:
    return is_source_folder(os.path.dirname(path), root)


def _likeliest(copies: list[str], path: str, root: str) -> str | None:
    """Choose the copy that a build reads from and whose path is most alike. A tie gives None."""

    def rank(copy: str) -> tuple[bool, int]:
        return _is_source(copy, root), _common_suffix_length(copy, path)

    if len(copies) > _MOST_COPIES:
        return None
    ranks = {copy: rank(copy) for copy in copies}
    best = [copy for copy in copies if ranks[copy] == max(ranks.values())]
    return best[0] if len(best) == 1 else None


def _common_suffix_length(one: str, other: str) -> int:
    """Count the names that two paths have in common at their ends."""
    pairs = list(zip(reversed(one.split(os.sep)), reversed(other.split(os.sep)), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


class _Repository:
    def __init__(self, root: str) -> None:
        self._root = root
        self._by_digest = cache(self._read_digests)

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        by_name: dict[str, set[str]] = {}
        for path in tracked(self._root):
            by_name.setdefault(os.path.basename(path), set()).add(path)
        return by_name

    @cached_property
    def _folders(self) -> set[str]:
        holders = {os.path.dirname(path) for paths in self._by_name.values() for path in paths}
        return {above for folder in holders for above in ancestors(folder)}

    def tracks(self, path: str) -> bool:
        return path in self._by_name.get(os.path.basename(path), ())

    def copies(self, path: str) -> list[str]:
        """List the other tracked files of the same site that have the same name and bytes."""
        name = os.path.basename(path)
        if name not in self._by_name:
            return []
        return self._of_its_site(self._by_digest(name).get(_digest(path), []), path)

    def near(self, site_root: str) -> list[str]:
        """List the tracked files of the site that is built into a folder."""
        every = (path for paths in self._by_name.values() for path in paths)
        return self._of_its_site(every, os.path.join(site_root, "index.html"))

    def namesakes(self, path: str) -> list[str]:
        return self._of_its_site(self._by_name.get(os.path.basename(path), ()), path)

    def _of_its_site(self, others: Iterable[str], path: str) -> list[str]:
        """Keep the files in the site's folder, the nearest above its build with tracked files."""
        homes = (
            folder
            for folder in ancestors(os.path.dirname(os.path.dirname(path)))
            if folder in self._folders and not os.path.basename(folder).startswith(".")
        )
        home = next(homes, self._root)
        return [each for each in others if each != path and is_inside(each, home)]

    def _read_digests(self, name: str) -> dict[bytes | None, list[str]]:
        by_digest: dict[bytes | None, list[str]] = {}
        for path in self._by_name[name]:
            if not os.path.islink(path) and (digest := _digest(path)):
                by_digest.setdefault(digest, []).append(path)
        return by_digest


def _digest(path: str) -> bytes | None:
    try:
        return digest_of(path)
    except OSError:
        return None
