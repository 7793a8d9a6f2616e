"""Minutes of traffic against rate limits, on a clock that only the test moves."""

import random
from contextlib import contextmanager
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemap_guard.net import pacing
from sitemap_guard.net.exchange import HttpAnswer


class Site:
    """Serves `most` requests in any `window` seconds. `faults` has the status of each bad page."""

    def __init__(self, most=10_000, window=1.0, faults=None, latency=0.02, retry_after=0):
        self.most, self.window, self.faults = most, window, faults or {}
        self.latency, self.retry_after = latency, retry_after
        self.now, self.served, self._random = 0.0, [], random.Random(0)

    def sleep(self, seconds):
        self.now += seconds + 0.0001

    def get(self, address):
        self.sleep(self.latency * self._random.uniform(0.8, 1.2))
        if len(self.served) >= self.most and self.now - self.served[-self.most] < self.window:
            answer = HttpAnswer(address, 429)
        else:
            self.served.append(self.now)
            answer = HttpAnswer(address, self.faults.get(address, 200))
        answer.wait = self.retry_after
        return answer

    @contextmanager
    def visited(self):
        """Gives a function that asks for pages, and returns those that are not 200."""
        pace = pacing.Pace("https://a.uz", ["/"], self.get)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(pacing, "monotonic", lambda: self.now)
            patch.setattr(pace._changed, "wait", self.sleep)
            yield lambda pages: {
                page: status
                for page in pages
                if (status := pace.ask(partial(self.get, page)).status) != 200
            }


@given(
    st.sampled_from([(1, 1), (1, 0.2), (2, 1), (5, 1), (20, 1), (30, 10)]),
    st.dictionaries(st.integers(1, 60), st.sampled_from([401, 404, 503])),
    st.sampled_from([0.001, 0.04, 0.1]),
)
def test_exactly_the_bad_pages_are_found_behind_any_limit(limit, faults, latency):
    with Site(*limit, faults, latency).visited() as check:
        assert check(range(1, 61)) == faults


@pytest.mark.parametrize("limit", [(5, 1), (1, 0.2)])
def test_five_a_second_takes_near_the_least_time(limit):
    site = Site(*limit)
    with site.visited() as check:
        assert check(range(1, 101)) == {}
    assert site.now < 25


def test_the_run_speeds_up_when_the_limit_is_lifted():
    site = Site(2)
    with site.visited() as check:
        check(range(1, 51))
        site.most = 10_000
        check(range(51, 151))
        start = site.now
        check(range(151, 251))
    assert site.now - start == pytest.approx(100 * site.latency, rel=0.05)


@pytest.mark.parametrize(("pages", "retry_after", "seconds"), [(1, 0, 4), (1, 60, 8), (40, 0, 13)])
def test_pages_that_are_down_do_not_stall_the_run(pages, retry_after, seconds):
    faults = dict.fromkeys(range(10, 10 + pages), 503)
    site = Site(faults=faults, retry_after=retry_after)
    with site.visited() as check:
        assert check(range(1, 101)) == faults
    assert site.now < seconds


def test_a_limit_by_the_minute_is_waited_out_if_the_server_says_so():
    with Site(20, 60, retry_after=60).visited() as check:
        assert check(range(1, 51)) == {}


def test_a_server_that_stays_busy_is_refusing():
    with Site(20, 3600).visited() as check:
        assert check(range(1, 21)) == {}
        with pytest.raises(pacing.RefusedError, match="The server answers 429"):
            check([21])


@pytest.mark.parametrize("status", [502, 503, 504])
@pytest.mark.parametrize("start", [0, 0.3])
def test_a_restart_is_waited_out_and_a_page_that_stays_down_is_found(status, start):
    class Restarting(Site):
        def get(self, address):
            answer = super().get(address)
            return HttpAnswer(address, status) if start < self.now < start + 15 else answer

    with Restarting(faults={40: status}).visited() as check:
        assert check(range(1, 61)) == {40: status}
