"""The command's options."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from .. import limits, url
from ..errors import CheckError, did_you_mean
from ..version import VERSION

FORMATS = ["text", "github", "json", "sarif", "csv", "html"]
_EPILOG = "Exit status: 0 no errors; 1 errors, or a file was repaired; 2 could not run."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: -"):  # the rest could be a secret
            word = message.split()[2].partition("=")[0]
            message = (
                f"unknown option {word}{did_you_mean(word, list(self._option_string_actions))}"
            )
        raise CheckError(message if message.endswith("?") else f"{message} (see --help)")


def _number(text: str, least: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10) or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least} up, not {text}")
    return int(text)


def _concurrency(text: str) -> int:
    if _number(text, 1) > 256:
        raise argparse.ArgumentTypeError(f"expected at most 256, not {text}")
    return int(text)


def _seconds(text: str) -> float:
    if not (re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", text) and float(text)):
        raise argparse.ArgumentTypeError(f"expected a number of seconds over 0, not {text}")
    return float(text)


def _rule(text: str) -> tuple[str, str]:
    rule, _, level = text.partition("=")
    if not level.strip():
        raise argparse.ArgumentTypeError(
            f"expected ID=LEVEL, such as lastmod-future=off, not {text}"
        )
    return rule.strip(), level.strip()


def _report(text: str) -> tuple[str, str]:
    name, _, path = text.partition(":")
    if name.lower() not in FORMATS or not path:
        raise argparse.ArgumentTypeError(
            f"expected FORMAT:FILE, such as sarif:sitemap.sarif, not {text}"
        )
    return name.lower(), path


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    top = parser()
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["--hook"]:
        # pre-commit passes every changed file, and does not mark a name that starts with a dash.
        words[1:] = [f"./{x}" if x.startswith("-") and os.path.lexists(x) else x for x in words[1:]]
    options = top.parse_intermixed_args(words)
    # argparse takes `--haeder=Name: secret` for a path, because of its space.
    for word in options.arguments:
        if word.startswith("--") and not os.path.lexists(word):
            top.error(f"unrecognized arguments: {word}")
        if word in ("init", "fix", "help", "version") and not os.path.lexists(word):
            top.error(f"there is no file named {word}; did you mean --{word}?")
    for word in (*options.arguments, options.compare, options.preview, options.primary_mirror):
        if word and not url.is_url(word) and not os.path.lexists(word):
            _refuse_secret_without_scheme(word)
    return options


def _refuse_secret_without_scheme(word: str) -> None:
    """Later errors would quote the word as the name of a file or a revision, secret and all."""
    shown = url.mask_tokens(re.sub(r"(?s)^[^:]+:(?!\\).*@", "***@", word))  # C:\ is no login
    if shown != word:
        raise CheckError(f"{shown} is not a file, and a URL must start with http:// or https://")


def given_settings(options: argparse.Namespace) -> dict[str, object]:
    """The options that stand for a config key, by the name of that key."""
    names = ("primary-mirror", "trailing-slash", "site-root", "check-pages", "host")
    given = {name: getattr(options, name.replace("-", "_")) for name in names}
    if options.rule:
        given["rules"] = dict(options.rule)
    if "@" in (options.primary_mirror or ""):
        from ..net.credentials import split_login

        given["primary-mirror"], _ = split_login(options.primary_mirror)
    return {name: value for name, value in given.items() if value is not None}


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        "sitemap-guard",
        usage="%(prog)s [OPTIONS] [FILE | FOLDER | URL | -] ...",
        description="Check sitemaps. With no argument, search site-root or this folder.",
        epilog=_EPILOG,
        allow_abbrev=False,
        # Left to find the terminal's width, argparse imports shutil, which slows every start.
        formatter_class=partial(argparse.HelpFormatter, width=96, max_help_position=28),
    )
    top.add_argument("arguments", nargs="*", help=argparse.SUPPRESS)
    top.add_argument("--version", action="version", version=f"sitemap-guard {VERSION}")
    positive = partial(_number, least=1)

    add = top.add_argument_group("settings (these beat the config)").add_argument
    add("--config", metavar="FILE", help="default: the nearest .sitemap-guard.yaml")
    add("--primary-mirror", metavar="URL", help="the site's public URL")
    add("--trailing-slash", metavar="STYLE", help="consistent, always or never")
    add("--site-root", metavar="DIR", help="the folder that is served at the primary mirror")
    add(
        "--check-pages",
        action="store_const",
        const="true",
        help="open each listed page in site-root",
    )
    add("--host", metavar="NAME", help="what serves site-root, such as netlify; default auto")
    add(
        "--rule",
        metavar="ID=LEVEL",
        type=_rule,
        action="append",
        help="error, warning or off; repeatable",
    )

    add = top.add_argument_group("checking").add_argument
    add("--strict", action="store_true", help="fail on warnings too")
    add("--skip-foreign", action="store_true", help="skip named templates and other products' XML")
    add("--hook", action="store_true", help="check the sites that these changed files belong to")
    add("--jobs", metavar="N", type=positive, help="worker processes; default: as many as pay")
    add("--online", action="store_true", help="request robots.txt and the listed pages")
    add("--preview", metavar="URL", help="send the mirror's requests to this server")
    add("--max-pages", metavar="N", type=positive, help="request only a sample of the pages")
    add(
        "--header",
        metavar="'NAME: VALUE'",
        action="append",
        default=[],
        help="send this to the URLs named here; repeatable",
    )
    add(
        "--concurrency",
        metavar="N",
        type=_concurrency,
        default=limits.CONCURRENCY,
        help="requests at once; default %(default)s",
    )
    add(
        "--timeout",
        metavar="SECONDS",
        type=_seconds,
        help=f"for silence, and for a page; default {limits.ANSWER_SECONDS:g}",
    )
    add("--compare", metavar="REV|DIR|URL", help="show the URLs added and removed since then")
    add("--new-only", action="store_true", help="drop the findings that the earlier state had too")

    add = top.add_argument_group("old faults").add_argument
    add("--update-baseline", action="store_true", help="record today's findings, to leave them out")
    add("--baseline", metavar="FILE", help="default: .sitemap-guard-baseline.tsv, if it exists")
    add("--no-baseline", action="store_true", help="show every finding")

    add = top.add_argument_group("repairing").add_argument
    add("--fix", action="store_true", help="repair in place what has one right value")
    add("--diff", action="store_true", help="print the repair and change nothing")

    add = top.add_argument_group("output").add_argument
    add(
        "--format",
        type=str.lower,
        choices=["auto", *FORMATS],
        default="auto",
        metavar="FORMAT",
        help="auto, text, github, json, sarif, csv or html",
    )
    add(
        "--report",
        metavar="FORMAT:FILE",
        type=_report,
        action="append",
        default=[],
        help="also write a file; repeatable",
    )
    add(
        "--max-per-rule",
        metavar="N",
        type=partial(_number, least=0),
        help="findings per file and rule, 0 for all; default 5 in text and github",
    )

    add = top.add_argument_group("instead of checking").add_argument
    add("--init", action="store_true", help="write a config from the sitemaps on disk")
    add("--list-rules", action="store_true", help="list every rule")
    add("--explain", metavar="ID", help="describe one rule, with examples")
    return top
