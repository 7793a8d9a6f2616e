"""`--init`: write a config that says what the files on disk show."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from .. import url
from ..checking.examiner import Examiner
from ..checking.findings import Options
from ..config.config import FILE_NAMES, Config, configs_in
from ..errors import CheckError, reason
from ..output.wording import plain
from ..paths import is_inside, relative
from ..reading.search import Folder
from ..rules.origins import is_placeholder
from ..rules.respelling import is_file_path
from ..scratch import Scratch
from ..site.inputs import Inputs
from ..site.model import Site, Sitemap, base_of_pages
from ..site.survey import Survey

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


class _Guess(NamedTuple):
    mirror: str | None
    root: str
    has_pages: bool
    style: str
    files: tuple[str, ...] = ()


def init(arguments: list[str], path: str | None, options: Mapping[str, object]) -> list[str]:
    """Returns the lines to print."""
    existing = [path] * os.path.lexists(path) if path else configs_in(os.getcwd())
    if existing:
        raise CheckError(
            f"{relative(os.path.abspath(existing[0]))} exists already, and is left as it is"
        )
    path = path or FILE_NAMES[0]
    given = Config()
    given.take_options(options)
    settings = given.settings()
    guesses = _guesses(arguments or [settings.site_root or "."])
    folder = os.path.dirname(os.path.abspath(path))
    guesses = [guess for guess in guesses if is_inside(guess.root, folder)] or [
        _Guess(None, "", False, "consistent")
    ]
    first = guesses[0]
    # site-root leaves some sitemaps out and gives the rest a URL. Only pages can prove it right.
    strays = [x for x in guesses if x.root != first.root and not _is_other_site(x, first)]
    root = first.root if first.has_pages or not strays else ""
    guesses[0] = _Guess(
        settings.primary_mirror or first.mirror,
        settings.site_root or root,
        settings.check_pages or first.has_pages,
        settings.trailing_slash if "trailing-slash" in options else first.style,
    )
    lines = list(_config(guesses, folder))
    try:
        with open(path, "x", encoding="utf-8", errors="replace") as file:
            file.writelines(line + "\n" for line in lines)
    except OSError as error:
        raise CheckError(f"cannot write {path}: {reason(error)}") from error
    advice = (
        [] if first.root else ["No sitemap was found. Build the site, then fill in the config.", ""]
    )
    return [plain(f"Wrote {path}:"), "", *map(plain, lines), "", *advice, SNIPPETS]


def _guesses(arguments: list[str]) -> list[_Guess]:
    """One for each site, the likeliest to be the built one first."""
    with Scratch() as scratch:
        inputs = Inputs([each for each in arguments if not url.is_url(each)], True, scratch)
        if inputs.problems:
            raise CheckError(inputs.problems[0])
        examiner = Examiner(Options(scratch, limit=1), None, lambda _: None)
        survey = Survey(inputs, Config().settings_for, examiner, everything=True)
        guesses = [_guess(part) for site in survey.sites for part in _by_origin(site)]
    return sorted(
        guesses, key=lambda guess: (not guess.has_pages, not guess.mirror, guess.root.count(os.sep))
    )


def _by_origin(site: Site) -> list[list[Sitemap]]:
    """With no index, one folder may serve several domains."""
    parts: dict[str | None, list[Sitemap]] = {}
    for member in site.members:
        origin = member.outcome.origin if member.outcome and not site.members[0].is_index else None
        parts.setdefault(origin, []).append(member)
    return list(parts.values())


def _guess(members: list[Sitemap]) -> _Guess:
    top = members[0]
    root = os.path.dirname(top.source.path)
    origin = next(
        (each.outcome.origin for each in members if each.outcome and each.outcome.origin), None
    )
    if origin is None or is_placeholder(origin):
        origin = None
    keys = [url.origin_of(key) + url.path_of(key) for key in islice(_keys(members), 50_000)]
    base = base_of_pages(members, origin, Folder(root))
    is_page_folder = base is not None
    base = base or (url.folder_of(top.address) if top.address else f"{origin}/")
    # A sitemap in public/ru/ that is served at /ru/ belongs to the site in public/.
    while base.endswith(f"/{os.path.basename(root)}/") and url.path_of(base) != "/":
        if is_page_folder and not Folder(os.path.dirname(root)).page(""):
            break
        base, root = url.folder_of(base[:-1]), os.path.dirname(root)
    sample = keys[:: len(keys) // 200 + 1]
    folder = Folder(root)
    found = sum(bool(key.startswith(base) and folder.page(key[len(base) :])) for key in sample)
    slashed = {
        key.endswith("/")
        for key in keys
        if key.rstrip("/") + "/" not in (base, f"{origin}/") and not is_file_path(key)
    }
    style = "consistent" if len(slashed) != 1 else "always" if True in slashed else "never"
    files = tuple(each.source.path for each in members)
    return _Guess(origin and base, root, 2 * found > len(sample), style, files)


def _keys(members: list[Sitemap]) -> Iterator[str]:
    return (
        key for each in members if each.lists_pages for rows in each.listings() for key in rows.keys
    )


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[\w.][\w./:%-]*(?<!:)", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _mirror(key: str) -> str:
    return _scalar(
        url.from_key(key).removesuffix("/") if url.path_of(key) == "/" else url.from_key(key)
    )


def _is_other_site(guess: _Guess, main: _Guess) -> bool:
    return bool(guess.mirror and main.mirror and not guess.mirror.startswith(main.mirror))


def _config(guesses: list[_Guess], folder: str) -> Iterator[str]:
    main = guesses[0]
    yield "# The site's public URL. Every listed URL must be under it."
    yield (
        f"primary-mirror: {_mirror(main.mirror)}"
        if main.mirror
        else "# primary-mirror: https://www.example.com"
    )
    yield "# The folder that is served there."
    yield (
        f"site-root: {_scalar(relative(main.root, folder))}" if main.root else "# site-root: public"
    )
    yield "# That folder holds the whole built site, so open each listed page."
    yield "check-pages: true" if main.has_pages and main.root else "# check-pages: true"
    yield "# Whether pages end in a slash: always, never or consistent."
    yield f"trailing-slash: {main.style}"
    yield from (
        "# `sitemap-guard --list-rules` shows the rules.",
        "# rules:",
        "#   lastmod-future: error",
    )
    others = sorted(guess for guess in guesses[1:] if _is_other_site(guess, main))
    if others:
        yield from ("# The repository's other sites.", "overrides:")
    for guess in others:
        shares_folder = sum(is_inside(each.root or folder, guess.root) for each in guesses) > 1
        names = [relative(path, folder) for path in guess.files]
        patterns = (
            ["./" + name for name in names]
            if shares_folder
            else [f"{relative(guess.root, folder)}/**"]
        )
        yield f"  - files: {json.dumps(patterns, ensure_ascii=False)}"
        yield f"    primary-mirror: {_mirror(guess.mirror or '')}"
        yield f"    site-root: {_scalar(relative(guess.root, folder))}"
        yield f"    check-pages: {str(guess.has_pages).lower()}"
        yield f"    trailing-slash: {guess.style}"
