"""Set up .venv in this checkout, then do one thing in it.

python scripts/dev.py run [ARGUMENTS]        run sitemap-guard
python scripts/dev.py test [PYTEST OPTIONS]  lint, types and tests
python scripts/dev.py quick [PYTEST OPTIONS] the tests that need no network
python scripts/dev.py generators             check what real generators build
python scripts/dev.py emulators              compare the hosts' answers with their makers' code
python scripts/dev.py browser                open the reports in Chromium and LibreOffice
python scripts/dev.py benchmark [OPTIONS]    time it
python scripts/dev.py growth [OPTIONS]       time each feature at two sizes
python scripts/dev.py docs                   rewrite the generated docs and schema
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
ENVIRONMENT = PROJECT / ".venv"
BIN = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")

# For each task: the extras that it needs, and its commands. The last command gets the arguments.
TASKS = {
    "run": ("", ["-m sitemap_guard"]),
    "test": ("[dev]", ["-m ruff check", "-m ruff format --check", "-m mypy", "-m pytest -n auto"]),
    "quick": ("[dev]", ["-m pytest -n auto --ignore=tests/command/test_installed.py"]),
    "generators": ("[dev,generators]", ["-m pytest tests/generators"]),
    "emulators": ("[dev]", ["-m pytest tests/emulators"]),
    "browser": ("[dev,browser]", ["-m pytest tests/browser"]),
    "benchmark": ("[dev]", ["scripts/benchmark.py"]),
    "growth": ("[dev]", ["scripts/growth_benchmark.py"]),
    "docs": ("", ["scripts/make_docs.py"]),
}


def set_up(extras: str) -> None:
    """Install again only when pyproject.toml has changed."""
    stamp, wanted = ENVIRONMENT / f"installed{extras}", (PROJECT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Setting up {ENVIRONMENT}", file=sys.stderr)
    if not ENVIRONMENT.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--editable", f".{extras}"], cwd=PROJECT).returncode:
        sys.exit(2)
    stamp.write_bytes(wanted)


def main() -> int:
    task, *arguments = sys.argv[1:] or [""]
    if task not in TASKS:
        print(__doc__, file=sys.stderr)
        return 2
    extras, commands = TASKS[task]
    set_up(extras)
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for command in commands:
        words = [PYTHON, *command.split(), *(arguments if command == commands[-1] else [])]
        if status := subprocess.run(
            words, cwd=None if task == "run" else PROJECT, env=environment
        ).returncode:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
