"""Find the line in a page's source, such as Markdown, that gives it its noindex or canonical."""

import os
import re
from collections.abc import Iterable, Iterator

from .. import url
from ..pages.folder import Folder
from ..paths import as_text, is_inside, relative
from ..project.assignments import config_text
from ..results import Cause

_PROSE = (".md", ".markdown", ".mdx", ".rst", ".adoc")
_TEMPLATES = (".astro", ".html", ".jsx", ".liquid", ".njk", ".svelte", ".tsx", ".vue")
_INDEX_NAMES = ("index", "_index", "page", "+page", "readme")
_CONTENT_FOLDERS = ("app", "content", "docs", "pages", "routes", "source", "src")
_LANGUAGE = r"\.([a-z]{2}(?:-[a-z]{2,4})?)$"  # as in Hugo's tea.ru.md
# In prose, only front matter, a tag or a directive's option says something to crawlers.
_SETTING = r"""[\s"':-]*+[\w.-]+["']?\s*[:=]|\s*<"""
_NOINDEX = r"(?i)no[_-]?index(?![\w-]|\W*(?:false|no)\b)"
_COMMENT = r"\s*(?:#|//|<!--|\{/\*|\*)"


class PageSources:
    """The tracked files of one site from which its pages may be built."""

    def __init__(self, tracked: Iterable[str], site_root: str) -> None:
        self._root, self._built = site_root, Folder(site_root)
        self._by_last_name: dict[str, list[tuple[list[str], str]]] = {}
        for path in tracked:
            if path.endswith(_PROSE + _TEMPLATES) and not is_inside(path, site_root):
                names = _names(path)
                self._by_last_name.setdefault(names[-1], []).append((names, path))

    def line_of(self, page: str, canonical: str) -> Cause | None:
        """Find the line that says `noindex`, or else that gives this canonical URL."""
        sources = list(self._sources_of(page))
        if len(sources) != 1:
            return None
        for number, line in _settings_in(sources[0]):
            if _gives_canonical(line, canonical) if canonical else re.search(_NOINDEX, line):
                return Cause(sources[0], number)
        return None

    def _sources_of(self, page: str) -> Iterator[str]:
        """A source whose path ends like the page's is left out if it fits another page better."""
        own = _names(relative(page, self._root), is_source=False)
        language = own[:1] if own and re.search(_LANGUAGE, f".{own[0]}") else []
        wanted = own[len(language) :]
        for last in wanted[-1:] or _CONTENT_FOLDERS:
            for names, path in self._by_last_name.get(last, ()):
                suffix = re.search(_LANGUAGE, os.path.splitext(path)[0])
                ending = wanted if suffix and [suffix[1]] == language else own
                above = names[: len(names) - len(ending)]
                is_other = suffix and [suffix[1]] != language and self._has_page([suffix[1], *own])
                if above + ending == names and not (is_other or self._fits_longer(above, ending)):
                    yield path

    def _fits_longer(self, above: list[str], ending: list[str]) -> bool:
        return any(self._has_page(above[start:] + ending) for start in range(len(above)))

    def _has_page(self, names: list[str]) -> bool:
        return self._built.page("/".join(names)) is not None


def _names(path: str, is_source: bool = True) -> list[str]:
    """Split a path into the names that a URL would have for it."""
    stem = os.path.splitext(as_text(path).lower())[0]
    names = re.split(r"[/\\]", re.sub(_LANGUAGE, "", stem) if is_source else stem)
    return names[:-1] if names[-1] in (_INDEX_NAMES if is_source else ["index"]) else names


def _settings_in(path: str) -> Iterator[tuple[int, str]]:
    """Give the lines that are neither comments nor prose, up to a first block of quoted code."""
    for number, line in enumerate(config_text(path).partition("\n```")[0].split("\n"), 1):
        is_prose = path.endswith(_PROSE) and not re.match(_SETTING, line)
        if not (
            is_prose or re.match(_COMMENT, line) or re.match(r"\W*(title|description)\b", line)
        ):
            yield number, line


def _gives_canonical(line: str, canonical: str) -> bool:
    return "canonical" in line.lower() and url.path_of(canonical).rstrip("/") in url.decode(line)
