"""Firebase Hosting: `hosting` in firebase.json."""

import os

from ... import url
from ...project.assignments import Table, UnreadableError
from ...results import Cause
from ...sentences import say
from ..checkout import Checkout, Provider
from ..code import code
from ..headers import header_rules
from ..patterns import EVERYTHING, glob, regular
from ..regex import Regex
from ..routing import CODE, CONDITION, PATTERN, Endings, HostRule, Routing

_ROUTING_KEYS = ("cleanUrls", "trailingSlash", "redirects", "rewrites", "headers")


def _governing(checkout: Checkout, path: str) -> Table | None:
    config = checkout.config(path, comments=True)
    if isinstance(config.values.get("hosting"), list):
        sites = config.each("hosting", Table)
    else:
        sites = [config.table("hosting")] if config.line("hosting") else []
    governing = [site for site in sites if _publishes(checkout, site)]
    # Several sites may publish one folder, as staging and production do.
    name = url.host_of(checkout.origin).partition(".")[0]
    governing = [site for site in governing if site.text("site") == name] or governing
    ways = [[site.values.get(key) for key in _ROUTING_KEYS] for site in governing]
    if any(each != ways[0] for each in ways):
        sentence = say("The file cannot be read: its sites publish this folder in different ways.")
        raise UnreadableError(sentence, Cause(path))
    return next(iter(governing), None)


def _publishes(checkout: Checkout, site: Table) -> bool:
    if site.line("public"):
        return checkout.is_published(site.folder, site.text("public"))
    return os.path.normpath(os.path.join(site.folder, site.text("source"))) in checkout.folders


def _routing(checkout: Checkout, site: Table) -> Routing:
    rules = [code(Regex("/__/.*"), site.line("public"), force=False)]  # Firebase's own URLs
    if site.line("source"):  # a framework's project, which Firebase builds
        rules.append(code(EVERYTHING, site.line("source")))
    for each in site.each("redirects", Table):
        rules.append(_rule(each)._replace(status=each.get("type", int) or 301))
    if site.line("i18n"):
        rules.append(HostRule(EVERYTHING, site.line("i18n"), force=False, unknown=CONDITION))
    for each in site.each("rewrites", Table):
        rule = _rule(each)._replace(force=False)
        rules.append(rule if rule.target else rule._replace(unknown=CODE))
    clean, slash = site.line("cleanUrls"), site.line("trailingSlash")
    return Routing(
        _endings(bool(site.get("cleanUrls", bool)), site.get("trailingSlash", bool)),
        settings={"/index.html": clean, "/index": clean, ".html": clean, "/": slash, "": slash},
        rules=rules,
        headers=list(header_rules(site, _rule)),
        unpublished=_ignored(checkout, site),
    )


def _ignored(checkout: Checkout, site: Table) -> list[HostRule]:
    if not (start := site.line("ignore")):
        return []
    patterns = checkout.lines_with(start, site.each("ignore", str))
    return [HostRule(Regex(glob(url.rooted(each))), line, status=404) for line, each in patterns]


def _endings(clean: bool, slash: bool | None) -> Endings:
    own = "/" if slash else ""
    with_slash = {"/index.html": "" if slash is False else "/"}
    if not clean:
        return {"/": with_slash, "": {"": "", **with_slash}}
    if slash is not None:
        with_slash[".html"] = own
    return {
        "/index.html": {"/index.html": own},
        "/index": {"/index": "/index", "/index/index.html": "/index" + own, "/index.html": own},
        ".html": {".html": own, ".html/index.html": ".html" + own},
        "/": with_slash,
        "": {"": "", "/index.html": own, ".html": own},
    }


def _rule(rule: Table) -> HostRule:
    source = rule.text("source") or rule.text("glob")
    # Firebase's emulator and its servers are reported to differ on a negated glob, and its parts
    # differ on whether the path is decoded first.
    text = source or rule.text("regex")
    unknown = PATTERN if "%" in text or not text.isascii() or source.startswith("!") else ""
    if source.startswith("!"):
        pattern = EVERYTHING
    elif source:
        pattern = Regex(glob(url.decode(url.rooted(source))) + "/?")
    else:
        pattern = Regex(regular(url.decode(text)))
    line = rule.line("source", "glob", "regex")
    return HostRule(pattern, line, rule.text("destination"), unknown=unknown)


FIREBASE = Provider(
    "firebase",
    "Firebase Hosting",
    _endings(clean=False, slash=None),
    _routing,
    (".web.app", ".firebaseapp.com"),
    ("firebase.json",),
    _governing,
)
