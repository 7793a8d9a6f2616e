"""The `sitemap-guard` command.

The rules and the engine take most of the start-up time, so they are imported only once needed.
"""

import signal
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..errors import CheckError, did_you_mean, reason
from . import terminal
from .options import given_settings, parse


def main(argv: Sequence[str] | None = None) -> int:
    terminal.prepare_streams()
    options = None
    try:
        with _termination_as_interrupt():
            options = parse(argv)
            return _do(options)
    except KeyboardInterrupt:
        terminal.complain("interrupted")
    except MemoryError:
        terminal.complain("out of memory")
    except CheckError as error:
        _fail(str(error), options)
    except OSError as error:
        _fail(f"{error.filename or 'error'}: {reason(error)}", options)
    return 2


def _fail(message: str, options: Namespace | None) -> None:
    from .checking import fail

    fail(message, options)


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """So that a cancelled job also removes its temporary files."""
    try:
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    except ValueError:  # not the main thread
        yield
        return
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _do(options: Namespace) -> int:
    if options.list_rules or options.explain is not None:
        terminal.write(terminal.ended(_manual(options.explain)))
        return 0
    if options.init:
        from ..init.writing import init

        lines = init(options.arguments, options.config, given_settings(options))
        terminal.write(terminal.ended(lines))
        return 0
    commit = None
    if options.hook:
        from .hook import commit_to_check

        if (commit := commit_to_check(options)) is None:
            return 0
    from .checking import check

    return check(options, commit)


def _manual(rule: str | None) -> Iterable[str]:
    from ..report import manual
    from ..rules.catalog import RULES

    if rule is None:
        return manual.rule_list()
    if rule.lower() not in RULES:
        raise CheckError(f"unknown rule {rule}{did_you_mean(rule, list(RULES))}")
    return manual.explanation(RULES[rule.lower()])
