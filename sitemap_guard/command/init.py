"""`--init`: write a config that says what the files on disk show."""

import json
import os
import re
from collections.abc import Iterator, Mapping

from .. import url
from ..config.config import FILE_NAMES, Config, configs_in
from ..engine.files import check_files
from ..engine.findings import Storage
from ..engine.workers import Workers
from ..errors import CheckError, reason
from ..loading.arguments import read_arguments
from ..loading.sites import Reach, load_sites
from ..output.wording import plain
from ..paths import as_text, is_inside, relative
from ..scratch import Scratch
from .guessing import Guess, guesses

SNIPPETS = """\
For pre-commit, in .pre-commit-config.yaml:

repos:
  - repo: https://github.com/OWNER/sitemap-guard
    rev: COMMIT
    hooks:
      - id: sitemap-guard

For GitHub Actions, after the step that builds the site:

      - uses: OWNER/sitemap-guard@COMMIT

OWNER is the account that hosts sitemap-guard, and COMMIT is the hash of one of its commits."""
_TEMPLATE = """\
# The site's public URL. Every listed URL must be under it.
{mirror}
# The folder that is served there.
{root}
# That folder holds the whole built site, so open each listed page.
{pages}
# Whether pages end in a slash: always, never or consistent.
trailing-slash: {style}
# `sitemap-guard --list-rules` shows the rules.
# rules:
#   lastmod-future: error"""


def init(arguments: list[str], path: str | None, options: Mapping[str, object]) -> list[str]:
    """`options` beat what the disk shows. Returns the lines to print."""
    target = os.path.abspath(path or FILE_NAMES[0])
    folder = os.path.dirname(target)
    for existing in filter(os.path.lexists, [target] if path else configs_in(folder)):
        raise CheckError(f"{relative(existing)} exists already, and is left as it is")
    given = Config()
    given.take_options(options)
    settings = given.settings()
    found = [
        x for x in _look(arguments or [settings.site_root or "."]) if is_inside(x.root, folder)
    ]
    first, *rest = found or [Guess()]
    others = [each for each in rest if each.is_other_site_than(first)]
    # site-root leaves some sitemaps out and gives the rest a URL. Only pages can prove it right.
    is_safe = first.has_pages or all(each.root == first.root or each in others for each in rest)
    main = Guess(
        settings.primary_mirror or first.mirror,
        settings.site_root or (first.root if is_safe else ""),
        settings.check_pages or first.has_pages,
        settings.trailing_slash if "trailing-slash" in options else first.style,
    )
    lines = [*_main_settings(main, folder), *_overrides(others, found, folder)]
    try:
        with open(target, "x", encoding="utf-8", errors="replace") as file:
            file.writelines(line + "\n" for line in lines)
    except OSError as error:
        raise CheckError(f"cannot write {relative(target)}: {reason(error)}") from error
    advice = [] if found else ["No sitemap was found. Build the site, then fill it in.", ""]
    return [plain(f"Wrote {relative(target)}:"), "", *map(plain, lines), "", *advice, SNIPPETS]


def _look(words: list[str]) -> list[Guess]:
    with Scratch() as scratch:
        arguments = read_arguments(words, True, scratch)
        if arguments.problems:
            raise CheckError(arguments.problems[0])
        project = load_sites(arguments, Reach(Config().settings_for, scratch, everything=True))
        checked = check_files(project, Storage(scratch, limit=1), Workers(scratch, jobs=None))
        return guesses(checked.project.sites)


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[\w.][\w./:%-]*(?<!:)", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _mirror(guess: Guess) -> str:
    if guess.mirror is None:
        return "# primary-mirror: https://www.example.com"
    address = url.from_key(guess.mirror)
    if url.path_of(address) == "/":
        address = url.origin_of(address)
    return f"primary-mirror: {_scalar(address)}"


def _root(guess: Guess, folder: str) -> str:
    if not guess.root:
        return "# site-root: public"
    return f"site-root: {_scalar(as_text(relative(guess.root, folder)))}"


def _main_settings(guess: Guess, folder: str) -> list[str]:
    pages = "check-pages: true" if guess.has_pages and guess.root else "# check-pages: true"
    values = {"mirror": _mirror(guess), "root": _root(guess, folder), "style": guess.style}
    return _TEMPLATE.format(**values, pages=pages).split("\n")


def _overrides(others: list[Guess], everything: list[Guess], folder: str) -> Iterator[str]:
    if others:
        yield from ("# The repository's other sites.", "overrides:")
    for guess in others:
        shares_folder = sum(is_inside(each.root, guess.root) for each in everything) > 1
        paths = guess.files if shares_folder else [guess.root]
        patterns = [_scalar("./" + as_text(relative(path, folder))) for path in paths]
        yield f"  - files: [{', '.join(patterns)}]"
        yield from (f"    {_mirror(guess)}", f"    {_root(guess, folder)}")
        yield f"    check-pages: {str(guess.has_pages).lower()}"
        yield f"    trailing-slash: {guess.style}"
