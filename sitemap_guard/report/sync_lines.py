"""Say what `--sync` did with each file's entries, and what it left and why."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..results import Report, SyncStep
from ..rules.rule import ERROR
from ..sentences import later, say
from .wording import shortened

_LISTED = 20  # URLs under each heading

# Each action has a heading for when it was made, and one for when it was only shown.
_HEADINGS = {
    "created": (later("Wrote {path}."), later("Would write {path}.")),
    "split": (later("Split {path}."), later("Would split {path}.")),
    "dropped": (
        later("Dropped {count:,} {count:URL|URLs} from {path}:"),
        later("Would drop {count:,} {count:URL|URLs} from {path}:"),
    ),
    "replaced": (
        later("Replaced {count:,} {count:URL|URLs} in {path}:"),
        later("Would replace {count:,} {count:URL|URLs} in {path}:"),
    ),
    "added": (
        later("Added {count:,} {count:URL|URLs} to {path}:"),
        later("Would add {count:,} {count:URL|URLs} to {path}:"),
    ),
}


def sync_lines(report: Report) -> Iterator[str]:
    counts: Counter[tuple[str, str, str | None]] = Counter()
    listed = defaultdict(list)
    explained = set()
    for step in report.synced:
        if step.action == "left":
            explained.add((step.path, step.rule))
        group = step.path, step.action, step.reason
        counts[group] += 1
        if counts[group] <= _LISTED:
            listed[group].append(step)
    for group in sorted(counts, key=lambda each: each[1] == "left"):
        steps = listed[group]
        yield _heading(steps[0], counts[group], report.dry_run)
        yield from (f"    {_change(step)} ({step.rule})" for step in steps if step.url)
        if rest := counts[group] - len(steps):
            yield "    " + say("... and {count:,} more, which the JSON report lists", count=rest)
    refused = {each.path for each in report.repairs if each.refusal}
    errors = (x for x in report.counts if x.level == ERROR and (x.path, x.rule) not in explained)
    rules = sorted({x.rule for x in errors if not (x.repairable == x.total and x.path in refused)})
    if rules and report.may_change and not report.why_incomplete:
        yield say("--sync has no certain repair for: {rules}.", rules=", ".join(rules))


def _heading(step: SyncStep, count: int, is_dry: bool) -> str:
    if step.action != "left":
        done, shown = _HEADINGS[step.action]
        return say(shown if is_dry else done, path=step.path, count=count)
    if not step.url:
        return say("Did not split {path}. {reason}", path=step.path, reason=step.reason)
    return say(
        "Made no change for {count:,} {count:URL|URLs} in {path}. {reason}",
        count=count,
        path=step.path,
        reason=step.reason,
    )


def _change(step: SyncStep) -> str:
    return " -> ".join(shortened(address) for address in (step.url, step.new_url) if address)
