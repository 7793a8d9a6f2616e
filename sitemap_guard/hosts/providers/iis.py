"""IIS is not modelled. Its web.config only shows which URLs with no file it may still answer."""

import re

from ...project.assignments import config_text
from ...results import Cause
from ..resolver import Files

_ROUTES = r"<(?:rewrite|httpRedirect|defaultDocument|handlers|aspNetCore|compilation)\b"
_DEFAULT_PAGES = ("index.html", "index.htm", "default.htm", "default.asp", "default.aspx")


class WebConfig:
    def __init__(self, path: str, files: Files) -> None:
        self.cause, self._files = Cause(path), files
        self._has_routes = bool(re.search(_ROUTES, config_text(path)))

    def may_answer(self, path: str) -> bool:
        """Whether a rule or an application may answer, or a file in another letter case."""
        pages = (f"{path.removesuffix('/')}/{name}" for name in _DEFAULT_PAGES)
        return self._has_routes or any(map(self._files.any_case, (path, *pages)))


def web_config(files: Files) -> WebConfig | None:
    path = files.any_case(files.base + "web.config")
    return WebConfig(path, files) if path else None
