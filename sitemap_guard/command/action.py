"""The GitHub Action: its inputs, which arrive as `INPUT_*` variables, become options."""

import glob
import os
from collections.abc import Iterator, Mapping

from ..errors import CheckError
from ..url import is_url
from .checking import fail
from .main import main

VALUES = (
    "config",
    "primary-mirror",
    "trailing-slash",
    "site-root",
    "host",
    "preview",
    "max-pages",
    "concurrency",
    "timeout",
    "compare",
    "baseline",
    "max-per-rule",
    "jobs",
)
SWITCHES = ("strict", "check-pages", "online", "new-only", "no-baseline", "update-baseline")
LISTS = {"rules": "--rule", "report": "--report", "header": "--header"}


def arguments(environment: Mapping[str, str]) -> Iterator[str]:
    def given(name: str) -> str:
        return environment.get("INPUT_" + name.upper().replace("-", "_"), "").strip()

    def lines(name: str) -> list[str]:
        return [line.strip() for line in given(name).splitlines() if line.strip()]

    yield from (f"--{name}={given(name)}" for name in VALUES if given(name))
    for name in SWITCHES:
        if given(name).lower() not in ("true", "false", ""):
            raise CheckError(f"the input {name} must be true or false, not {given(name)}")
        if given(name).lower() == "true":
            yield f"--{name}"
    yield from (f"{option}={line}" for name, option in LISTS.items() for line in lines(name))
    for pattern in lines("paths"):
        matches = (
            [pattern]
            if is_url(pattern) or os.path.exists(pattern)
            else sorted(glob.glob(pattern, recursive=True))
        )
        # A pattern that matches nothing is passed on, and fails as a missing file does.
        yield from (f"./{path}" if path.startswith("-") else path for path in matches or [pattern])


def run_action() -> int:
    os.environ["GITHUB_ACTIONS"] = "true"  # picks the format, also for a mistake in an option
    folder = os.environ.get("INPUT_WORKING_DIRECTORY", "").strip() or "."
    try:
        if not os.path.isdir(folder):
            raise CheckError(f"the working-directory {folder} does not exist")
        os.chdir(folder)
        return main(list(arguments(os.environ)))
    except CheckError as error:
        fail(str(error))
        return 2


if __name__ == "__main__":
    raise SystemExit(run_action())
