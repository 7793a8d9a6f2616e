"""The sitemaps and sites that the benchmark times."""

import gzip
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from urllib.parse import quote

SITE = "https://www.example.uz"
LANGUAGES = ("ru", "uz", "en", "kk")
_NAMESPACES = (
    'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    ' xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
    ' xmlns:video="http://www.google.com/schemas/sitemap-video/1.1"'
    ' xmlns:news="http://www.google.com/schemas/sitemap-news/0.9"'
)
_XHTML = ' xmlns:xhtml="http://www.w3.org/1999/xhtml"'
_CYRILLIC = quote("каталог/зелёный-чай")

Entry = Callable[[int], str]
_USUAL_REWRITES = r"""RewriteEngine On
RewriteCond %{HTTPS} off
RewriteRule ^(.*)$ https://%{HTTP_HOST}/$1 [R=301,L]
RewriteCond %{HTTP_HOST} !^www\. [NC]
RewriteRule ^(.*)$ https://www.%{HTTP_HOST}/$1 [R=301,L]
RewriteCond %{THE_REQUEST} \s/+(.+?)\.html[\s?] [NC]
RewriteRule ^ /%1 [R=301,L,NE]
RewriteCond %{REQUEST_FILENAME} !-d
RewriteCond %{REQUEST_FILENAME}.html -f
RewriteRule ^(.*)$ $1.html [L]
"""


def write(path: Path, entries: Iterable[str], root: str = "urlset", xhtml: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
        file.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} {_NAMESPACES}{_XHTML * xhtml}>\n'
        )
        file.writelines(entries)
        file.write(f"</{root}>\n")


def address(n: int) -> str:
    return f"{SITE}/catalog/section-{n % 97}/item-{n}/"


def plain(n: int, loc: str = "") -> str:
    stamp = f"2025-{n % 12 + 1:02}-{n % 28 + 1:02}T{n % 23:02}:{n % 60:02}:{n % 59:02}+05:00"
    return (
        f"<url>\n <loc>{loc or address(n)}</loc>\n <lastmod>{stamp}</lastmod>\n"
        f" <changefreq>weekly</changefreq>\n <priority>0.{n % 10}</priority>\n</url>\n"
    )


def extended(entry: str, more: str) -> str:
    return entry.replace("</url>", more + "</url>")


def translated(n: int) -> str:
    """Every four entries are one page's language versions."""
    links = "".join(
        f' <xhtml:link rel="alternate" hreflang="{code}" href="{SITE}/{code}/item-{n // 4}/"/>\n'
        for code in LANGUAGES
    )
    return extended(plain(n, f"{SITE}/{LANGUAGES[n % 4]}/item-{n // 4}/"), links)


def rich(n: int) -> str:
    images = (
        f" <image:image><image:loc>{SITE}/i/{n}-{i}.jpg</image:loc></image:image>\n"
        for i in range(3)
    )
    return extended(translated(n), "".join(images))


def video(n: int) -> str:
    return extended(
        plain(n),
        f"<video:video><video:thumbnail_loc>{SITE}/t/{n}.jpg</video:thumbnail_loc>"
        f"<video:title><![CDATA[Tea & cake {n}]]></video:title>"
        f"<video:description>Как заварить чай, it's part {n}</video:description>"
        f"<video:content_loc>{SITE}/v/{n}.mp4</video:content_loc>"
        f"<video:duration>{n % 900 + 1}</video:duration></video:video>\n",
    )


def news(n: int) -> str:
    return extended(
        plain(n),
        "<news:news><news:publication><news:name>Daily</news:name><news:language>uz</news:language>"
        f"</news:publication><news:publication_date>{date.today()}</news:publication_date>"
        f"<news:title>Harvest {n}</news:title></news:news>\n",
    )


def ragged(n: int) -> str:
    """Entries that differ in their elements, on a site with both slash styles."""
    images = f"<image:image><image:loc>https://cdn.example.kz/{n}.jpg</image:loc></image:image>"
    loc = address(n).rstrip("/") if n % 50 else f"{SITE}/catalog/section-{n % 97}/"
    entry = plain(n, loc if n % 50 or n < 4850 else address(n)[:-1])
    return extended(
        entry if n % 3 else entry.replace("<changefreq>weekly</changefreq>", ""), images * (n % 4)
    )


ENTRIES: dict[str, Entry] = {
    "plain": plain,
    "rich": rich,
    "cyrillic": lambda n: plain(n, f"{SITE}/{_CYRILLIC}-{n}/"),
    "queries": lambda n: plain(n, f"{SITE}/item.php?id={n}&amp;section={n % 97}&amp;lang=uz"),
    "one-line": lambda n: plain(n).replace("\n ", "").replace("\n", ""),
    "ragged": ragged,
    "video": video,
    "spaces": lambda n: plain(n, f"{SITE}/catalog/section {n % 97}/item-{n}/"),
    "ampersands": lambda n: plain(n, f"{address(n)}?a=1&b=2"),
    "dates": lambda n: plain(n).replace("T", " "),
    "relative": lambda n: plain(n, address(n).removeprefix(SITE)),
    "one-way": lambda n: translated(n).replace(
        'hreflang="kk" href="', 'hreflang="kk" href="' + SITE + "/x?"
    ),
}


def single(folder: Path, entry: Entry, count: int = 50_000, name: str = "sitemap.xml") -> None:
    write(folder / name, map(entry, range(count)), xhtml="xhtml:" in entry(0))


def text(folder: Path) -> None:
    folder.mkdir()
    (folder / "sitemap.txt").write_text("".join(address(n) + "\n" for n in range(50_000)))


def ending_in_blank_lines(folder: Path) -> None:
    single(folder, plain)
    with open(folder / "sitemap.xml", "a") as file:
        file.write("\n" * 2_000_000)


def indexed(folder: Path, children: int, size: int, entry: Entry = plain) -> None:
    """Entries are dealt out in turn, so that language versions land in different files."""
    for child in range(children):
        numbers = range(child, children * size, children)
        write(folder / f"sitemap-{child}.xml", map(entry, numbers), xhtml="xhtml:" in entry(0))
    listed = (
        f"<sitemap><loc>{SITE}/sitemap-{child}.xml</loc></sitemap>\n" for child in range(children)
    )
    write(folder / "sitemap.xml", listed, "sitemapindex")


def configured(folder: Path, entry: Entry, count: int, **keys: object) -> None:
    single(folder, entry, count)
    config = {"primary-mirror": SITE} | {
        name.replace("_", "-"): value for name, value in keys.items()
    }
    lines = (f"{name}: {json.dumps(value)}\n" for name, value in config.items())
    (folder / ".sitemap-guard.yaml").write_text("".join(lines))


def built(folder: Path, addresses: Iterable[str], cards: int) -> None:
    """A card is half a kilobyte of each page's body."""
    listed = list(addresses)
    configured(folder, lambda n: plain(n, listed[n]), len(listed), site_root=".", check_pages=True)
    head = "".join(
        f'<meta property="og:field{n}" content="Green tea, part {n}">' for n in range(15)
    )
    head += '<link rel="stylesheet" href="/site.css"><script src="/site.js" defer></script>'
    card = f'<div class="card"><h2><a href="/tea/">Tea</a></h2><p>{"How to brew. " * 34}</p></div>'
    for loc in listed:
        page = folder / re.sub("/$", "/index.html", loc).removeprefix(SITE + "/")
        page.parent.mkdir(parents=True, exist_ok=True)
        own = f'<title>Tea</title><link rel="canonical" href="{loc}">'
        page.write_text(f"<!doctype html><html><head>{head}{own}</head><body>{card * cards}</body>")


def with_unlisted_page(folder: Path, name: str) -> None:
    """Every page links to /tea/. Under another name, all links are searched for it in vain."""
    built(folder, map(address, range(10_000)), cards=100)
    (folder / name).mkdir()
    (folder / name / "index.html").write_text("<!doctype html><title>Tea</title>")


def committed(folder: Path) -> None:
    """A repository with 10,000 pages in public/, and a staged file outside it."""
    built(folder / "public", map(address, range(10_000)), cards=1)
    config = (folder / "public/.sitemap-guard.yaml").rename(folder / ".sitemap-guard.yaml")
    keys = config.read_text().replace('site-root: "."', "site-root: public")
    config.write_text(keys + "rules: {url-fragment: error}\n")
    for words in (["init"], ["add", "."], ["commit", "--message=Add the site"]):
        _git(folder, *words)
    (folder / "notes.md").write_text("Tea\n")
    _git(folder, "add", "notes.md")


def without_sitemap(folder: Path) -> None:
    """2,000 pages from 100 commits. The home page links to each part, and that to its pages."""

    def write_page(path: str, linked: Iterable[str]) -> None:
        links = "".join(f'<a href="{each}">Tea</a>' for each in linked)
        (folder / "public" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "public" / path).write_text(f"<!doctype html><title>Tea</title>{links}")

    write_page("index.html", (f"/part-{part}/0.html" for part in range(100)))
    config = f"primary-mirror: {SITE}\nsite-root: public\ncheck-pages: true\n"
    (folder / ".sitemap-guard.yaml").write_text(config + "rules: {lastmod-stale: warning}\n")
    _git(folder, "init")
    for part in range(100):
        for number in range(20):
            write_page(f"part-{part}/{number}.html", (f"{n}.html" for n in range(20)))
        _git(folder, "add", ".")
        _git(folder, "commit", f"--message=Add part {part}")


def oversized(folder: Path, is_split: bool) -> None:
    configured(folder, rich, 130_000, site_root=".")
    if is_split:
        command = [sys.executable, "-m", "sitemap_guard", "--sync"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def _git(folder: Path, *words: str) -> None:
    settings = ["-c", "user.name=Tea", "-c", "user.email=tea@example.uz", "-c", "gc.auto=0"]
    subprocess.run(["git", "-C", folder, *settings, *words], check=True, capture_output=True)


def in_folders(folder: Path, alternating: bool) -> None:
    """20,000 small pages in 100 folders."""
    addresses = [f"{SITE}/section-{n % 100}/item-{n}.html" for n in range(20_000)]
    built(folder, addresses if alternating else sorted(addresses), cards=1)


def with_redirects(folder: Path, count: int) -> None:
    """One rule in twenty has a placeholder or a splat. None applies to a listed URL."""
    configured(folder, plain, 50_000, site_root=".")
    for n in range(count):
        section = f"/catalog/section-{n % 97}"
        old = {0: f"{section}/old-{n}/*", 1: f"/catalog/:section/old-{n}/"}
        with open(folder / "_redirects", "a") as rules:
            rules.write(f"{old.get(n % 40, f'{section}/old-{n}/')} {section}/item-{n}/ 301\n")


def with_splats(folder: Path, count: int) -> None:
    """Every rule is forced and ends in a splat. None applies to a listed URL."""
    configured(folder, plain, 50_000, site_root=".")
    rules = (f"/old/{n}/* /catalog/section-{n}/:splat 301!\n" for n in range(count))
    (folder / "_redirects").write_text("".join(rules))


def on_apache(folder: Path, has_htaccess: bool) -> None:
    """10,000 pages. The .htaccess has the usual rewrites, and 500 redirects from old URLs."""
    built(folder, map(address, range(10_000)), cards=1)
    old = (f"Redirect 301 /catalog/section-{n % 97}/old-{n}/ {address(n)}\n" for n in range(500))
    if has_htaccess:
        (folder / ".htaccess").write_text(_USUAL_REWRITES + "".join(old))


def with_workflows(folder: Path, count: int) -> None:
    """Sites of one page each, and for each a workflow that deploys it."""
    workflows = folder / ".github/workflows"
    workflows.mkdir(parents=True)
    sites = []
    for n in range(count):
        root, mirror = f"sites/{n}/public", f"https://shop-{n}.example.uz"
        write(folder / root / "sitemap.xml", [plain(n, f"{mirror}/")])
        (folder / root / "index.html").write_text("<!doctype html><title>Tea</title><p>Tea")
        sites.append(
            {"files": [f"{root}/sitemap.xml"], "site-root": root, "primary-mirror": mirror}
        )
        steps = "".join(f"      - run: make step-{step}\n" for step in range(10))
        steps += f"      - uses: actions/upload-pages-artifact@v4\n        with: {{path: {root}}}\n"
        (workflows / f"{n}.yml").write_text(f"on: push\njobs:\n  deploy:\n    steps:\n{steps}")
    config = {"check-pages": True, "overrides": sites}
    (folder / ".sitemap-guard.yaml").write_text(json.dumps(config))


def renamed(folder: Path, count: int) -> None:
    """Sites of two URLs each, whose folders have other names in old/ than in new/."""
    for state in ("old", "new"):
        for n in range(count):
            write(folder / state / f"{state}-{n}" / "sitemap.xml", map(plain, (2 * n, 2 * n + 1)))


def two_faults(n: int) -> str:
    return ENTRIES["spaces"](n).replace("T", " ")


def with_robots(folder: Path, disallowed: Iterable[str]) -> None:
    configured(folder, plain, 50_000, site_root=".")
    rules = (f"Disallow: {pattern}\n" for pattern in disallowed)
    (folder / "robots.txt").write_text(
        f"Sitemap: {SITE}/sitemap.xml\nUser-agent: *\n{''.join(rules)}"
    )


def with_long_robots(folder: Path) -> None:
    prefixes = [f"/catalog/section-{n % 97}/old-{n}/" for n in range(10_000)]
    with_robots(folder, prefixes + [f"/*?filter{n}=" for n in range(500)])


def with_starred_robots(folder: Path, count: int) -> None:
    with_robots(folder, (f"/catalog/*/f{n}/" for n in range(count)))


def with_starred_ignores(folder: Path, count: int) -> None:
    ignore = [{"urls": [f"*/old{n}/*" for n in range(count)]}]
    configured(folder, two_faults, 50_000, ignore=ignore)


def with_ignores(folder: Path) -> None:
    patterns = [f"{SITE}/catalog/section {n % 97}/item-{n}*" for n in range(1000, 3000)]
    configured(folder, ENTRIES["spaces"], 50_000, ignore=[{"urls": patterns}])


def crowded(folder: Path) -> None:
    """One small sitemap among 100,000 other files."""
    single(folder, plain, 50)
    for n in range(100_000):
        if n % 50 == 0:
            (inner := folder / "src" / str(n // 2500) / str(n)).mkdir(parents=True)
        (inner / f"{n}.js").touch()
