"""The process that runs the command."""

import gc

from .command.main import main


def start() -> int:
    # What is loaded lives until the exit. Telling the collector so saves a sixth of a small run.
    gc.freeze()
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
