"""Find the steps of GitHub workflows that deploy a site."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .checkout import Checkout, UnreadableError


class _Action(NamedTuple):
    host: str
    folder_input: str = ""
    default_folder: str = ""


# Firebase and Workers are not here: they cannot be deployed without their config file.
_ACTIONS = {
    "actions/upload-pages-artifact": _Action("github-pages", "path", "_site"),
    "actions/deploy-pages": _Action("github-pages"),
    "peaceiris/actions-gh-pages": _Action("github-pages", "publish_dir", "public"),
    "jamesives/github-pages-deploy-action": _Action("github-pages", "folder"),
    "crazy-max/ghaction-github-pages": _Action("github-pages", "build_dir"),
    "nwtgck/actions-netlify": _Action("netlify", "publish-dir"),
    "netlify/actions/cli": _Action("netlify"),
    "cloudflare/pages-action": _Action("cloudflare-pages", "directory"),
    "amondnet/vercel-action": _Action("vercel"),
}
_MAY_DEPLOY = "(?i)pages|netlify|vercel|gh-deploy"  # spares most runs the YAML parser
_LONGEST_NAME = 1000  # of an action or a folder, which an alias can repeat without end
# Each with a group for the folder.
_COMMANDS = {
    r"\bmkdocs gh-deploy\b()": _Action("github-pages", default_folder="site"),
    r"\bnetlify\S{0,20} deploy\b(?:.{0,200}? (?:--dir[= ]|-d )(\S+))?": _Action("netlify"),
    r"\bpages (?:deploy|publish)\b(?: +([^-\s]\S*))?": _Action("cloudflare-pages"),
    r"\bvercel(?:@\S{1,20})? (?:deploy|--prod)\b()": _Action("vercel"),
}


class DeployStep(NamedTuple):
    host: str
    workflow: str
    folder: str  # empty if the step names none
    action: str = ""
    version: str = ""
    inputs: dict[str, Any] | None = None


def workflow_files(checkout: Checkout) -> list[str]:
    folder = os.path.join(checkout.repository, ".github", "workflows")
    return [each for each in checkout.files_under(folder) if each.endswith((".yml", ".yaml"))]


def deploy_steps(checkout: Checkout) -> list[DeployStep]:
    """Those that may deploy this site. A workflow that cannot be read is no evidence."""
    found = []
    for path in workflow_files(checkout):
        with suppress(UnreadableError):
            if re.search(_MAY_DEPLOY, checkout.read(path)):
                found += _in_workflow(path, checkout.yaml(path))
    return [
        each
        for each in found
        if not each.folder
        or "$" in each.folder
        or checkout.is_published(checkout.repository, each.folder.strip("\"'"))
    ]


def _in_workflow(path: str, workflow: dict[Any, Any]) -> list[DeployStep]:
    # An alias gives the same object many times, so each is looked at once.
    lists = {id(job.get("steps")): job.get("steps") for job in _mappings(workflow.get("jobs"))}
    steps = {id(step): step for each in lists.values() for step in _mappings(each)}
    found = [each for step in steps.values() if (each := _by_action(path, step))]
    scripts = (_text(step.get("run") or _inputs(step).get("command")) for step in steps.values())
    found += [each for script in dict.fromkeys(scripts) for each in _by_commands(path, script)]
    if any(each.action == "actions/upload-pages-artifact" for each in found):  # it has the folder
        return [each for each in found if each.action != "actions/deploy-pages"]
    return found


def _inputs(step: dict[Any, Any]) -> dict[Any, Any]:
    return step["with"] if isinstance(step.get("with"), dict) else {}


def _by_action(path: str, step: dict[Any, Any]) -> DeployStep | None:
    name, _, version = _text(step.get("uses"))[:_LONGEST_NAME].lower().partition("@")
    if not (action := _ACTIONS.get(name)):
        return None
    folder = _text(_inputs(step).get(action.folder_input))[:_LONGEST_NAME] or action.default_folder
    return DeployStep(action.host, path, folder, name, version, _inputs(step))


def _by_commands(path: str, script: str) -> Iterator[DeployStep]:
    for command, action in _COMMANDS.items():
        for folder in re.findall(command, script):
            yield DeployStep(action.host, path, folder or action.default_folder)


def _mappings(items: object) -> list[dict[Any, Any]]:
    if isinstance(items, dict):
        items = list(items.values())
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
