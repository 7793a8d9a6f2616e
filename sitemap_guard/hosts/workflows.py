"""Find the steps of GitHub workflows that certainly deploy a site."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

from ..project.assignments import UnreadableError
from .checkout import Checkout

UPLOAD, JEKYLL_BUILD = "actions/upload-pages-artifact", "actions/jekyll-build-pages"


class _Action(NamedTuple):
    host: str
    folder_input: str
    default_folder: str = ""
    subfolder: str = ""
    destination_input: str = ""  # It names the folder of the site that the files are put into.


# Firebase and Workers are not here: they cannot be deployed without their config file.
_ACTIONS = {
    UPLOAD: _Action("github-pages", "path", "_site"),
    JEKYLL_BUILD: _Action("github-pages", "source", "."),
    "withastro/action": _Action("github-pages", "path", ".", "dist"),
    "peaceiris/actions-gh-pages": _Action(
        "github-pages", "publish_dir", "public", destination_input="destination_dir"
    ),
    "jamesives/github-pages-deploy-action": _Action(
        "github-pages", "folder", destination_input="target-folder"
    ),
    "crazy-max/ghaction-github-pages": _Action("github-pages", "build_dir"),
    "nwtgck/actions-netlify": _Action("netlify", "publish-dir"),
    "cloudflare/pages-action": _Action("cloudflare-pages", "directory"),
}
# These actions run a program, with the words in one of their inputs.
_WRAPPERS = {
    "cloudflare/wrangler-action": ("wrangler", "command"),
    "netlify/actions/cli": ("netlify", "args"),
    "amondnet/vercel-action": ("vercel", "vercel-args"),
}
# Each command has a host and a default folder. Without --prod, Netlify and Vercel make a preview.
_COMMANDS = {
    r"mkdocs gh-deploy\b(?:.* (?:--site-dir[= ]|-d )(\S+))?": ("github-pages", "site"),
    r"netlify\S* deploy(?=.* (?:--prod|-p\b))(?:.* (?:--dir[= ]|-d )(\S+))?": ("netlify", ""),
    r"wrangler\S* pages (?:deploy|publish)(?: --\S+=\S+)* ([^-\s]\S*)": ("cloudflare-pages", ""),
    r"vercel(?:@\S+)?(?=.* --prod\b)(?: deploy)?+ (?:\. )?-()": ("vercel", ""),
}
# These words may stand before a program's name.
_RUNNERS = (
    r"(?:(?:\w+=\S*|-\S+|then|else|npx|bunx|npm|pnpm|yarn|dlx|exec|run|uvx?|poetry|python3?) )*+"
    r"(?:\S*/)?"
)
_ELSEWHERE = r" (?:--cwd|--filter|--prefix|--workspace|--config-file|-f)\b"
_PRODUCTION_BRANCH = r"(?:main|master|prod|production|release|trunk|\$\S*)(?!\S)"
_PREVIEW_BRANCH = rf" --branch[= ](?!{_PRODUCTION_BRANCH})"
# A condition that starts like this never holds when production is deployed.
_NOT_FOR_PRODUCTION = r"(?:\$\{\{)?\s*(?:false\b|github\.event_name == 'pull_request')[^|]*"
_HERE_DOCUMENT = r"""(?ms)(?<!<)<<-? *["'\\]?(\w+)["']?([^\n]*).*?(?:^[ \t]*\1$|\Z)"""
_SHELL_TOKEN = r"""(?x) \#.* | (?P<end>[\n;&|()])
    | (?P<word>(?:"(?:\\.|[^"\\])*+"?|'[^']*+'?|[^\s;&|()"'])++)"""
_EXPRESSION = r"\$\{\{([^{}]*+)\}\}"
_MAY_DEPLOY = "(?i)pages|netlify|vercel|gh-deploy"  # Other workflows need no YAML parser.
_LONGEST = 1000  # This limits a command or an input, which a YAML alias can repeat many times.
# A command that names no folder deploys its project, whose pages are in one of these.
_USUAL_FOLDERS = (".", "public", "dist", "build", "out", "_site")
_CONFIGS = {"netlify": "netlify.toml", "vercel": "vercel.json"}
SKIPS_JEKYLL = "nojekyll|ghp-import|deploy-pages|actions-gh-pages"


class DeployStep(NamedTuple):
    host: str
    workflow: str
    folder: str  # from the top of the repository
    action: str = ""
    version: str = ""
    inputs: Mapping[str, Any] = {}


class Workflows(NamedTuple):
    steps: list[DeployStep]  # for any site of the repository
    may_skip_jekyll: bool  # one of them mentions a way to publish without it


def deploy_steps(checkout: Checkout) -> list[DeployStep]:
    """Find the steps that publish this site."""
    steps = workflows(checkout).steps
    return [
        each
        for each in steps
        if checkout.is_published(checkout.repository, each.folder)
        and _lands_at(each, checkout.base)
    ]


def _lands_at(step: DeployStep, base: str) -> bool:
    """Whether the folder that a step deploys into, if it names one, ends the site's base path."""
    name = _ACTIONS[step.action].destination_input if step.action else ""
    folder = _input(dict(step.inputs), name).strip("./")
    return not folder or base.endswith(f"/{folder}/")


def workflows(checkout: Checkout) -> Workflows:
    files = []
    with (
        suppress(OSError),
        os.scandir(os.path.join(checkout.repository, ".github", "workflows")) as entries,
    ):
        for entry in entries:
            if entry.name.endswith((".yml", ".yaml")) and entry.is_file():
                files.append((entry.path, entry.stat().st_mtime_ns, entry.stat().st_size))
    return _read(checkout.repository, tuple(sorted(files)))


@lru_cache(maxsize=1)
def _read(repository: str, files: tuple[tuple[str, int, int], ...]) -> Workflows:
    """All the sites of a repository share the result, until a file's time or size changes."""
    checkout = Checkout(repository, "", repository, ())
    steps, may_skip_jekyll = list[DeployStep](), False
    for path, *_ in files:
        with suppress(UnreadableError):  # such a workflow is no evidence
            text = checkout.read(path)
            may_skip_jekyll |= re.search(SKIPS_JEKYLL, text) is not None
            if re.search(_MAY_DEPLOY, text):
                steps += _in_workflow(checkout, path)
    return Workflows([each for each in steps if "$" not in each.folder], may_skip_jekyll)


def _in_workflow(checkout: Checkout, path: str) -> Iterator[DeployStep]:
    workflow = checkout.yaml(path)
    commands_in = cache(lambda script: list(_deploy_commands(script)))
    # An alias gives the same object many times, so each is looked at once.
    for job in {id(job.get("steps")): job for job in _mappings(workflow.get("jobs"))}.values():
        defaults = (
            _input(each, "defaults", "run", "working-directory") for each in (job, workflow)
        )
        job_folder = next(filter(None, defaults), "")
        for step in _production_steps(job):
            name, _, version = _input(step, "uses").lower().partition("@")
            start = _input(step, "with", "workingDirectory") or _input(
                step, "with", "working-directory"
            )
            script = step.get("run")
            if action := _ACTIONS.get(name):
                if folder := _input(step, "with", action.folder_input) or action.default_folder:
                    folder = _expanded(os.path.join(start, folder, action.subfolder), job, workflow)
                    yield DeployStep(action.host, path, folder, name, version, _table(step, "with"))
            elif name in _WRAPPERS:
                program, words = _WRAPPERS[name]
                script = re.sub("(?m)^", f"{program} ", _input(step, "with", words))
            else:
                start = _input(step, "working-directory") or job_folder
            for host, here, folder in commands_in(script) if isinstance(script, str) else ():
                project = _expanded(os.path.join(start, here), job, workflow)
                for each in [folder] if folder else _implied_folders(checkout, host, project):
                    yield DeployStep(host, path, os.path.join(project, each))


def _production_steps(job: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
    """Yield the steps that may run for production, while the job works on this repository."""
    for step in {id(step): step for step in _mappings(job.get("steps"))}.values():
        if any(re.fullmatch(_NOT_FOR_PRODUCTION, _input(each, "if")) for each in (job, step)):
            continue
        action = _input(step, "uses").lower().partition("@")[0]
        if action == "actions/checkout" and _input(step, "with", "path") in ("", "."):
            repository = _input(step, "with", "repository")
            if repository and "github." not in repository:  # as in `${{ github.repository }}`
                return
        branch = _input(step, "with", "branch") if action == "cloudflare/pages-action" else ""
        if not branch or re.match(_PRODUCTION_BRANCH, branch):
            yield step


def _implied_folders(checkout: Checkout, host: str, project: str) -> tuple[str, ...]:
    """Guess the deployed folders, unless the project has the host's config, which names one."""
    config = os.path.join(checkout.repository, project, _CONFIGS[host])
    return () if os.path.isfile(config) else _USUAL_FOLDERS


def _deploy_commands(script: str) -> Iterator[tuple[str, str, str]]:
    """Yield each deploy command's host, its working folder and the folder that it names."""
    here = ""
    for command in _commands(script):
        if command.startswith(("cd ", "pushd ")):
            here = os.path.join(here, command.partition(" ")[2])[:_LONGEST]
        for pattern, (host, default_folder) in _COMMANDS.items():
            found = re.match(_RUNNERS + pattern, command)
            if found and not re.search(f"{_ELSEWHERE}|{_PREVIEW_BRANCH}", command):
                yield host, here, found[1] or default_folder


def _commands(script: str) -> Iterator[str]:
    """Split a shell script into commands without comments or quotes. `${{ x }}` becomes `$`."""
    words = []
    plain = re.sub(_EXPRESSION, "$", script).replace("\\\n", " ")
    plain = re.sub(_HERE_DOCUMENT, r"\2", plain)  # Its text is data, and not commands.
    for token in re.finditer(_SHELL_TOKEN, plain + "\n"):
        if token["word"]:
            words.append(re.sub(r"""["'\s]""", "", token["word"]))
        elif token["end"] and words:
            yield " ".join(words)[:_LONGEST]
            words = []


def _expanded(folder: str, job: dict[Any, Any], workflow: dict[Any, Any]) -> str:
    """Fill in the workflow's own variables in a folder's name. Other expressions stay."""

    def value(expression: re.Match[str]) -> str:
        if (name := expression[1].strip()) == "github.workspace":
            return "."
        key = name.removeprefix("env.")
        return _input(job, "env", key) or _input(workflow, "env", key) or expression[0]

    return re.sub(_EXPRESSION, value, folder)


def _table(table: dict[Any, Any], key: str) -> dict[Any, Any]:
    return table[key] if isinstance(table.get(key), dict) else {}


def _input(table: dict[Any, Any], *keys: str) -> str:
    """Return the text under these nested keys, or "" if there is none."""
    value = reduce(_table, keys[:-1], table).get(keys[-1])
    return value[:_LONGEST] if isinstance(value, str) else ""


def _mappings(items: object) -> list[dict[Any, Any]]:
    if isinstance(items, dict):
        items = list(items.values())
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
