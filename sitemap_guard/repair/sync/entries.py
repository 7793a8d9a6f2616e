"""Plan which entries go and come, once the values are settled, and revise that by the drafts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from ... import url
from ...scratch import SpillList, in_order
from ...sentences import later, say
from ...sites.site import Project
from ...xml.document import open_document
from ..checking import NewError
from ..entry_text import EntryText
from ..plans import EntryEdit, NewValue, Plan
from .additions import Addition
from .decisions import Decision
from .verdicts import Verdict

_NEW_ERROR = later("The change would cause {rule}.")
_TWO_URLS = later("The entry has a second loc, which may name a sound page.")


class EntryPlanner:
    """Every dictionary is by the file's name. `project` has the repaired values."""

    def __init__(self, project: Project, plans: Mapping[str, Plan]) -> None:
        self._project, self._plans, self._scratch = project, plans, project.scratch
        self._drops: defaultdict[str, SpillList[tuple[int, str, str, str]]]
        self._drops = defaultdict(lambda: SpillList(self._scratch, room=0))
        self.additions: defaultdict[str, dict[str, Addition]] = defaultdict(dict)  # by the URL
        self.dates: defaultdict[str, dict[int, NewValue]] = defaultdict(dict)  # by the place
        # This says why a drop at a place, or the addition of a URL, is not made after all.
        self.left: defaultdict[str, dict[int | str, str]] = defaultdict(dict)
        self._text = cache(lambda name: EntryText(open_document(plans[name].sitemap.source)))
        self._style = cache(lambda name: self._text(name).style())

    def drop(self, name: str, decision: Decision) -> None:
        place, part, address, verdict = decision
        self._drops[name].append((place, part, address, verdict.rule))

    def add(self, name: str, address: str, rule: str, date_of: Callable[[str], str]) -> None:
        date = date_of(address) if self._style(name).lastmod else ""
        self.additions[name][address] = Addition(address, rule, date)

    def drops(self, name: str) -> Iterator[Decision]:
        """Yield them in the file's order, with those that are left after all."""
        for place, part, address, rule in in_order(self._drops.get(name, ()), self._scratch):
            why = self.left[name].get(place, "")
            yield Decision(place, part, address, Verdict(rule, why_left=why))

    def _made(self, name: str) -> Iterator[Decision]:
        return (each for each in self.drops(name) if not each.verdict.why_left)

    def _added(self, name: str) -> list[Addition]:
        return [x for x in self.additions[name].values() if x.address not in self.left[name]]

    def plans(self) -> dict[str, Plan]:
        """Give the plan of each file that drops, adds or dates an entry."""
        self._leave_entries_with_two_urls()
        has_links = any(each.contents.has_alternates for each in self._project.sitemaps())
        unlisted = self._keys_that_go() if has_links else set()
        plans = {name: self._plan(name, unlisted) for name in self._plans}
        return {name: plan for name, plan in plans.items() if plan.entry_edits or plan.new_dates}

    def _leave_entries_with_two_urls(self) -> None:
        for name in self._drops:
            places = [each.place for each in self._made(name) if not each.part]
            removed = {place for place, *_ in self._text(name).removals((x, "") for x in places)}
            self.left[name] |= {x: say(_TWO_URLS) for x in places if x not in removed}

    def _keys_that_go(self) -> set[int]:
        """Hash each URL that is dropped, and that no entry of the run lists afterwards."""
        places = {name: {each.place for each in self._made(name)} for name in self._drops}
        going = {hash(url.comparable(x.address)) for name in places for x in self._made(name)}
        for is_dropped in (True, False) if going else ():
            for sitemap in self._project.sitemaps():
                own = places.get(sitemap.name, ())
                for listing in sitemap.listings():
                    rows = zip(listing.places, listing.keys, strict=True)
                    keys = {hash(key) for place, key in rows if (place in own) == is_dropped}
                    (going.update if is_dropped else going.difference_update)(keys)
        return going

    def _plan(self, name: str, unlisted: set[int]) -> Plan:
        edits, growth = SpillList[EntryEdit](self._scratch, room=0), 0
        places = {(each.place, each.part) for each in self._made(name)}
        growth -= sum(not part for _, part in places)
        for sitemap in (x for x in self._project.sitemaps() if unlisted and x.name == name):
            for listing in sitemap.listings():
                links = zip(listing.link_places, listing.link_keys, strict=True)
                places |= {(place, "href") for place, key in links if hash(key) in unlisted}
        last_end = None
        for _, offset, text in self._text(name).removals(sorted(places)) if places else ():
            edits.append((offset, text, ""))
            last_end = offset + len(text)
        if added := self._added(name):
            style, growth = self._style(name), growth + len(added)
            text = "".join(style.entry(each.address, each.date) for each in added)
            # A text sitemap whose last line is dropped already ends with a line break.
            has_break = not style.is_xml and last_end == style.offset
            edits.append((style.offset, "", text.lstrip() if has_break else text))
        dates = list(self.dates[name].values())
        return self._plans[name]._replace(entry_edits=edits, growth=growth, new_dates=dates)

    def leave_causes(self, errors: Iterable[NewError]) -> bool:
        """Leave the changes to the URLs that get new errors, and return whether there were any.

        If those URLs did not change, leave the drops in the error's file, or else every change.
        """
        by_key, by_file = dict[str, str](), dict[str, str]()
        for file, finding in errors:
            by_file[file] = why = say(_NEW_ERROR, rule=finding.rule)
            by_key |= {url.comparable(x): why for x in (finding.url, finding.found) if x}
        if not by_file or self._leave(lambda _name, key, _is_drop: by_key.get(key)):
            return bool(by_file)
        return (
            self._leave(lambda name, _key, is_drop: by_file.get(name) if is_drop else None)
            or self._leave(lambda _name, _key, is_drop: why if is_drop else None)
            or self._leave(lambda *_: why)
        )

    def _leave(self, why_for: Callable[[str, str, bool], str | None]) -> bool:
        before = sum(map(len, self.left.values()))
        for name in self._plans:
            changes: list[tuple[int | str, str]] = [(x.place, x.address) for x in self._made(name)]
            changes += [(each.address, each.address) for each in self._added(name)]
            for which, address in changes:
                if why := why_for(name, url.comparable(address), isinstance(which, int)):
                    self.left[name][which] = why
        return sum(map(len, self.left.values())) > before
