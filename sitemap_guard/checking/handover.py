"""Take the findings of the rules that own their check from the engine."""

from ..engine.findings import Storage
from ..engine.one_file import check_file
from ..model.sitemap import Sitemap
from ..rules import scopes
from ..rules.catalog import RULES
from .findings import FileFindings, Options

_SEVERAL_FILES = (
    scopes.EachPage,
    scopes.EachSite,
    scopes.EachLinkedEntry,
    scopes.EachDeployment,
    scopes.WholeProject,
)
_HANDED_OVER = {
    rule.id
    for rule in RULES.values()
    if not isinstance(rule.check[0] if isinstance(rule.check, list) else rule.check, _SEVERAL_FILES)
}


def with_engine_findings(old: FileFindings, mirror: str | None, options: Options) -> FileFindings:
    merged = FileFindings(old.source, old.settings, options)
    result = check_file(
        Sitemap(old.source, old.settings, mirror),
        Storage(options.scratch, options.limit, options.room),
    )
    for rule in old.counts.keys() - _HANDED_OVER:
        merged.counts[rule], merged.repairable[rule] = old.counts[rule], old.repairable[rule]
    merged.repairable = +merged.repairable
    merged._tape.append([tuple(each) for each in old if each.rule not in _HANDED_OVER])
    if new := result.findings:
        merged.counts.update(new.counts)
        merged.repairable.update(new.repairable)
        merged._tape.append(list(map(tuple, new)))
    return merged
