"""What a host answers for a URL, be it a built folder or the live site."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from ..reading.page import Page


class Response(NamedTuple):
    """Every URL in it is absolute and public: none names a preview server."""

    status: int  # 0 if no answer came
    trouble: str = ""  # unless it is 200: "answers 404", or why there was no answer
    location: str | None = None
    page: "Page | None" = None  # for a 200
    missing_from: str | None = None  # the folder that has no file for it


class Host(Protocol):
    def get(self, address: str) -> Response | None:
        """None for a URL that this host does not serve."""
