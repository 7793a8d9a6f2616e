"""GitHub Pages. It has no rules, but Jekyll builds a site that is deployed from a branch."""

import os
import re

from ...paths import names_in
from ...project.assignments import Table
from ...results import Cause
from ..checkout import Checkout, Provider
from ..patterns import EVERYTHING, ignore_rules
from ..routing import PROJECT_SITE, Endings, HostRequest, HostRule, Routing
from ..workflows import JEKYLL_BUILD, SKIPS_JEKYLL, UPLOAD, DeployStep, deploy_steps, workflows
from .jekyll import built_by_jekyll

_FOLDER = {"/index.html": "/", "/index.htm": "/"}
_ENDINGS: Endings = {"/": _FOLDER, "": {"": "", ".html": "", **_FOLDER}}


def _routing(checkout: Checkout, _config: Table) -> Routing:
    routing = _own_routing(checkout)
    is_owner_site = any(
        each.endswith(".github.io") for each in (checkout.origin, checkout.repository)
    )
    if is_owner_site and checkout.base == "/":
        return routing._replace(rules=[*routing.rules, _project_sites(checkout)])
    return routing


def _project_sites(checkout: Checkout) -> HostRule:
    """The host of the repository OWNER.github.io also serves the owner's others, at /NAME/."""
    own = {name.lower().removesuffix(".html") for name in names_in(checkout.root)}

    def is_other_repository(request: HostRequest) -> dict[str, str] | None:
        name = re.match(r"(?a)/([\w.-]+(?=/)|[\w-]+$)", request.path)
        return {} if name and name[1].lower() not in own else None

    return HostRule(
        EVERYTHING, None, force=False, conditions=[is_other_repository], unknown=PROJECT_SITE
    )


def _own_routing(checkout: Checkout) -> Routing:
    steps = [each for each in deploy_steps(checkout) if each.host == GITHUB_PAGES.id]
    if any(each.action == JEKYLL_BUILD for each in steps):
        return built_by_jekyll(checkout, _ENDINGS, is_certain=True)
    folders = (os.path.normpath(os.path.join(checkout.repository, each.folder)) for each in steps)
    if checkout.build and any(map(checkout.build.writes_to, folders)):
        return built_by_jekyll(checkout, _ENDINGS, is_certain=False)  # the build may be Jekyll
    if steps and all(map(_drops_dots, steps)):
        workflow = steps[0].workflow
        line = checkout.first_line(workflow, UPLOAD) or Cause(workflow)
        return Routing(_ENDINGS, unpublished=ignore_rules([(line, ".*")]))
    if checkout.published(".nojekyll") or (steps and all(map(_skips_jekyll, steps))):
        return Routing(_ENDINGS)
    return built_by_jekyll(checkout, _ENDINGS, is_certain=not steps and _is_source(checkout))


def _skips_jekyll(step: DeployStep) -> bool:
    """Whether the step uploads the folder as it is, or adds .nojekyll to the branch."""
    if step.action == "peaceiris/actions-gh-pages":
        return step.inputs.get("enable_jekyll") in (None, "false")
    return step.action == UPLOAD


def _drops_dots(step: DeployStep) -> bool:
    """upload-pages-artifact leaves out hidden files from version 4."""
    is_recent = re.match(r"v([4-9]|\d\d)", step.version) is not None
    keeps = step.inputs.get("include-hidden-files", "false") != "false"
    return step.action == UPLOAD and is_recent and not keeps


def _is_source(checkout: Checkout) -> bool:
    """Whether site-root is certainly Jekyll's source. Deploy tools often add .nojekyll."""
    if checkout.published("_config.yml"):
        return True
    # GitHub reads docs/ from the branch. Any other folder under a _config.yml was built from it.
    is_docs = os.path.basename(checkout.root) == "docs"
    if any(checkout.find("mkdocs.yml", "mkdocs.yaml", *([] if is_docs else ["_config.yml"]))):
        return False
    scripts = map(checkout.read, checkout.find("package.json", "Makefile", "deploy.sh"))
    is_skipped = any(re.search(SKIPS_JEKYLL, text) for text in scripts)
    return not (is_skipped or workflows(checkout).may_skip_jekyll)


GITHUB_PAGES = Provider("github-pages", "GitHub Pages", _ENDINGS, _routing, (".github.io",))
