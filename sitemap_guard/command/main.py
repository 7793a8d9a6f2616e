"""The `sitemap-guard` command.

The rules and the engine take most of the start-up time, so they are imported only once needed.
"""

import signal
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress

from ..errors import CheckError, did_you_mean, reason
from ..version import VERSION
from . import terminal
from .options import Options, given_settings, help_lines, parse, report_format


def main(argv: Iterable[str] | None = None) -> int:
    terminal.prepare_streams()
    style = report_format()
    try:
        with ExitStack() as cleanup:
            # A cancelled job must remove its temporary files. Only the main thread can see to that.
            with suppress(ValueError):
                before = signal.signal(signal.SIGTERM, signal.default_int_handler)
                cleanup.callback(signal.signal, signal.SIGTERM, before)
            options = parse(sys.argv[1:] if argv is None else argv)
            style = options.format
            return _do(options)
    except (KeyboardInterrupt, MemoryError) as error:
        terminal.complain("out of memory" if isinstance(error, MemoryError) else "interrupted")
        return 2
    except CheckError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename or 'error'}: {reason(error)}"
    from .checking import fail

    return fail(message, style)


def _do(options: Options) -> int:
    if lines := _instead_of_checking(options):
        terminal.write(terminal.ended(lines))
        return 0
    commit = None
    if options.hook:
        from .hook import commit_to_check

        if (commit := commit_to_check(options)) is None:
            return 0
    from .checking import check

    return check(options, commit)


def _instead_of_checking(options: Options) -> Iterable[str] | None:
    """Do what an option asks for in place of a check, and return the lines to print."""
    if options.help or options.version:
        return help_lines() if options.help else [f"sitemap-guard {VERSION}"]
    if options.list_rules or options.explain is not None:
        return _about_rules(options)
    if options.init:
        from ..init.writing import init

        return init(options.arguments, options.config, given_settings(options))
    return None


def _about_rules(options: Options) -> list[str]:
    from ..config.config import Config
    from ..report import manual
    from ..rules.catalog import RULES
    from ..sentences import speaking

    rule = options.explain
    if rule is not None and rule.lower() not in RULES:
        raise CheckError(f"unknown rule {rule}{did_you_mean(rule, list(RULES))}")
    with speaking(Config.load_layout(options.config, given_settings(options)).language):
        terminal.prepare_streams()
        return list(manual.explanation(RULES[rule.lower()]) if rule else manual.rule_list())
