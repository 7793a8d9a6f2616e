"""Predict what a static host will answer, from a built folder and the host's own files."""

import os
from typing import TYPE_CHECKING

from ..pages.folder import Folder
from ..paths import ancestors, is_inside
from ..project.nextjs import next_server

if TYPE_CHECKING:
    from .prediction import Predictor

# These files can hold a redirect or header rule. A test keeps each host's config in this list.
RULE_FILES = (
    "_headers _redirects .htaccess firebase.json netlify.toml vercel.json vercel.toml vercel.ts "
    "wrangler.json wrangler.jsonc wrangler.toml"
).split()

# These are the other files that predictions read, from site-root or from any folder above it.
OTHER_HOST_FILES = (
    r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|package\.json|Makefile|deploy\.sh"
    r"|(?:next|vite)\.config\.\w+|(?:_config|mkdocs)\.ya?ml|\.nojekyll|\.(?:vercel|assets)ignore"
    r"|_routes\.json|_worker\.js(?:/.+)?|(?:src/)?(?:middleware|proxy|server)\.[cm]?[jt]sx?"
    r"|(?:api|functions|netlify|\.netlify|\.vercel)/.+"
)


def predictor(
    setting: str, root: str, mirror: str, repository: str, pages: Folder | None
) -> "Predictor | None":
    """Make the predictor for the site in `root`, or return None if it would have nothing to say.

    `setting` is the `host` setting, and `mirror` a key. Without `pages`, only rules are applied.
    If there are no rules either, the rest of this package is not imported, which saves time.
    """
    folders = [each for each in ancestors(root) if is_inside(each, repository)] or [root]
    paths = (os.path.join(folder, name) for folder in folders for name in RULE_FILES)
    server = next_server(root)
    if not pages and (setting == "other" or not (server or any(map(os.path.isfile, paths)))):
        return None

    from .checkout import Checkout, build_from
    from .detection import detect
    from .prediction import Predictor, forced_rules
    from .providers.plain import HtaccessFiles

    build = None if server else build_from(root, repository)
    checkout = Checkout(root, mirror.removesuffix("/") + "/", repository, folders, build)
    hosts = detect(setting, checkout)
    if server:
        from .providers.nextjs import behind

        hosts, pages = behind(hosts, checkout, server), pages and Folder(server.pages)
    if not pages and not forced_rules(hosts):
        return None
    is_read = not server and setting != "other"
    htaccess = HtaccessFiles(checkout, pages, setting == "plain") if is_read else None
    return Predictor(hosts, checkout.base, pages, setting == "auto", htaccess, build)
