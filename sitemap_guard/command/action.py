"""The GitHub Action: its inputs, which arrive as `INPUT_*` variables, become options."""

import glob
import os
from collections.abc import Iterator

from ..errors import CheckError
from ..url import is_url
from .checking import fail
from .main import main
from .options import OPTIONS

_NO_INPUT = "help version skip-foreign hook fix diff format init list-rules explain".split()
# Every other option is an input of the same name, except that --rule is `rules`.
INPUTS = {"rules" if x == "--rule" else x[2:]: x for x in OPTIONS if x[2:] not in _NO_INPUT}


def _given(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def _lines(name: str) -> list[str]:
    return [line.strip() for line in _given(name).splitlines() if line.strip()]


def _words() -> Iterator[str]:
    for name, option in INPUTS.items():
        value = _given(name)
        if OPTIONS[option].default == ():
            yield from (f"{option}={line}" for line in _lines(name))
        elif value and not OPTIONS[option].is_switch:
            yield f"{option}={value}"
        elif value.lower() == "true":
            yield option
        elif value.lower() not in ("false", ""):
            raise CheckError(f"the input {name} must be true or false, not {value}")
    for pattern in _lines("paths"):
        is_literal = is_url(pattern) or os.path.exists(pattern)
        matches = [] if is_literal else sorted(glob.glob(pattern, recursive=True))
        # A pattern that matches nothing is passed on, and fails as a missing file does.
        yield from (f"./{path}" if path.startswith("-") else path for path in matches or [pattern])


def run_action() -> int:
    os.environ["GITHUB_ACTIONS"] = "true"  # This picks the format, also for a mistake in an input.
    folder = _given("working-directory") or "."
    if not os.path.isdir(folder):
        return fail(f"the working-directory {folder} does not exist", "github")
    os.chdir(folder)
    return main(_words())


if __name__ == "__main__":
    raise SystemExit(run_action())
