"""GitHub Pages. It has no rules, but Jekyll builds a site that is deployed from a branch."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ... import url
from ...paths import names_in
from .checkout import Checkout, Provider, Table, UnreadableError
from .code import code
from .model import GENERATED, PROJECT_SITE, HostRequest, HostRule, Line, Routing
from .patterns import EVERYTHING, ignore_rules, never_published
from .regex import Regex
from .workflows import SKIPS_JEKYLL, DeployStep, deploy_steps, workflows

_FOLDER: dict[str, str | None] = {"/index.html": "/", "/index.htm": "/"}
_FILE: dict[str, str | None] = {"": "", ".html": "", **_FOLDER}
_INDEXES = dict.fromkeys(("/index.md", "/index.markdown", "/README.md", "/readme.md"))
_PAGES = dict.fromkeys((".md", ".markdown"))
_ENDINGS = {"/": _FOLDER, "": _FILE}
_JEKYLL_ENDINGS = {
    "/index.html": {"/index.html": "/index.html"} | _INDEXES,
    ".html": {".html": ".html", ".html/index.html": ".html/"} | _PAGES,
    "/": _FOLDER | _INDEXES,
    "": _FILE | _PAGES | _INDEXES,
}
_JEKYLL_DROPS = "_* .* #* ~* *~ /node_modules /vendor/bundle"
_PAGE_ENDING = r"(?:/|\.html|/index\.html)?"
_PERMALINK = r"""(?m)^permalink[ \t]*+:[ \t]*+["']?([^\r\n"'#]+)"""
_MAKES_PAGES = {"permalink", "collections", "defaults", "paginate", "plugins", "gems", "source"}


def _routing(checkout: Checkout, _config: Table) -> Routing:
    routing = _own_routing(checkout)
    is_owner_site = any(
        each.endswith(".github.io") for each in (checkout.origin, checkout.repository)
    )
    if is_owner_site and checkout.base == "/":
        return routing._replace(rules=[*routing.rules, _project_sites(checkout)])
    return routing


def _project_sites(checkout: Checkout) -> HostRule:
    """The host of the repository OWNER.github.io also serves the owner's others, at /NAME/."""
    own = {name.lower().removesuffix(".html") for name in names_in(checkout.root)}

    def is_other_repository(request: HostRequest) -> dict[str, str] | None:
        name = re.match(r"(?a)/([\w.-]+(?=/)|[\w-]+$)", request.path)
        return {} if name and name[1].lower() not in own else None

    return HostRule(
        EVERYTHING, None, force=False, conditions=[is_other_repository], unknown=PROJECT_SITE
    )


def _own_routing(checkout: Checkout) -> Routing:
    uploads = [
        each for each in deploy_steps(checkout) if each.host == GITHUB_PAGES.id and each.folder
    ]
    if uploads and all(map(_drops_dots, uploads)):
        workflow = uploads[0].workflow
        line = checkout.first_line(workflow, "upload-pages-artifact") or Line(workflow)
        return Routing(_ENDINGS, unpublished=ignore_rules([(line, ".*")]))
    return _jekyll(checkout) if not uploads and _runs_jekyll(checkout) else Routing(_ENDINGS)


def _drops_dots(step: DeployStep) -> bool:
    """upload-pages-artifact leaves out hidden files from version 4."""
    is_recent = re.match(r"v([4-9]|\d\d)", step.version) is not None
    keeps = (step.inputs or {}).get("include-hidden-files", "false") != "false"
    return step.action == "actions/upload-pages-artifact" and is_recent and not keeps


def _runs_jekyll(checkout: Checkout) -> bool:
    """Whether site-root is certainly Jekyll's source. Deploy tools often add .nojekyll."""
    if checkout.published(".nojekyll"):
        return False
    if checkout.published("_config.yml"):
        return True
    if any(checkout.find("_config.yml", "mkdocs.yml", "mkdocs.yaml")):
        return False
    scripts = map(checkout.read, checkout.find("package.json", "Makefile", "deploy.sh"))
    return not (
        workflows(checkout).may_skip_jekyll or any(re.search(SKIPS_JEKYLL, x) for x in scripts)
    )


def _jekyll(checkout: Checkout) -> Routing:
    path = checkout.published("_config.yml")
    config = checkout.yaml(path) if path else {}
    rules: list[HostRule] = []
    sources = [os.path.join(checkout.root, name) for name in ("_posts", "_layouts")]
    if path and not _MAKES_PAGES.isdisjoint(config):
        rules.append(code(EVERYTHING, Line(path), force=False))
    elif source := next(filter(os.path.isdir, sources), None):
        rules.append(code(EVERYTHING, Line(source), force=False))
    pages = checkout.files_under(checkout.root)
    front_matters = {page: matter for page in pages if (matter := _front_matter(page, checkout))}
    rules += _permalinks(front_matters, checkout.base)
    unpublished = never_published(_JEKYLL_DROPS)
    if path:
        excluded = checkout.lines_with(
            checkout.first_line(path, "^exclude") or Line(path), _names(config, "exclude")
        )
        unpublished += ignore_rules((line, "/" + name) for line, name in excluded)
        for name in _names(config, "include"):  # it does not restore hidden names inside
            unpublished += ignore_rules([(None, f"!{name}"), (None, f"**/{name}/**/[_.]*")])
    return Routing(
        _JEKYLL_ENDINGS, rules=rules, unpublished=unpublished, templates=front_matters.keys()
    )


def _permalinks(front_matters: dict[str, str], base: str) -> Iterator[HostRule]:
    """A page's front matter can give it any URL."""
    for path, matter in front_matters.items():
        if permalink := re.search(_PERMALINK, matter):
            route = url.without_ending(base + url.decode(permalink[1].strip()).lstrip("/"))
            start, placeholder, _ = route.partition(":")
            pattern = Regex(re.escape(start) + (".*" if placeholder else _PAGE_ENDING))
            line = Line(path, matter.count("\n", 0, permalink.start()) + 1)
            yield HostRule(pattern, line, force=False, unknown=GENERATED)


def _front_matter(path: str, checkout: Checkout) -> str:
    if path.endswith((".html", ".htm", *_PAGES)) and os.path.isfile(path):
        with suppress(OSError, UnreadableError), open(path, "rb") as file:
            if file.read(3) == b"---":
                return checkout.read(path).partition("\n---")[0]
    return ""


def _names(config: dict[str, object], key: str) -> list[str]:
    value = config.get(key)
    names = value if isinstance(value, list) else [value]
    return [name.strip("/") for name in names if isinstance(name, str) and name.strip("/")]


GITHUB_PAGES = Provider("github-pages", "GitHub Pages", _ENDINGS, _routing, (".github.io",))
