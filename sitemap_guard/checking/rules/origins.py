"""The rules on a URL's scheme, host and port. A URL that fails one gets no other finding."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from ... import url
from .context import File
from .rule import ERROR, GOOGLE_SITEMAPS, PROTOCOL, RFC_3986, WARNING, Example, Rule, Verdict

SITE_URL_HELP = (
    "Set the site's public URL in the generator. Hugo: baseURL; Jekyll: url; MkDocs: site_url; "
    "Sphinx: html_baseurl; Django: the Site's domain; npm sitemap: hostname; Astro: site."
)
MIRROR = "primary-mirror: https://example.uz"

NOT_ABSOLUTE = Rule(
    "url-not-absolute",
    ERROR,
    "A URL lacks its scheme or host",
    "Crawlers do not resolve relative URLs in a sitemap.",
    GOOGLE_SITEMAPS,
    bad="<url><loc>/tea/</loc></url>",
    good="https://example.uz/tea/",
    help=SITE_URL_HELP,
)
MALFORMED = Rule(
    "url-malformed",
    ERROR,
    "A URL is not http or https, or has a bad host or port, its origin twice, or a password",
    "No crawler can request it, and a password in a sitemap is public.",
    RFC_3986,
    bad="https://example.uzhttps://example.uz/tea/",
    good="https://example.uz/tea/",
    help=SITE_URL_HELP,
)
LOCAL_HOST = Rule(
    "url-local-host",
    ERROR,
    "A URL points at localhost or a private address",
    "The sitemap was built by a development server. For a `loc` this fires only when no mirror is "
    "known; otherwise it is `mirror-mismatch`.",
    PROTOCOL,
    bad="http://localhost:4000/tea/",
    good="https://example.uz/tea/",
    help="Use the production build, not a development server's. " + SITE_URL_HELP,
)
MIRROR_MISMATCH = Rule(
    "mirror-mismatch",
    ERROR,
    "A URL's scheme, host or port is not the primary mirror's",
    "A sitemap may list only its own origin, and others that are in `verified-origins`. With no "
    "`primary-mirror`, the mirror is where the file was fetched from, or where its index puts it. "
    "`--fix` changes only the scheme and `www`.",
    PROTOCOL,
    bad=Example("http://www.example.uz/tea/", config=MIRROR),
    good=Example("https://example.uz/tea/", config=MIRROR),
    help=SITE_URL_HELP,
    repairs=True,
    moves=True,
)
PLACEHOLDER_HOST = Rule(
    "url-placeholder-host",
    WARNING,
    "The host is example.com or a theme's stock name",
    "Nobody changed the generator's sample URL. Reported once a file, when no mirror is known.",
    "https://www.rfc-editor.org/rfc/rfc2606",
    bad="https://example.com/tea/",
    good="https://example.uz/tea/",
    help=SITE_URL_HELP,
)
UNICODE_HOST = Rule(
    "url-unicode-host",
    WARNING,
    "A host is not in Punycode",
    "The protocol asks for ASCII URLs, and Punycode is what browsers send.",
    PROTOCOL,
    bad="https://пример.рф/tea/",
    good="https://xn--e1afmkfd.xn--p1ai/tea/",
    repairs=True,
)

_PLACEHOLDER = (
    r"(.+\.)?(example\.(com|org|net)|your-?(docusaurus-test-)?(site|domain|url|website|blog)"
    r"(-?name)?\.(com|org|net|tld)|my-?(site|domain|website)\.com)"
)
_UNSET = r"(?i)(none|null|undefined|nil|false)(/|$)"


def is_placeholder(origin: str) -> bool:
    host = url.host_of(origin)
    return any(word in host for word in ("example.", "your", "my")) and bool(
        re.fullmatch(_PLACEHOLDER, host)
    )


def can_move(origin: str, file: File) -> bool:
    """Whether a URL on `origin` is surely meant to be on the configured mirror."""
    mirror = file.settings.primary_mirror and file.mirror
    return bool(
        mirror and not file.settings.owns(origin, file.mirror) and url.is_variant(origin, mirror)
    )


def objections(written: str, file: File, is_page: bool) -> Iterator[Verdict]:
    """What is wrong with an origin as it is written. A later one counts if the earlier is off."""
    if not written:
        yield NOT_ABSOLUTE.says(
            _why_not_absolute, suggest=lambda value: _absolute(value, file.mirror)
        )
        return
    try:
        origin = url.normal_origin(written)
    except url.BadOriginError as error:
        yield MALFORMED.says(error.about("URL"), suggest=last_url_in)
        return
    if file.settings.owns(origin, file.mirror):
        return
    if is_page and file.mirror:
        message = f"URL {difference(origin, file.mirror)}"
        yield MIRROR_MISMATCH.says(message, suggest=partial(on_mirror, mirror=file.mirror))
    if url.is_local(url.host_of(origin)) and not (is_page and file.mirror):
        yield LOCAL_HOST.says("URL points at a local or private host, which crawlers cannot reach")


@lru_cache(maxsize=256)
def difference(origin: str, mirror: str) -> str:
    """How two origins differ, as the end of a sentence about a URL."""
    host, right = url.host_of(origin), url.host_of(mirror)
    scheme, right_scheme = origin.partition(":")[0], mirror.partition(":")[0]
    ways = [f"uses {scheme} for {right_scheme}"] if scheme != right_scheme else []
    if host == f"www.{right}" or right == f"www.{host}":
        ways.append("has www" if len(host) > len(right) else "lacks www")
    elif right.endswith(f".{host}"):
        ways = ["is on a parent domain"]
    elif host != right:
        ways = ["is on a local host" if url.is_local(host) else "is on another host"]
    elif not url.is_variant(origin, mirror):
        ways.append("has another port")
    return f"{' and '.join(ways)}; the site is {mirror}"


def on_mirror(address: str, mirror: str) -> str | None:
    """The same page on the mirror, unless the URL may well be another site's."""
    written, rest = url.split(address)
    origin = url.normal_origin(written)
    stands_in = url.is_local(url.host_of(origin)) or is_placeholder(origin)
    return mirror + url.encode(rest) if stands_in or url.is_variant(origin, mirror) else None


def has_other_scheme(value: str) -> bool:
    """`mailto:a@b` has a scheme of its own, unlike `localhost:4000/a` and `https:/host`."""
    return bool(re.match(r"(?i)(?!https?:)[a-z][a-z0-9+-]+:(?!\d+(/|$))", value))


def last_url_in(value: str) -> str | None:
    """The second half of a URL that has its origin twice."""
    again = re.search(r"https?://", value[1:])
    rest = value[1 + again.start() :] if again else ""
    return rest if url.key(rest) else None


def _why_not_absolute(value: str) -> str:
    if unset := re.match(_UNSET, value):
        return f'URL starts with "{unset[1]}": the generator\'s site URL is not set'
    if "{{" in value or "${" in value:
        return "URL is a template's placeholder that was never filled in"
    return "URL must be absolute, with https:// and a host"


def _absolute(value: str, mirror: str | None) -> str | None:
    scheme = (mirror or "https:").partition(":")[0]
    if typo := re.match(r"(?i)(https?)(?::[/\\]*|/+)(?=\w)", value):
        guess = f"{typo[1].lower()}://{value[typo.end() :]}"
    elif value.startswith("//"):
        guess = f"{scheme}:{value}"
    elif re.match(r"(?i)[\w.-]{1,253}\.(?!html?\b|php\b|xml\b)[a-z]{2,}(:\d+)?(/|$)", value):
        guess = f"{scheme}://{value}"
    elif mirror and not re.fullmatch(_UNSET, value) and "{" not in value:
        guess = mirror + url.rooted(re.sub(f"(?i)^{_UNSET[4:]}", "", value))
    else:
        return None
    origin, rest = url.split(guess)
    return origin + url.encode(rest) if url.key(guess) else None
