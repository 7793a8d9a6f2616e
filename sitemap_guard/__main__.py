"""The process that runs the command."""

import gc


def start() -> int:
    # What is imported lives until the exit. Collecting rarely, and not at all at the exit, saves a
    # fifth of a small run.
    gc.set_threshold(50_000)  # new objects between collections, in place of 700
    from .command.main import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
