"""The rules on a URL's scheme, host and port."""

import os
import re
from collections.abc import Callable
from functools import partial

from .. import url
from ..hosts.names import is_placeholder, is_preview, may_be_preview
from ..pages.folder import first_cname, host_in_cname
from ..paths import relative, repository_root
from ..sentences import later, say
from ..sites.site import Project, Site
from ..sites.sitemap import Contents, OpenSitemap, commonest_origin
from ..xml.listing import Listing
from ..xml.syntax import CONFLICT_MARKER, MERGE_CONFLICT
from ..xml.url_group import UrlGroup, UrlKind
from .rule import (
    ERROR,
    GOOGLE,
    GOOGLE_SITEMAPS,
    PROTOCOL,
    RFC_3986,
    SITE_URL_HELP,
    WARNING,
    Example,
    Rule,
)
from .scopes import EachFile, EachSite, EachUrlGroup, NotChecked, Problem, Problems, SiteProblems


def _malformed(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not urls.written_origin:
        if urls.has(":"):
            at = urls.column.where(_has_other_scheme)
            yield Problem(say("URL must start with http:// or https://"), at=at)
        return
    if file.mirror and not file.settings.owns(urls.origin, file.mirror):
        mended = partial(_with_slash_after_host, mirror=file.mirror, kind=urls.kind)
        if mended(urls.written_origin) and (run_in := urls.column.where(mended)):
            message = say("URL's host runs into its path: the slash between them is missing")
            yield Problem(message, suggest=mended, at=run_in)
            return
    try:
        url.normal_origin(urls.written_origin)
    except url.BadOriginError as error:
        bad = urls.column
        if urls.kind is UrlKind.OTHER and bad.part != "href":
            bad = bad.without(bad.where(_may_be_ftp_video))
        yield Problem(say(str(error), url="URL"), suggest=_last_url_in, at=bad)
        return
    has_more_colons = urls.decoded.count(":") > len(urls.column)  # far quicker to count than ":/"
    if has_more_colons and urls.joined.count(":/") > len(urls.column):
        twice = urls.column.where(_has_origin_twice)
        yield Problem(say("URL has its origin twice"), suggest=_last_url_in, at=twice)


# Top-level domains that begin with another: example.com is not example.co and the path "m".
_LONGER_DOMAINS = frozenset(
    """
    app art biz blog cafe cat chat click cloud club com community company coop design dev info ink
    life link live media net network news org plus pro run shop site store studio travel
    """.split()
)


def _with_slash_after_host(address: str, mirror: str, kind: UrlKind) -> str | None:
    """Put back the slash after the mirror's host, as in `https://a.uztea.html`."""
    written, rest = url.split(address)
    host, authority = (x.partition("://")[2].removeprefix("www.") for x in (mirror, written))
    if not url.decode(authority).isascii() and not authority.lower().startswith(host):
        host, authority = _in_unicode(host), url.decode(authority)
    start = authority[len(host) :]
    if not authority.lower().startswith(host) or not re.fullmatch("[^.:@][^:@]*", start):
        return None
    is_longer_number = (host[-1] + start[0]).isdigit()
    domain = host.rpartition(".")[2] + start.partition(".")[0].lower()
    may_be_cdn = kind is UrlKind.OTHER and "." in start and rest
    if is_longer_number or domain in _LONGER_DOMAINS or may_be_cdn:
        return None
    return f"{mirror}/{url.encode(start + rest)}"


def _in_unicode(host: str) -> str:
    try:
        return re.sub(r"\bxn--([\w-]+)", lambda label: label[1].encode().decode("punycode"), host)
    except UnicodeError:
        return host


def _may_be_ftp_video(address: str) -> bool:
    scheme, _, rest = address.lower().partition("://")
    is_image = url.bare(rest).endswith((".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".webp"))
    return scheme == "ftp" and not is_image and url.key(f"http://{rest}") is not None


def _has_other_scheme(value: str) -> bool:
    """`mailto:a@b` has a scheme of its own, unlike `localhost:4000/a` and `https:/host`."""
    return bool(re.match(r"(?i)(?!https?:)[a-z][a-z0-9+-]+:(?!\d+(/|$))", value))


def _has_origin_twice(address: str) -> bool:
    """`https://a.uz/shop/https://a.uz/shop/x` has. An image proxy's `/resize/https://` has not."""
    path = address.partition("?")[0]
    if path.count(":/") < 2 or len(parts := re.split(r"https?:/+", path, maxsplit=2)) < 3:
        return False
    _, first, second = parts
    return bool(second) and (second + "/").startswith(first.rstrip("/") + "/")


def _last_url_in(value: str) -> str | None:
    """Give the second half of a URL that has its origin twice."""
    again = re.search(r"https?://", value[1:])
    rest = value[1 + again.start() :] if again else ""
    return rest if url.key(rest) else None


MALFORMED = Rule(
    "url-malformed",
    ERROR,
    "A URL is not http or https, or has a bad host or port, its origin twice, or a password",
    "No crawler can request it, and a password in a sitemap is public. A host is also bad if it "
    "is the mirror's with a path run into it, as in `example.uztea.html`. A video may be on ftp.",
    RFC_3986,
    bad="https://example.uzhttps://example.uz/tea/",
    help=SITE_URL_HELP,
    check=EachUrlGroup(_malformed, media=True, invalidates=True),
)

_UNSET = r"(?i)^(none|null|undefined|nil|false)(/|$)"


def _not_absolute(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not urls.written_origin:
        yield Problem(_why_not_absolute, suggest=partial(_absolute, mirror=file.mirror))


def _why_not_absolute(value: str) -> str:
    if re.match(CONFLICT_MARKER, value):  # a line of a text sitemap
        return say(MERGE_CONFLICT)
    if unset := re.match(_UNSET, value):
        return say('URL starts with "{word}": the generator\'s site URL is not set', word=unset[1])
    return say("URL must be absolute, with https:// and a host")


def _absolute(value: str, mirror: str | None) -> str | None:
    if re.match(CONFLICT_MARKER, value):
        return None
    scheme = (mirror or "https:").partition(":")[0]
    if typo := re.match(r"(?i)(https?)(?::[/\\]*|/+)(?=\w)", value):
        guess = f"{typo[1].lower()}://{value[typo.end() :]}"
    elif value.startswith("//"):
        guess = f"{scheme}:{value}"
    elif re.match(r"(?i)[\w.-]{1,253}\.(?!html?\b|php\b|xml\b)[a-z]{2,}(:\d+)?(/|$)", value):
        guess = f"{scheme}://{value}"
    elif mirror and not re.fullmatch(_UNSET, value) and "{" not in value:
        guess = mirror + url.rooted(re.sub(_UNSET, "", value))
    else:
        return None
    origin, rest = url.split(guess)
    return origin + url.encode(rest) if url.key(guess) else None


NOT_ABSOLUTE = Rule(
    "url-not-absolute",
    ERROR,
    "A URL lacks its scheme or host",
    "Crawlers do not resolve relative URLs in a sitemap.",
    GOOGLE_SITEMAPS,
    bad="<url><loc>/tea/</loc></url>",
    help=SITE_URL_HELP,
    check=EachUrlGroup(_not_absolute, media=True, invalidates=True),
)


def how_it_differs(origin: str, mirror: str) -> str:
    host, right_host = url.host_of(origin), url.host_of(mirror)
    scheme, right = origin.partition(":")[0], mirror.partition(":")[0]
    if host == f"www.{right_host}" and scheme != right:
        sentence = later("URL uses {scheme} for {right} and has www; the site is {mirror}")
    elif host == f"www.{right_host}":
        sentence = later("URL has www; the site is {mirror}")
    elif right_host == f"www.{host}" and scheme != right:
        sentence = later("URL uses {scheme} for {right} and lacks www; the site is {mirror}")
    elif right_host == f"www.{host}":
        sentence = later("URL lacks www; the site is {mirror}")
    elif right_host.endswith(f".{host}"):
        sentence = later("URL is on a parent domain; the site is {mirror}")
    elif host != right_host and url.is_local(host):
        sentence = later("URL is on a local host; the site is {mirror}")
    elif host != right_host:
        sentence = later("URL is on another host; the site is {mirror}")
    elif url.is_variant(origin, mirror):
        sentence = later("URL uses {scheme} for {right}; the site is {mirror}")
    elif scheme != right:
        sentence = later("URL uses {scheme} for {right} and has another port; the site is {mirror}")
    else:
        sentence = later("URL has another port; the site is {mirror}")
    return say(sentence, scheme=scheme, right=right, mirror=mirror)


def on_mirror(address: str, mirror: str) -> str | None:
    """Give the same page's URL on the mirror, or None if it may belong to another site."""
    written, rest = url.split(address)
    origin = url.normal_origin(written)
    stands_in = (
        url.is_local(url.host_of(origin)) or is_placeholder(origin) or may_be_preview(origin)
    )
    return mirror + url.encode(rest) if stands_in or url.is_variant(origin, mirror) else None


def _local_host(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not urls.origin or file.settings.owns(urls.origin, file.mirror):
        return
    if (urls.kind is UrlKind.OTHER or not file.mirror) and url.is_local(url.host_of(urls.origin)):
        yield Problem(say("URL points at a local or private host, which crawlers cannot reach"))


LOCAL_HOST = Rule(
    "url-local-host",
    ERROR,
    "A URL points at localhost or a private address",
    "The sitemap was built by a development server. For a `loc` this fires only when no mirror is "
    "known; otherwise it is `mirror-mismatch`.",
    PROTOCOL,
    bad="http://localhost:4000/tea/",
    help="Use the production build, not a development server's. " + SITE_URL_HELP,
    check=EachUrlGroup(_local_host, media=True, invalidates=True),
)


def _is_unconfirmed(origin: str, file: OpenSitemap) -> bool:
    return not (file.mirror or file.settings.owns(origin, None))


def _is_surely_preview(origin: str, file: OpenSitemap) -> bool:
    """A host with "-git-" is not certain if the repository's own name has the word "git"."""
    if not is_preview(origin):
        return False
    root = repository_root(os.path.dirname(file.source.path)) or ""
    return not ("-git-" in origin and "git" in re.split(r"[\W_]", os.path.basename(root).lower()))


def _preview_host(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if _is_unconfirmed(urls.origin, file) and _is_surely_preview(urls.origin, file):
        host = url.host_of(urls.origin)
        message = say("{host} is the host of one deployment or branch, not the site's", host=host)
        yield Problem(message)


PREVIEW_HOST = Rule(
    "url-preview-host",
    ERROR,
    "The host is that of one deployment or one branch",
    "Netlify, Cloudflare, Vercel and Firebase give each preview a host of its own, which crawlers "
    "are often told not to index. A production host such as `tea.vercel.app` is fine. This fires "
    "only when no mirror is known; otherwise it is `mirror-mismatch`.",
    f"{GOOGLE}/crawling-indexing/consolidate-duplicate-urls",
    bad="https://deploy-preview-12--tea.netlify.app/green/",
    good="https://tea.netlify.app/green/",
    help="Build with the production URL, not VERCEL_URL, DEPLOY_PRIME_URL or CF_PAGES_URL. "
    "If this is the production host, set primary-mirror to it.",
    check=EachUrlGroup(_preview_host),
)


def _once_a_file(is_reported: Callable[[str, OpenSitemap], bool], sentence: str) -> EachFile:
    """Make a check that reports the first URL on such an origin, and counts the others."""

    def check(file: OpenSitemap, contents: Contents) -> Problems:
        origins = {x for x in contents.origins if _is_unconfirmed(x, file) and is_reported(x, file)}
        count = sum(contents.origins[origin] for origin in origins)
        for listing in map(Listing.from_row, contents.listings if origins else ()):
            for row, origin in enumerate(map(url.origin_of, listing.keys)):
                if origin in origins:
                    message = say(sentence, host=url.host_of(origin))
                    yield Problem(message, at=listing.loc(row), url_count=count)
                    return

    return EachFile(check)


MAY_BE_PREVIEW = Rule(
    "url-may-be-preview",
    WARNING,
    "The host is named like a preview, but a site can have such a name too",
    "Vercel names a branch's host `PROJECT-git-BRANCH-TEAM`, and `learn-git-with-me` has the same "
    "form. A short hash can look like a word or a date. Reported once a file, when no mirror is "
    "known.",
    PREVIEW_HOST.source,
    bad="https://learn-git-with-me.vercel.app/green/",
    good="https://tea.vercel.app/green/",
    help=PREVIEW_HOST.help,
    check=_once_a_file(
        lambda origin, file: may_be_preview(origin) and not _is_surely_preview(origin, file),
        later("{host} looks like the host of one deployment or branch"),
    ),
)


def _mixed_origins(file: OpenSitemap, contents: Contents) -> Problems:
    main = commonest_origin(contents.origins, file.settings)
    if file.mirror or main is None or len(contents.origins) < 2:
        return
    allowed = tuple(origin + "/" for origin in (main, *file.settings.verified_origins))
    for listing in map(Listing.from_row, contents.listings):
        strays = [not key.startswith(allowed) for key in listing.keys[: listing.compared]]
        yield Problem(
            lambda address: how_it_differs(url.normal_origin_of(address), main),
            suggest=partial(on_mirror, mirror=main),
            at=listing.locs().select(strays),
        )


MIRROR_MIXED = Rule(
    "mirror-mixed",
    ERROR,
    "The file has several origins, and no mirror is known",
    "A sitemap may list only its own origin. The commonest is taken for the right one.",
    PROTOCOL,
    bad="https://example.uz/\nhttps://example.uz/tea/\nhttp://example.uz/coffee/",
    good="https://example.uz/\nhttps://example.uz/tea/\nhttps://example.uz/coffee/",
    help="Set primary-mirror to the right origin, and list any others you own in verified-origins.",
    check=EachFile(_mixed_origins),
)


def _disputed(site: Site, _project: Project) -> SiteProblems:
    """Compare CNAME with the valid URLs. Those with `mirror-mismatch` are left out."""
    top = site.sitemaps[0]
    beside = None if top.source.is_temporary else os.path.dirname(top.source.path)
    if not (path := first_cname(filter(None, (top.settings.site_root, beside)))):
        return
    if not (named := host_in_cname(path)):
        sentence = later(
            "{cname} was not checked, because its first line is not a host name in UTF-8."
        )
        yield NotChecked(say(sentence, cname=relative(path)))
        return
    files = [each for each in site.sitemaps if each.reported and each.valid]
    origins = [commonest_origin(x.contents.origins, x.settings) for x in files]
    hosts = [url.host_of(origin or "") for origin in origins]
    if hosts and named not in hosts:
        message = say(
            "{cname} names {named}, but the sitemap's URLs are on {host}",
            cname=relative(path),
            named=named,
            host=hosts[0],
        )
        yield Problem(message, at=next(files[0].listings()).loc(0), file=files[0])


MIRROR_DISPUTED = Rule(
    "mirror-disputed",
    WARNING,
    "`CNAME` names another host than the sitemap's",
    "GitHub Pages serves the site at the host in `CNAME`, and redirects the others to it. The file "
    "is looked for in `site-root`, then beside the top sitemap. Reported once a site.",
    "https://docs.github.com/en/pages/configuring-a-custom-domain-for-your-github-pages-site",
    bad=Example("https://www.example.uz/tea/", (("CNAME", "example.uz"),)),
    good=Example("https://example.uz/tea/", (("CNAME", "example.uz"),)),
    help="If CNAME is out of date, correct or delete it. Otherwise: " + SITE_URL_HELP,
    check=EachSite(_disputed),
)


PLACEHOLDER_HOST = Rule(
    "url-placeholder-host",
    ERROR,
    "The host is example.com or a theme's stock name",
    "Nobody changed the generator's sample URL, so crawlers are sent to another site. Reported "
    "once a file, when no mirror is known. If you own such a name, set `primary-mirror` to it.",
    "https://www.rfc-editor.org/rfc/rfc2606",
    bad="https://example.com/tea/",
    help=SITE_URL_HELP + " If the host is really yours, set primary-mirror to it.",
    check=_once_a_file(
        lambda origin, _file: is_placeholder(origin),
        later("{host} is a sample host, not a real site's"),
    ),
)
