"""Install this checkout into an environment under the given folder, and print that one's Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def install(environment: Path, python: Path) -> None:
    # Borrowing this interpreter's pip halves the time, if it has one that knows --python.
    pip = [sys.executable, "-I", "-m", "pip", "--python", str(python)]
    venv.create(environment, clear=True, symlinks=os.name != "nt")
    if subprocess.run([*pip, "--version"], capture_output=True).returncode:
        venv.create(environment, clear=True, symlinks=os.name != "nt", with_pip=True)
        pip = [str(python), "-I", "-m", "pip"]
    options = ["--quiet", "--no-user", "--disable-pip-version-check"]
    if subprocess.run([*pip, "install", *options, str(PROJECT)], stdout=sys.stderr).returncode:
        sys.exit("sitemap-guard: the install failed; it needs Python 3.11 or later, and PyPI")


def main() -> None:
    # A job may run the Action twice, and in two versions.
    identity = hashlib.sha256(os.fsencode(f"{PROJECT} {sys.executable}")).hexdigest()[:12]
    environment = Path(sys.argv[1]).resolve() / f"sitemap-guard-{identity}"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (environment / "ready").exists():
        install(environment, python)
        (environment / "ready").touch()
    sys.stdout.write(python.as_posix())


if __name__ == "__main__":
    main()
