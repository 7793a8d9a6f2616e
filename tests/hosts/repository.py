"""A repository with a site in public/, and its predicted answers as short text."""

import json
import os

from sitemap_guard import url
from sitemap_guard.hosts.static import predictor
from sitemap_guard.pages.folder import Folder

MIRROR = "https://example.uz"


class Repository:
    def __init__(self, path):
        self.path = path

    def write(self, files=None, pages=""):
        """`pages` are names under public/. A value that is not text or bytes is written as JSON."""
        for name, content in ({f"public/{n}": "" for n in pages.split()} | (files or {})).items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text.encode() if isinstance(text, str) else text)

    def predictor(self, host="auto", root="public", mirror=MIRROR, pages=True):
        root = os.path.normpath(self.path / root)
        return predictor(host, root, mirror, str(self.path), Folder(root) if pages else None)

    def hosts(self, **options):
        hosts = self.predictor(**options).hosts
        return {host.id: [self.name(path) for path in host.evidence] for host in hosts}

    def answers(self, paths, mirror=MIRROR, **options):
        site, origin = self.predictor(mirror=mirror, **options), url.origin_of(mirror)
        return [self._shown(site.get(url.key(origin + path)), origin) for path in paths.split()]

    def name(self, path):
        return os.path.relpath(path, self.path).replace(os.sep, "/").removeprefix("public/")

    def _at(self, cause):
        return f"@{self.name(cause.path)}:{cause.line}" if cause else ""

    def _shown(self, answer, origin):
        """Like "a.html", "404", "301 /b@_redirects:2" or "unknown@vercel.json:1".

        "a.html?" is a file that is read although code may answer first.
        """
        if answer.not_checked:
            text = "unknown"
        elif answer.location:
            text = f"{answer.status} {answer.location.removeprefix(origin)}"
        elif answer.status == 200:
            text = "shell" if answer.is_shell else self.name(answer.file) if answer.file else "200"
        else:
            text = str(answer.status or "-")
        text += "?" * answer.code_may_answer_first + self._at(answer.cause)
        if not (answer.not_checked or answer.code_may_answer_first):  # Those count on a preview.
            text += "".join(f" [{tag.value}{self._at(tag.cause)}]" for tag in answer.headers)
        if answer.may_redirect_to:
            text += " or " + answer.may_redirect_to.removeprefix(origin)
        return text
