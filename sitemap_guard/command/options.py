"""The command's options. The parser, the help and the Action all read the one table here.

argparse is not used, because importing it and building its parser slow every start.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

from .. import limits, url
from ..errors import CheckError, did_you_mean

FORMATS = ["text", "github", "json", "sarif", "gitlab", "csv", "html", "urls"]
_HINT = " (see --help)"
Options = SimpleNamespace  # has the `arguments`, and each option's value under its name


class Option(NamedTuple):
    usage: str  # such as "--config FILE", or the name alone for a switch
    help: str
    read: Callable[[str], object] = str  # raises ValueError for a bad value
    default: object = None  # an empty tuple if the option can be repeated

    @property
    def is_switch(self) -> bool:
        return " " not in self.usage


def _number(text: str, least: int = 1) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10) or int(text) < least:
        raise ValueError(f"expected a whole number from {least} up, not {text}")
    return int(text)


def _concurrency(text: str) -> int:
    if _number(text) > 256:
        raise ValueError(f"expected at most 256, not {text}")
    return int(text)


def _seconds(text: str) -> float:
    if not (re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", text) and float(text)):
        raise ValueError(f"expected a number of seconds over 0, not {text}")
    return float(text)


def _rule(text: str) -> tuple[str, str]:
    rule, _, level = map(str.strip, text.partition("="))
    if not level:
        raise ValueError(f"expected ID=LEVEL, such as lastmod-future=off, not {text}")
    return rule, level


def _report(text: str) -> tuple[str, str]:
    name, _, path = text.partition(":")
    if name.lower() not in FORMATS or not path:
        raise ValueError(f"expected FORMAT:FILE, such as sarif:sitemap.sarif, not {text}")
    return name.lower(), path


def report_format(text: str = "auto") -> str:
    if text.lower() == "auto":
        return "github" if os.environ.get("GITHUB_ACTIONS") == "true" else "text"
    if text.lower() not in FORMATS:
        raise ValueError(f"expected one of auto, {', '.join(FORMATS)}, not {text}")
    return text.lower()


_SECTIONS = {
    "options": [
        Option("--help", "show this help"),
        Option("--version", "show the version"),
    ],
    "settings (these beat the config)": [
        Option("--config FILE", "default: the nearest .sitemap-guard.yaml"),
        Option("--primary-mirror URL", "the site's public URL"),
        Option("--trailing-slash STYLE", "consistent, always or never"),
        Option("--site-root DIR", "the folder that is served at the primary mirror"),
        Option("--check-pages", "open each listed page in site-root"),
        Option("--host NAME", "what serves site-root, such as netlify; default auto"),
        Option("--language CODE", "of the reports: en or ru"),
        Option("--rule ID=LEVEL", "error, warning or off; repeatable", _rule, ()),
    ],
    "checking": [
        Option("--strict", "fail on warnings too"),
        Option("--skip-foreign", "skip named templates and other products' XML"),
        Option("--hook", "check the sites that these changed files belong to"),
        Option("--jobs N", "worker processes; default: as many as pay", _number),
        Option("--online", "request robots.txt and the listed pages"),
        Option("--preview URL", "send the mirror's requests to this server"),
        Option("--max-pages N", "request only a sample of the pages", _number),
        Option("--header 'NAME: VALUE'", "send this to the URLs named here; repeatable", str, ()),
        Option("--concurrency N", f"requests at once; default {limits.CONCURRENCY}", _concurrency),
        Option(
            "--timeout SECONDS",
            f"for silence, and for a page; default {limits.ANSWER_SECONDS:g}",
            _seconds,
        ),
        Option("--compare REV|PATH|URL", "show the URLs added and removed since then"),
        Option("--new-only", "drop the findings that the earlier state had too"),
    ],
    "old faults": [
        Option("--update-baseline", "record today's findings, to leave them out"),
        Option("--baseline FILE", "default: .sitemap-guard-baseline.tsv, if it exists"),
        Option("--no-baseline", "show every finding"),
    ],
    "repairing": [
        Option("--fix", "repair in place what has one right value"),
        Option("--sync", "also drop, replace, add and split entries"),
        Option("--diff", "print the repair and change nothing"),
    ],
    "output": [
        Option(
            "--format FORMAT",
            "auto, text, github, json, sarif, gitlab, csv, html or urls",
            report_format,
        ),
        Option("--report FORMAT:FILE", "also write a file; repeatable", _report, ()),
        Option(
            "--max-per-rule N",
            "findings per file and rule, 0 for all; default 5 in text and github",
            lambda text: _number(text, least=0),
        ),
    ],
    "instead of checking": [
        Option("--init", "write a config from the sitemaps on disk"),
        Option("--list-rules", "list every rule"),
        Option("--explain ID", "describe one rule, with examples"),
    ],
}
OPTIONS = {each.usage.split()[0]: each for section in _SECTIONS.values() for each in section}


def help_lines() -> Iterator[str]:
    yield "usage: sitemap-guard [OPTIONS] [FILE | FOLDER | URL | -] ..."
    yield "\nCheck sitemaps. With no argument, search site-root or this folder."
    for title, section in _SECTIONS.items():
        yield f"\n{title}:"
        yield from (f"  {each.usage:<24}{each.help}" for each in section)
    yield "\nExit status: 0 no errors; 1 errors, or --fix changed a file; 2 could not run."


def parse(argv: Iterable[str]) -> Options:
    values: dict[str, Any] = {name: option.default for name, option in OPTIONS.items()}
    arguments: list[str] = []
    words = iter(argv)
    for word in words:
        name = "--help" if word == "-h" else word.partition("=")[0]
        if word == "--":
            arguments += words
        elif word == "-" or not word.startswith("-"):
            arguments.append(word)
        elif (values["--hook"] or name not in OPTIONS) and os.path.lexists(word):
            arguments.append(f"./{word}")  # pre-commit does not mark a name that starts with a dash
        elif name not in OPTIONS:
            name = name.split()[0]  # What follows may be a secret.
            raise CheckError(f"unknown option {name}{did_you_mean(name, list(OPTIONS)) or _HINT}")
        else:
            value = _value(name, word, words)
            values[name] = (*values[name], value) if OPTIONS[name].default == () else value
    named = {name[2:].replace("-", "_"): value for name, value in values.items()}
    options = Options(arguments=arguments, **named)
    options.format = options.format or report_format()
    for word in arguments:
        if word in ("init", "fix", "sync", "help", "version") and not os.path.lexists(word):
            raise CheckError(f"there is no file named {word}; did you mean --{word}?")
    for word in (*arguments, options.compare, options.preview, options.primary_mirror):
        if word and not url.is_url(word) and not os.path.lexists(word):
            _refuse_secret_without_scheme(word)
    return options


def _value(name: str, word: str, following: Iterator[str]) -> object:
    """Read an option's value, which stands after an equals sign or in the next word."""
    _, equals, text = word.partition("=")
    try:
        if OPTIONS[name].is_switch:
            if equals:
                raise ValueError("expected no value")
            return True
        if not equals and (text := next(following, "--")).startswith("--"):
            raise ValueError("expected one argument")
        return OPTIONS[name].read(text)
    except ValueError as error:
        raise CheckError(f"argument {name}: {error}{_HINT}") from None


def _refuse_secret_without_scheme(word: str) -> None:
    """Later errors would quote the word as the name of a file or a revision, secret and all."""
    shown = url.mask_tokens(re.sub(r"(?s)^[^:]+:(?!\\).*@", "***@", word))  # C:\ is no login
    if shown != word:
        raise CheckError(f"{shown} is not a file, and a URL must start with http:// or https://")


def given_settings(options: Options) -> dict[str, object]:
    """Return the options that stand for a config key, by the name of that key."""
    names = ("primary-mirror", "trailing-slash", "site-root", "check-pages", "host", "language")
    given = {name: getattr(options, name.replace("-", "_")) for name in names}
    if options.rule:
        given["rules"] = dict(options.rule)
    if "@" in (options.primary_mirror or ""):
        from ..net.credentials import split_login

        given["primary-mirror"], _ = split_login(options.primary_mirror)
    return {name: value for name, value in given.items() if value is not None}
