"""Check a site once, although pre-commit starts the hook for each batch of a long list of files.

The batches run one after another. Each leaves a record for the next one in git's own folder. In
any doubt that a record is from the same list, the site is checked again.
"""

import json
import os
import time
from contextlib import suppress
from hashlib import sha256

from ..project import git
from .hook_sites import SitePaths
from .options import Options

# pre-commit and prek fill a command line to at least 4,096 characters, so a list that is less than
# half as long is the last batch, and needs to leave no record.
_SHORTEST_FULL_BATCH = 2048
_LONGEST_BATCH_SECONDS = 600


def not_yet_checked(sites: list[SitePaths], options: Options, repository: str) -> list[SitePaths]:
    """Leave out the sites that an earlier batch has checked, and record the others."""
    path = git.own_file(repository, "sitemap-guard-hook.json")
    run = _this_run(options, repository)
    files, checked = _earlier_batches(path, run, options.arguments)
    sites = [site for site in sites if site[0] not in checked]
    with suppress(OSError):
        if len(" ".join(options.arguments)) < _SHORTEST_FULL_BATCH:
            os.remove(path)
        else:
            with open(path, "w", encoding="utf-8") as record:
                all_checked = [*checked, *(each for site in sites for each in site)]
                json.dump([run, [*files, *options.arguments], all_checked], record)
    return sites


def _this_run(options: Options, repository: str) -> str:
    """A digest of what the batches share: pre-commit's process, the options and what is staged."""
    index = git.own_file(repository, "index")
    staged_at = os.stat(index).st_mtime_ns if os.path.exists(index) else None
    shared = os.getppid(), os.getcwd(), vars(options) | {"arguments": None}, staged_at
    return sha256(ascii(shared).encode()).hexdigest()


def _earlier_batches(path: str, run: str, given: list[str]) -> tuple[set[str], set[str]]:
    """The files that they were given, and the paths that they checked."""
    with suppress(OSError, ValueError, TypeError), open(path, encoding="utf-8") as record:
        earlier_run, files, checked = json.load(record)
        is_recent = time.time() - os.path.getmtime(path) < _LONGEST_BATCH_SECONDS
        # No file is in two batches of one list.
        if earlier_run == run and is_recent and given and set(files).isdisjoint(given):
            return set(files), set(checked)
    return set(), set()
