"""Recognise a preview, a sample or a project site by its host name. Origins must be normal."""

import re

from .. import url

PROJECT_HOSTS = (".github.io", ".gitlab.io")  # These serve each repository under its name.

_VERCEL_HASH = r"(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{9}"
# A hash changes between letters and digits more often than a word with a number does.
_UNLIKE_A_WORD = r"(?:(?=[a-z]*(?:\d+[a-z]+){2}\d)|(?![a-z0-9]*[a-z]{4}|[a-z]+\d+-|\w*web3))"
# These words stand beside "git" in the name of a site about Git.
_BEFORE_GIT = "about|awesome|intro|learn|learning|master|my|of|the|to|understand|using|visual|with"
_AFTER_GIT = "a|and|by|cheat|commands?|commits?|course|for|guide|hub|in|the|to|tutorial|with"
_BRANCH = rf"(?!(?:[^.]+-)?(?:{_BEFORE_GIT})-git-)[^.]+-git-(?!(?:{_AFTER_GIT})-)[^.]+-[^.]+"
# For each domain, the pattern matches the rest of a deployment's or a branch's host name.
_PREVIEW_NAMES = {
    ".netlify.app": r"(?!xn--)[^.]+--[^.]+",
    ".pages.dev": r"(?!www\.)[^.]+\.[^.]+",
    ".workers.dev": r"(?=[a-f]*\d)(?![0-9a-f]{0,4}20[0-3]\d)[0-9a-f]{8}-[^.]+\.[^.]+",
    ".vercel.app": rf"[^.]+-{_UNLIKE_A_WORD}{_VERCEL_HASH}-[^.]+|{_BRANCH}",
    ".web.app": r"(?!xn--)[^.]+--[^.]+-[a-z0-9]+",
}
# An owner can choose these too: learn-git-the-hard-way.vercel.app, 20240501-tea.me.workers.dev.
_POSSIBLE_PREVIEW_NAMES = {
    ".workers.dev": r"[0-9a-f]{8}-[^.]+\.[^.]+",
    ".vercel.app": r"[^.]+-(git-[^.]+|(?![a-z]+-|\d+-|[a-z]{4,}\d+-|\w*web3)[a-z0-9]{9})-[^.]+",
}
_RESERVED = (".example.com", ".example.org", ".example.net", ".example", ".invalid", ".tld")
_STOCK_NAME = r"""(?x)(.+\.)?(
    your-?(docusaurus-(test-)?)?((web-?)?site|domain|url|blog|app|project|company)
    (-?(name|url|link|address))?(-?here)?\.(com|org|net|netlify\.app|vercel\.app|pages\.dev)
  | my-?(site|domain|website)(-?(name|url|link|address))?\.com
  | example(-?site)?\.(co|[^.]{3,})\.[^.]+
  | ((your|my)-?)?(git(hub|lab)-?)?user-?name\.git(hub|lab)\.io
  | (user|owner|org|organi[sz]ation|project|your-?(name|user|org|project))\.git(hub|lab)\.io
)"""


def _is_named(origin: str, names: dict[str, str]) -> bool:
    host = url.host_of(origin)
    return any(
        host.endswith(domain) and re.fullmatch(name, host.removesuffix(domain))
        for domain, name in names.items()
    )


def is_preview(origin: str) -> bool:
    """Whether the host is named as that of one deployment or one branch is."""
    return _is_named(origin, _PREVIEW_NAMES)


def may_be_preview(origin: str) -> bool:
    return is_preview(origin) or _is_named(origin, _POSSIBLE_PREVIEW_NAMES)


def is_placeholder(origin: str) -> bool:
    """Whether the host is a sample from a theme or a manual."""
    host = url.host_of(origin)
    # Few hosts pass this, so most runs never compile the pattern.
    has_word = any(word in host for word in ("your", "my", "example", *PROJECT_HOSTS))
    is_reserved = f".{host}".endswith(_RESERVED)
    return is_reserved or (has_word and bool(re.fullmatch(_STOCK_NAME, host)))
