"""Time two whole processes in turn, and make a row of the benchmark's table."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HEADER = "| Work | s | MB | Against | s | MB | Ratio | Target |\n|---|--:|--:|---|--:|--:|--:|--:|"


class Command(NamedTuple):
    """A word with a star is a pattern for files of the set."""

    label: str
    files: str  # the name of the set that it runs in
    words: tuple[str, ...]
    on_copy: bool = False  # it changes the files
    statuses: tuple[int, ...] = (0, 1)


class Row(NamedTuple):
    work: str
    command: Command
    yardstick: Command
    target: float | None = None
    slow: bool = False  # only with --all
    megabytes: int | None = None  # a target for the peak memory
    cpu: bool = False  # processor time, not time on the clock


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def measure(row: Row, folder_of: Callable[[str], Path]) -> str:
    """The two commands take turns, after one round to warm up; slower ones get fewer rounds."""

    def one_round() -> list[Cost]:
        return [_run(x, folder_of(x.files), row.cpu) for x in (row.command, row.yardstick)]

    warm_up = sum(each.seconds for each in one_round())
    rounds = [one_round() for _ in range(max(3, min(21, int(6 / warm_up)) | 1))]
    ours, theirs = (
        Cost(statistics.median(x.seconds for x in costs), max(x.megabytes for x in costs))
        for costs in zip(*rounds, strict=True)
    )
    ratio = ours.seconds / theirs.seconds
    targets = _target(ratio, row.target), _target(ours.megabytes, row.megabytes, " MB")
    return (
        f"| {row.work} | {ours.seconds:.2f} | {ours.megabytes:.0f} | {row.yardstick.label} "
        f"| {theirs.seconds:.2f} | {theirs.megabytes:.0f} | {ratio:.2f} "
        f"| {', '.join(filter(None, targets))} |"
    )


def _target(figure: float, most: float | None, unit: str = "") -> str:
    if most is None:
        return ""
    return f"{most:g}{unit} **missed**" if figure > most else f"{most:g}{unit}"


def _run(command: Command, folder: Path, cpu: bool) -> Cost:
    if command.on_copy:
        shutil.rmtree(copy := folder.with_name("copy"), ignore_errors=True)
        folder = shutil.copytree(folder, copy)
    words = [name for word in command.words for name in _expanded(word, folder)]
    environment = dict(os.environ)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    start = time.perf_counter()
    process = subprocess.Popen(
        words, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode not in command.statuses:
        sys.exit(f"{command.words} exited with {process.returncode} in {folder}")
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Cost(usage.ru_utime + usage.ru_stime if cpu else seconds, megabytes)


def _expanded(word: str, folder: Path) -> list[str]:
    if word.startswith("sitemap") and "*" in word:
        return sorted(path.name for path in folder.glob(word))
    return [word]
