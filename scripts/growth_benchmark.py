"""Time each feature on a site and on one ten times as large, through each interface.

    python scripts/growth_benchmark.py [--pages N] [PART OF A NAME ...]

The site is in two languages, and laid out like a Hugo build in a folder that git ignores. Its
host's rules, its sitemaps, its tracked files and its faults all grow with its pages.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

import workloads as w
from benchmark import ACTION, BIN, write_hook_config
from live_benchmark import servers
from timing import HEADER, Command, Row, measure

LINEAR = 11
HOSTS = ("netlify", "cloudflare-pages", "vercel", "firebase", "github-pages", "plain")
API = "import json, sys, sitemap_guard as s; s.check(**json.loads(sys.argv[1]))"
SECTIONS = {"ru": "статьи", "uz": "maqolalar"}


def path_of(language: str, n: int) -> str:
    return f"/{language}/{SECTIONS[language]}/{2000 + n % 23}/{n}/"


def write_site(folder: Path, pages: int) -> None:
    """One page in 10 has a redirect rule, and one in 20 says noindex."""
    numbers, children = range(pages // 2), range(0, pages // 2, 250)
    for language in SECTIONS:
        for n in numbers:
            _put(folder / f"content/{language}/{n}.md", "Tea")
            _put(folder / f"public{path_of(language, n)}index.html", _page(language, n))
        for start in children:
            locs = (w.SITE + quote(path_of(language, n)) for n in numbers[start : start + 250])
            w.write(
                folder / f"public/sitemap-{language}-{start}.xml", map(partial(w.plain, 0), locs)
            )
    names = (f"sitemap-{language}-{start}.xml" for language in SECTIONS for start in children)
    listed = (f"<sitemap><loc>{w.SITE}/{name}</loc></sitemap>\n" for name in names)
    w.write(folder / "public/sitemap.xml", listed, "sitemapindex")
    _write_rules(folder, {path_of("uz", n): path_of("uz", n + 1) for n in numbers[::5]})
    _put(folder / "hugo.toml", f'baseURL = "{w.SITE}/"\n')
    _put(folder / ".gitignore", "public/\n")
    config = f"primary-mirror: {w.SITE}\nsite-root: public\ncheck-pages: true\nhost: netlify\n"
    _put(folder / ".sitemap-guard.yaml", config)
    for words in (["init", "--quiet"], ["add", "--all"]):
        subprocess.run(["git", *words], cwd=folder, check=True)
    update = [str(BIN / "sitemap-guard"), "--update-baseline", "--baseline=known.tsv"]
    subprocess.run(update, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def _page(language: str, n: int) -> str:
    links = "".join(f'<link rel=alternate hreflang={x} href="{path_of(x, n)}">' for x in SECTIONS)
    robots = "" if n % 20 != 7 else "<meta name=robots content=noindex>"
    canonical = f'<link rel=canonical href="{path_of(language, n)}">'
    return f"<html><head><title>{n}</title>{canonical}{links}{robots}<body>{'<p>Чай' * 300}"


def _write_rules(folder: Path, redirects: dict[str, str]) -> None:
    robots = "".join(f"Disallow: /*/print/{n}/\n" for n in range(len(redirects)))
    # Netlify needs the ! to beat a file, and Cloudflare skips a line that has one.
    lines = "".join(f"{old} {new} 301!\n{old} {new} 301\n" for old, new in redirects.items())
    htaccess = "".join(f"Redirect 301 {old} {new}\n" for old, new in redirects.items())
    for copy in ("static", "public"):
        _put(folder / copy / "_redirects", lines)
        _put(folder / copy / ".htaccess", htaccess)
        _put(
            folder / copy / "robots.txt", f"Sitemap: {w.SITE}/sitemap.xml\nUser-agent: *\n{robots}"
        )
    listed = {"redirects": [{"source": a, "destination": b} for a, b in redirects.items()]}
    _put(folder / "vercel.json", json.dumps(listed, indent=1))
    _put(folder / "firebase.json", json.dumps({"hosting": {"public": "public"} | listed}, indent=1))


def _put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def features(preview: str) -> Iterator[tuple[str, dict[str, str], dict[str, object] | None]]:
    """Each with its options, and with the arguments of `check()` if that offers it."""
    for host in HOSTS:
        yield f"pages on {host}", {"host": host}, {} if host == "netlify" else None
    yield "a wrong site URL, with its cause", {"primary-mirror": "https://tea.uz"}, None
    yield "a baseline", {"baseline": "known.tsv"}, {"baseline": "known.tsv"}
    yield "updating it", {"baseline": "known.tsv", "update-baseline": "true"}, None
    for style in ("csv", "html", "sarif", "gitlab", "urls"):
        yield f"a report as {style}", {"report": f"{style}:../report"}, None
    yield "a report in Russian", {"report": "html:../report", "language": "ru"}, None
    yield "`--sync`", {"sync": "true"}, None
    yield "`--online`, on a preview", {"online": "true", "preview": preview}, None


def interfaces(
    name: str, options: dict[str, str], arguments: dict[str, object] | None, top: Path
) -> Iterator[tuple[str, tuple[str, ...]]]:
    flags = [f"--{x}" if value == "true" else f"--{x}={value}" for x, value in options.items()]
    yield "command", (str(BIN / "sitemap-guard"), *flags)
    config = write_hook_config(top / f"{name}.yaml", "sitemap-guard-site", flags)
    yield "hook", (str(BIN / "pre-commit"), "run", "--hook-stage=manual", f"--config={config}")
    inputs = (f"INPUT_{x.upper().replace('-', '_')}={value}" for x, value in options.items())
    yield "Action", ("env", *inputs, *ACTION)
    if arguments is not None:
        yield "Python", (sys.executable, "-c", API, json.dumps(arguments))


def rows(pages: int, preview: str, top: Path) -> Iterator[Row]:
    def row(work: str, words: tuple[str, ...]) -> Row:
        usual = Command(f"{pages:,} pages", str(pages), words, on_copy="--sync" in work)
        return Row(work, usual._replace(files=str(10 * pages)), usual, LINEAR)

    for name, options, arguments in features(preview):
        for interface, words in interfaces(name, options, arguments, top):
            yield row(f"{name}: {interface}", words)
    yield row(
        "`--init`", ("sh", "-c", f"rm -f a.yaml; '{BIN}/sitemap-guard' --init --config=a.yaml")
    )


@cache
def site(top: Path, pages: str) -> Path:
    write_site(top / pages, int(pages))
    return top / pages


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("only", nargs="*", help="run the rows whose work holds one of these texts")
    parser.add_argument("--pages", type=int, default=1000, help="of the smaller site")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, servers(top := Path(name)) as (preview, _):
        os.environ["PRE_COMMIT_HOME"] = str(top / "pre-commit")
        print(HEADER)
        for row in rows(options.pages, preview, top):
            if not options.only or any(text in row.work for text in options.only):
                print(measure(row, partial(site, top)), flush=True)


if __name__ == "__main__":
    main()
