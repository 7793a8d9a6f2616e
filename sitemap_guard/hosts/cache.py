"""Ask a host only once for a URL that many entries lead to."""

from functools import lru_cache
from threading import Lock

from .response import Host, Response


class CachedHost:
    """A host that remembers its latest responses. Threads may share it."""

    def __init__(self, host: Host) -> None:
        self._get = lru_cache(maxsize=1024)(host.get)
        self._locks = [Lock() for _ in range(64)]

    def get(self, address: str) -> Response | None:
        with self._locks[hash(address) % len(self._locks)]:
            return self._get(address)
