"""Decide how fast to ask one origin, and whether the page or the whole server refuses.

The two are told apart by a *probe*: a request for the URL that last worked, or failing
that, for one that was properly not found.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import NoReturn, TypeVar

from ..errors import CheckError, StoppedError
from ..sentences import say
from .exchange import HttpAnswer

T = TypeVar("T")

BUSY = (429, 502, 503, 504)  # A gateway gives 502 or 504 while the site behind it restarts.
LOCKED = (401, 403)
REFUSED = (0, *BUSY, *LOCKED)
RETRY_PAUSES = (0.25, 0.5)
FIRST_PAUSE = 0.15
CALM_PAUSE = 0.6  # with the pauses before it, this outlasts a limit that is counted by the second
LONGEST_GAP = 1.2
OUTAGE_SECONDS = 30.0
LOCKOUT_SECONDS = 2.0
REFUSALS = 20  # before we give up on a site where nothing has worked


class RefusedError(StoppedError):
    """A URL that worked no longer does, or none ever did."""

    def __init__(self, origin: str, answer: HttpAnswer[T]) -> None:
        self.status = answer.status
        advice = say("Lower --concurrency, or try later")
        if answer.status in LOCKED:
            advice = say("A firewall must let the agent sitemap-guard through")
        refusal = say("{origin} is refusing the checker", origin=origin)
        super().__init__(". ".join([refusal, answer.trouble, advice]))


class Pace:
    """`entrances` are the URLs to probe while no other has worked."""

    def __init__(
        self, origin: str, entrances: Sequence[str], probe: Callable[[str], HttpAnswer[None]]
    ) -> None:
        self._origin, self._entrances, self._probe = origin, entrances, probe
        self._changed = threading.Condition()
        self._stopped: CheckError | None = None
        self._only_thread: int | None = None  # while set, the other threads wait
        self._gap = 0.0  # seconds from the start of one request to the next
        self._sent_at = self._slowed_at = self._answered_at = 0.0
        self._streak = 0  # answers since the last slowing down
        self._patience = 1.0  # the share of each pause that is taken
        self._answered: str | None = None  # the URL to probe
        self._has_worked = False
        self._refusals = 0

    def ask(self, request: Callable[[], HttpAnswer[T]]) -> HttpAnswer[T]:
        """Send `request`, and repeat it while the refusal may come from an overloaded server."""
        while True:
            answer = self._send(request)
            for pause in RETRY_PAUSES:
                if answer.status == 0 or (answer.status >= 500 and answer.status not in BUSY):
                    answer = self._send(request, answer.wait or pause)
            if answer.status not in BUSY:
                self._speed_up()
            if answer.status not in REFUSED:
                return answer
            received = monotonic()
            with self._alone():
                if self._slowed_at > received:
                    continue  # another thread has just met the same cause
                if self._may_be_server(answer, received):
                    answer = self._confirm(request, answer)
                if not self._has_worked and answer.status in REFUSED:
                    self._count_refusal(answer)
                return answer

    def stop(self, error: CheckError) -> None:
        with self._changed:
            self._stopped = self._stopped or error
            self._changed.notify_all()

    def _raise_if_stopped(self) -> None:
        if self._stopped:
            raise self._stopped

    def _may_be_server(self, answer: HttpAnswer[T], received: float) -> bool:
        """Whether the whole server may be the cause of a refusal, and not the page."""
        if answer.status in BUSY:
            return True
        if not self._answered or self._answered_at > received:
            return False
        failure = self._failed_probe(0)
        return failure is not None and not (answer.status in LOCKED and failure.status in BUSY)

    def _confirm(
        self, request: Callable[[], HttpAnswer[T]], answer: HttpAnswer[T]
    ) -> HttpAnswer[T]:
        """Ask with ever longer pauses, until it works or is refused between good probes."""
        start, pause = monotonic(), FIRST_PAUSE
        # One page that is down for an hour must not hold up the run, so the first wait is short.
        wait = min(answer.wait, 5) if answer.status == 503 else answer.wait
        was_busy = answer.status in BUSY
        while (answer := self._send(request, max(pause, wait) * self._patience)).status in REFUSED:
            if (
                was_busy
                and answer.status in LOCKED
                and not self._may_be_server(answer, monotonic())
            ):
                break
            if max(pause, wait) >= CALM_PAUSE:
                spacing, refusals = pause / 5 * self._patience, 0
                # One good probe proves little: a limit may lift just after it refused the page.
                while not (failure := self._failed_probe(spacing)) and refusals < 2:
                    if (again := self._send(request, spacing)).status not in REFUSED:
                        self._slow_down()
                        return again
                    refusals += 1
                if not failure:
                    if self._gap < 0.001:  # no limit is in sight, so the next such page waits less
                        self._patience /= 2
                    return answer
                seconds = LOCKOUT_SECONDS if failure.status in LOCKED else OUTAGE_SECONDS
                if monotonic() - start > seconds:
                    self._refuse(failure)
            pause, wait = min(2 * pause, 10), answer.wait
        self._slow_down()
        return answer

    def _failed_probe(self, pause: float) -> HttpAnswer[None] | None:
        failures = REFUSED if self._answered else BUSY
        answer = self._send(partial(self._probe, self._answered or self._entrances[0]), pause)
        if answer.status not in failures:
            return None
        self._slow_down()
        return answer

    def _count_refusal(self, answer: HttpAnswer[T]) -> None:
        self._refusals += 1
        if self._refusals < REFUSALS:
            return
        for address in self._entrances:
            probe = partial(self._probe, address)
            if (entrance := self._send(probe)).status in BUSY:
                self._confirm(probe, entrance)
            if self._has_worked:
                return
        self._refuse(answer)

    def _refuse(self, answer: HttpAnswer[T]) -> NoReturn:
        error = RefusedError(self._origin, answer)
        self.stop(error)
        raise error

    def _send(self, request: Callable[[], HttpAnswer[T]], pause: float = 0) -> HttpAnswer[T]:
        earliest = monotonic() + pause
        with self._changed:
            while True:
                self._wait_for_other_thread()
                delay = max(earliest, self._sent_at + self._gap) - monotonic()
                if delay <= 0:
                    break
                self._changed.wait(delay)
            sent_at = self._sent_at = monotonic()
        answer = request()
        self._raise_if_stopped()  # a request that we cut off says nothing about the page
        if 0 < answer.status < 400:
            self._answered, self._answered_at, self._has_worked = answer.address, sent_at, True
        elif answer.status in (404, 410) and not self._answered:
            self._answered, self._answered_at = answer.address, sent_at
        return answer

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._changed:
            self._wait_for_other_thread()
            self._only_thread = threading.get_ident()
        try:
            yield
        finally:
            with self._changed:
                self._only_thread = None
                self._changed.notify_all()

    def _wait_for_other_thread(self) -> None:
        free = (None, threading.get_ident())
        self._changed.wait_for(lambda: self._stopped or self._only_thread in free)
        self._raise_if_stopped()

    def _slow_down(self) -> None:
        with self._changed:
            self._gap = min(self._gap * 1.15 + 0.01, LONGEST_GAP)
            self._slowed_at, self._streak, self._patience = monotonic(), 0, 1

    def _speed_up(self) -> None:
        """Shorten the gap slowly at first, and faster the longer the server keeps answering."""
        with self._changed:
            self._streak += 1
            self._gap *= 0.997**self._streak
