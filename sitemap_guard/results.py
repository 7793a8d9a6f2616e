"""The result of a run. No text in it holds a URL's password."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple


class Cause(NamedTuple):
    """The line that is behind an answer or a finding."""

    path: str
    line: int = 1


FaultKey = tuple[str, Cause | str]


class Finding(NamedTuple):
    rule: str
    level: str  # "error" or "warning"
    path: str  # relative to the current folder, with forward slashes; or a URL
    line: int
    column: int
    message: str
    url: str | None  # of the entry
    suggestion: str | None  # the right value
    found: str | None  # the bad value
    repairable: bool
    cause: Cause | None = None  # the tracked line to change, if that is another than this
    help: str | None = None

    @property
    def fault(self) -> FaultKey:
        """What it shares with the findings that are the same problem."""
        return self.rule, self.cause or self.message

    def as_row(self) -> tuple[Any, ...]:
        """In plain tuples, which can be spilled."""
        return *self[:-2], self.cause and tuple(self.cause), self.help

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "Finding":
        finding = cls._make(row)
        return finding._replace(cause=Cause(*finding.cause)) if finding.cause else finding


class Fault(NamedTuple):
    """Findings with one cause, or with one message in many files."""

    first: Finding
    total: int
    files: int


class Count(NamedTuple):
    """All findings of one rule in one file, listed or not."""

    path: str
    rule: str
    level: str
    total: int
    repairable: int


class File(NamedTuple):
    path: str
    kind: str  # "urlset", "sitemapindex", "text", "feed" or "unknown"
    entries: int
    bytes: int  # unpacked


class Skipped(NamedTuple):
    path: str
    reason: str  # "template", "foreign", "twin" or "excluded"


class Repair(NamedTuple):
    path: str
    by_rule: Mapping[str, int]
    refusal: str | None = None  # why the file was left as it is


class SyncStep(NamedTuple):
    """What `--sync` did with an entry or, if there is no `url`, with a whole file."""

    path: str
    action: str  # "dropped", "replaced", "added", "left", "split" or "created"
    url: str | None = None
    new_url: str | None = None  # at which its page is listed now
    rule: str | None = None
    reason: str | None = None  # why it was left


class Change(NamedTuple):
    against: str
    before: int
    added: int
    removed: int
    added_examples: Sequence[str]
    removed_examples: Sequence[str]
    # These are the whole lists. They can be read, more than once, until the scratch is closed.
    added_urls: Iterable[str] = ()
    removed_urls: Iterable[str] = ()
    unread: int = 0  # earlier URLs that may lie in a part of a sitemap that was not read


class FindingsChange(NamedTuple):
    """The findings that the earlier state lacked, and those that only it had, counted by rule."""

    new: Mapping[str, int]
    fixed: Mapping[str, int]
    not_compared: int  # findings that rest on something that the earlier state does not hold


class UncheckedPages(NamedTuple):
    """The listed pages that were not checked for one reason."""

    count: int  # type: ignore[assignment]  # It hides the tuple's method of that name.
    reason: str
    cause: Cause | None = None


class Pages(NamedTuple):
    """A page is checked when its answer is known or its file was read."""

    listed: int = 0
    checked: int = 0
    unchecked: Sequence[UncheckedPages] = ()


class AddedLine(NamedTuple):
    rule: str
    subject: str  # a URL or a file


class SizeChange(NamedTuple):
    """A site's number of URLs, before and after an update of the baseline."""

    site: str
    before: int
    after: int


class BaselineUse(NamedTuple):
    path: str
    hidden: int
    fixed: int  # its findings that this run would have met, and did not
    updated: bool = False
    added: Mapping[str, int] = {}  # the findings that an update has added, by rule
    added_examples: Sequence[AddedLine] = ()
    sizes: Sequence[SizeChange] = ()


class Hidden(NamedTuple):
    """How many findings each means has kept out of the report. None is counted twice."""

    baseline: int = 0
    new_only: int = 0
    ignore: int = 0


class Report(NamedTuple):
    files: Sequence[File] = ()
    skipped: Sequence[Skipped] = ()
    findings: Sequence[Finding] = ()
    counts: Sequence[Count] = ()
    not_checked: Sequence[str] = ()
    notes: Sequence[str] = ()
    why_incomplete: Sequence[str] = ()  # what kept the run from being complete
    repairs: Sequence[Repair] = ()
    change: Change | None = None
    dry_run: bool = False  # the repairs were only shown
    baseline: BaselineUse | None = None
    faults: Mapping[FaultKey, Fault] = {}
    pages: Pages = Pages()
    repairable: int = 0  # the findings that a run with --fix can be expected to repair
    syncable: int = 0  # the further findings that a run with --sync may mend
    sites: Sequence[str] = ()  # the URL of each one's home page
    pages_with_errors: int = 0  # among the findings that `findings` holds
    pages_at_risk: int = 0  # those that a finding of their own can keep out of search
    is_live: bool = False  # A running site was asked for its sitemaps or its pages.
    findings_change: FindingsChange | None = None
    hidden: Hidden = Hidden()
    listed_urls: Iterable[str] = ()  # for the `urls` format; it is read before the scratch closes
    has_all_urls: bool = False  # There are some, and no broken sitemap hides others.
    strict: bool = False  # Warnings fail the run too.
    synced: Iterable[SyncStep] = ()  # It can be read, more than once, until the scratch is closed.
    may_change: bool = False  # A changed file does not fail the run.

    @property
    def exit_status(self) -> int:
        if self.why_incomplete:
            return 2
        fails_for_change = not self.may_change and self.changed
        return int(bool(self.errors or fails_for_change or (self.strict and self.warnings)))

    @property
    def errors(self) -> int:
        return sum(count.total for count in self.counts if count.level == "error")

    @property
    def warnings(self) -> int:
        return sum(count.total for count in self.counts if count.level == "warning")

    @property
    def by_rule(self) -> dict[str, int]:
        totals: dict[str, int] = {}
        for count in self.counts:
            totals[count.rule] = totals.get(count.rule, 0) + count.total
        return dict(sorted(totals.items()))

    @property
    def urls(self) -> int:
        """The pages listed; an index's entries are not among them."""
        return sum(file.entries for file in self.files if file.kind != "sitemapindex")

    @property
    def changed(self) -> bool:
        """Whether a file was repaired, or in a dry run would be."""
        has_steps = any(step.action != "left" for step in self.synced)
        return has_steps or any(repair.refusal is None for repair in self.repairs)
