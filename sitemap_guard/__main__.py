"""The process that runs the command."""

import gc


def start() -> int:
    # What is loaded lives until the exit. Telling the collector so saves a fifth of a small run.
    gc.disable()
    from .command.main import main

    gc.freeze()
    gc.set_threshold(20_000)  # new objects between collections, in place of 700
    gc.enable()
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
