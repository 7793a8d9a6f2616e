"""The Python interface."""

import os
from collections.abc import Iterable

from .config.config import Config
from .config.request import Request
from .errors import CheckError
from .results import Report
from .run import run
from .scratch import Scratch
from .sentences import speaking

PathLike = str | os.PathLike[str]


def check(
    paths: PathLike | Iterable[PathLike] = (),
    config: Config | PathLike | None = None,
    *,
    max_per_rule: int = 0,
    jobs: int = 1,
    baseline: PathLike | bool = True,
) -> Report:
    """Check files, folders and URLs as the command does, and list every finding.

    `config` is by default the file that the command would use. Raises CheckError where the command
    exits with 2: for a bad config, a path that cannot be read, or no sitemap.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    config = config if isinstance(config, Config) else Config.load(config)
    known = baseline if isinstance(baseline, bool) else os.fspath(baseline)
    words = [os.fspath(path) for path in named]
    request = Request(words, config, max_per_rule, jobs, baseline=known)
    with speaking(config.language), Scratch() as scratch:
        report = run(request, scratch)
        if report.why_incomplete:
            raise CheckError("; ".join(report.why_incomplete))
        return report._replace(findings=list(report.findings), listed_urls=())
