"""Keep the live site's answers on disk, so that no page is requested twice in one run."""

import pickle
from collections.abc import Callable
from contextlib import ExitStack
from threading import Lock

from ..scratch import database
from .response import Response


class Answers:
    """Threads may share it."""

    def __init__(self) -> None:
        self._cleanup, self._lock = ExitStack(), Lock()
        self._database = self._cleanup.enter_context(database(shared=True))
        self._database.execute("CREATE TABLE answer (request INTEGER PRIMARY KEY, response)")

    def get(self, request: object, ask: Callable[[], Response]) -> Response:
        """Return the answer that `request` has got before, or else what `ask` gives."""
        query = "SELECT response FROM answer WHERE request = ?"
        with self._lock:
            row = self._database.execute(query, [hash(request)]).fetchone()
        response: Response = pickle.loads(row[0]) if row else ask()
        if not row:
            with self._lock:
                values = hash(request), pickle.dumps(response)
                self._database.execute("INSERT OR IGNORE INTO answer VALUES (?, ?)", values)
        return response

    def close(self) -> None:
        with self._lock:
            self._cleanup.close()
