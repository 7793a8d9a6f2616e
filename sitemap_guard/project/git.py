"""What git knows: the files that it tracks or ignores, their dates, and those of a revision."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress

from .. import limits
from ..errors import CheckError, reason
from ..paths import relative, repository_root
from ..scratch import append, temporary_space

_REGULAR_FILES = (b"100644", b"100755")
_USER_SITE = (
    r"(?ai)(?:\w+://)?(?:[^/]*@)?github\.com(?::\d+)?[:/]+([\w-]{1,39})/\1\.github\.io(?:\.git)?/?"
)
_DIFF = ("diff", "-z", "--name-only", "--no-renames", "--no-relative")
# The options after the format undo what a user's git config may set.
_LOG = (
    "log", "-z", "--name-status", "--format=@%cI %D",
    "--decorate=full", "--root", "--no-renames", "--no-follow", "--no-show-signature", "--no-color",
)  # fmt: skip


def export(
    repository: str, revision: str, choose: Callable[[list[str]], list[str]], target: str
) -> None:
    """Put under `target` the files that `choose` picks from all paths of the revision."""
    if (commit := _commit(repository, revision)) is None:
        return
    listing = _git(repository, "ls-tree", "-r", "-z", "--full-tree", commit)
    blobs = {}
    for line in listing.stdout.split(b"\0")[:-1]:
        facts, _, path = line.partition(b"\t")
        mode, _, blob = facts.split()
        if mode in _REGULAR_FILES and b".." not in path.replace(b"\\", b"/").split(b"/"):
            blobs[os.fsdecode(path).lstrip("/")] = blob
    command = ["git", "-C", repository, "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as git:
        assert git.stdin
        assert git.stdout
        for name in choose(list(blobs)):
            git.stdin.write(blobs[name] + b"\n")
            size = git.stdout.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                raise CheckError(f"--compare: git cannot read {name} at {revision}")
            copy, left = os.path.join(target, name), int(size)
            with temporary_space():
                os.makedirs(os.path.dirname(copy), exist_ok=True)
            append(copy, b"")
            while left and (chunk := git.stdout.read(min(left, limits.MIB))):
                append(copy, chunk)
                left -= len(chunk)
            git.stdout.readline()


def ignored(repository: str, paths: list[str]) -> list[str]:
    """Return the paths that git ignores, whether or not they exist."""
    listed = b"\0".join(map(os.fsencode, paths))
    found = _git(repository, "check-ignore", "--no-index", "-z", "--stdin", given=listed)
    if found.returncode > 1:  # Git gives no answer if a path is in a submodule or behind a link.
        return paths
    return list(map(os.fsdecode, found.stdout.split(b"\0")[:-1]))


def tracked(repository: str) -> list[str]:
    return _paths(repository, "ls-files", "-z") or []


def uncommitted(repository: str) -> list[str]:
    """List the files that git does not ignore, and that are not in what pre-commit is checking.

    That is the staged commit, or else the last of the commits that are being pushed.
    """
    untracked = _paths(repository, "ls-files", "-z", "--others", "--exclude-standard") or []
    if not (pushed := os.environ.get("PRE_COMMIT_TO_REF")):
        return untracked
    only_staged = "--cached", "--diff-filter=A", "--end-of-options", pushed, "--"
    return untracked + (_paths(repository, *_DIFF, *only_staged) or [])


def deleted(repository: str) -> list[str]:
    """The files whose deletion is staged, or is among the commits that pre-commit is checking.

    A renamed file's old name counts as deleted.
    """
    diff = (*_DIFF, "--diff-filter=D")
    staged = _paths(repository, *diff, "--cached") or []
    if not (before := os.environ.get("PRE_COMMIT_FROM_REF")):
        return staged
    after = os.environ.get("PRE_COMMIT_TO_REF", "HEAD")
    committed = _paths(repository, *diff, "--end-of-options", f"{before}...{after}", "--")
    if committed is None:  # the two have no common ancestor
        committed = _paths(repository, *diff, "--end-of-options", before, after, "--")
    return staged + (committed or [])


def last_changes(folder: str) -> dict[str, str] | None:
    """Date the last commit of each file that is tracked under `folder`, with one git process.

    The keys are `folder` joined with each file's path, and the dates are in the W3C form, with the
    committer's zone. The result is None if the clone is too shallow to know them.
    """
    real = os.path.realpath(folder)
    if (repository := repository_root(real)) is None:
        return {}
    inner = relative(real, repository)
    prefix = "" if inner == "." else inner + "/"
    dates: dict[str, str] = {}
    date = ""
    fields = _streamed(repository, *_LOG, "--", f":(literal){prefix}" if prefix else ".")
    for field in fields:
        if field.startswith("@"):
            date, _, names = field[1:].partition(" ")
            if "grafted" in names.split(", "):  # It marks where a clone's history ends.
                return None
        elif status := field.strip():
            name = next(fields, "").removeprefix(prefix).replace("/", os.sep)
            dates.setdefault(os.path.join(folder, name), "" if status == "D" else date)
    return {file: date for file, date in dates.items() if date}


def _streamed(repository: str, *arguments: str) -> Iterator[str]:
    """Yield the fields, each ended by a NUL, of an output that may be too long to hold."""
    command, rest = ["git", "-C", repository, *arguments], b""
    with (
        suppress(OSError),  # Without git, no file is tracked.
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as git,
    ):
        assert git.stdout
        while chunk := git.stdout.read(limits.MIB):
            *fields, rest = (rest + chunk).split(b"\0")
            yield from map(os.fsdecode, fields)


def own_file(repository: str, name: str) -> str:
    """Return the path of a file in git's own folder, which each work tree has for itself."""
    found = _git(repository, "rev-parse", "--git-path", name).stdout
    return os.path.join(repository, os.fsdecode(found.removesuffix(b"\n")))


def user_site_host(repository: str) -> str | None:
    """Return OWNER.github.io if `origin` is the repository that GitHub serves at that host.

    The remote's URL may hold a token, so it never leaves this function.
    """
    with suppress(CheckError):  # git is not installed
        remote = _git(repository, "config", "--local", "--get", "remote.origin.url").stdout
        if found := re.fullmatch(_USER_SITE, os.fsdecode(remote).strip()):
            return f"{found[1].lower()}.github.io"
    return None


def _paths(repository: str, *arguments: str) -> list[str] | None:
    """Return the absolute paths that a git command lists, or None if git is missing or fails."""
    try:
        listing = _git(repository, *arguments)
    except CheckError:
        return None
    if listing.returncode:
        return None
    names = listing.stdout.split(b"\0")[:-1]
    return [os.path.join(repository, os.fsdecode(name).replace("/", os.sep)) for name in names]


def _commit(repository: str, revision: str) -> str | None:
    """Resolve a revision to a commit. Return None if there is no earlier commit."""
    # At pre-push and under `pre-commit run --from-ref`, HEAD holds the change already.
    if revision == "HEAD" and (before := os.environ.get("PRE_COMMIT_FROM_REF")):
        base = _git(repository, "merge-base", "--end-of-options", before, "HEAD")
        revision = base.stdout.decode().strip() or before
    elif revision == "HEAD" and os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        return None  # This is the first push to the remote.
    found = _git(
        repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
    )
    if found.returncode == 0:
        return found.stdout.decode().strip()
    if revision == "HEAD" and not found.stderr:
        return None
    message = f"--compare: {revision} is not a folder, a URL or a revision in this repository"
    if _git(repository, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
        message += (
            ". This clone is shallow: run `git fetch --unshallow origin` and fetch that branch, "
            "or give actions/checkout `fetch-depth: 0`"
        )
    elif found.stderr:
        message += f" (git: {found.stderr.decode(errors='replace').splitlines()[0]})"
    raise CheckError(message)


def _git(
    repository: str, *arguments: str, given: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "-C", repository, *arguments], input=given, capture_output=True, check=False
        )
    except OSError as error:
        raise CheckError(f"--compare needs git to read a revision: {reason(error)}") from error
