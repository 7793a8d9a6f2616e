"""A run's configuration."""

import os
from collections.abc import Container, Iterable, Mapping
from itertools import compress

from ..errors import CheckError
from ..hosts.static import RULE_FILES
from ..paths import ancestors, as_path, as_text, is_inside, names_in, project_top, relative
from ..settings import Ignores, Settings
from .keys import OVERRIDE_KEYS, TOP_KEYS, Glob, Layer, glob_matches, read_layer
from .nodes import Node, from_file, from_python

FILE_NAMES = (".sitemap-guard.yaml", ".sitemap-guard.yml")
_KEYS_OF_RULES = ("rules", "ignore")


def governs_sitemaps(path: str) -> bool:
    """Whether a file, by its name, is no sitemap but can change the result of those near it."""
    name = os.path.basename(path)
    return name in ("robots.txt", "CNAME", *RULE_FILES) or name.lower() in FILE_NAMES


def configs_in(folder: str) -> list[str]:
    """Find the configs in any letter case, so that the result is the same on every system."""
    return [os.path.join(folder, name) for name in names_in(folder) if name.lower() in FILE_NAMES]


def nearest_config() -> str | None:
    top = project_top()
    for folder in ancestors(os.getcwd()):
        found = configs_in(folder)
        if len(found) > 1:
            names = " and ".join(map(relative, found))
            raise CheckError(f"there are two configs, {names}; keep one")
        if found or folder == top:
            break
    return found[0] if found else None


class Config:
    """The config file's keys, with underscores: `Config(primary_mirror="https://example.com")`.

    Paths are relative to the current folder. A mistake raises CheckError.
    """

    def __init__(self, **keys: object) -> None:
        self.path: str | None = None
        self._options: Layer = {}
        written = {name.replace("_", "-"): value for name, value in keys.items()}
        self._read(from_python(written, "Config"), os.getcwd())

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Config":
        """Read a config file; by default the one that the command would use, if there is one."""
        config = cls()
        config._read_file(path)
        return config

    @classmethod
    def load_layout(cls, path: str | None, options: Mapping[str, object]) -> "Config":
        """Read only where the sites lie, built or not. This is quick, as it imports no rule."""
        config = cls()
        config._read_file(path, skipped=_KEYS_OF_RULES)
        config._read_options(options, skipped=_KEYS_OF_RULES)
        return config

    def _read_file(self, path: str | os.PathLike[str] | None, skipped: Container[str] = ()) -> None:
        self.path = os.path.abspath(path) if path else nearest_config()
        if self.path:
            self._read(from_file(self.path), os.path.dirname(self.path), skipped)

    def _read(self, node: Node, folder: str, skipped: Container[str] = ()) -> None:
        self._folder = folder
        base = read_layer(node, TOP_KEYS, skipped)
        self.language: str = base.pop("language", "en")
        self._exclude: list[Glob] = base.pop("exclude", [])
        self._layers = [base]  # and then one for each override
        self._override_files: list[list[Glob]] = []
        for item in base.pop("overrides", []):
            layer = read_layer(item, OVERRIDE_KEYS, skipped)
            if not layer.get("files"):
                raise item.error("an override needs files")
            self._override_files.append(layer.pop("files"))
            self._layers.append(layer)
        self._merged: dict[tuple[bool, ...], Settings] = {}
        self._outside: dict[tuple[bool, ...], Settings] = {}  # for files outside site-root
        for layer in self._layers:
            if root := layer.get("site_root"):
                layer["site_root"] = self._site_root(root)

    def _site_root(self, node: Node) -> str:
        written = as_path(str(node.value)).replace("\\", "/")
        path = os.path.normpath(os.path.join(self._folder, written))
        # A pull request can edit the config, and must not get to read the rest of the machine.
        tops = map(os.path.realpath, (project_top(self._folder), project_top()))
        if self.path and not any(is_inside(os.path.realpath(path), top) for top in tops):
            raise node.error(f"site-root {node.value} is outside the repository")
        return path

    def take_options(self, options: Mapping[str, object]) -> None:
        """Options, by the name of their key, beat everything in the file."""
        self._read_options(options)
        if "site_root" in self._options and not os.path.isdir(self._options["site_root"]):
            given = options["site-root"]
            raise CheckError(f"--site-root: {given} is not a folder; build the site first")

    def _read_options(self, options: Mapping[str, object], skipped: Container[str] = ()) -> None:
        for name, value in options.items():
            flag = "--rule" if name == "rules" else f"--{name}"
            self._options |= read_layer(from_python({name: value}, flag), TOP_KEYS, skipped)
        self.language = self._options.pop("language", self.language)
        if root := self._options.get("site_root"):
            self._options["site_root"] = os.path.abspath(root.value)

    def settings(self, matched: tuple[bool, ...] = ()) -> Settings:
        """Merge the layers. `matched` says which overrides apply; by default none does."""
        if matched not in self._merged:
            layers = [*compress(self._layers, (True, *matched)), self._options]
            merged = {name: value for layer in layers for name, value in layer.items()}
            merged["rules"] = dict(x for layer in layers for x in layer.get("rules", {}).items())
            merged["ignore"] = Ignores(tuple(x for each in layers for x in each.get("ignore", ())))
            self._merged[matched] = Settings(**merged)
        return self._merged[matched]

    def settings_for(self, path: str | None) -> Settings | None:
        """Return None for a file that is excluded. `path` is None for what is not on disk."""
        matched: tuple[bool, ...] = ()
        if path and (self._exclude or self._override_files):
            names = as_text(relative(path, self._folder)).split("/")
            if any(glob_matches(each, names) for each in self._exclude):
                return None
            matched = tuple(any(glob_matches(x, names) for x in y) for y in self._override_files)
        settings = self.settings(matched)
        if not settings.site_root or (path and is_inside(path, settings.site_root)):
            return settings
        return self._outside.setdefault(matched, settings.outside())

    def site_roots(self) -> list[str]:
        """Return the main `site-root`, and those of the overrides."""
        layers = [self._options] if "site_root" in self._options else self._layers
        return list(dict.fromkeys(layer["site_root"] for layer in layers if "site_root" in layer))

    def checks_any_pages(self) -> bool:
        """Whether `check-pages` is on, for all files or in an override."""
        return any(layer.get("check_pages") for layer in (*self._layers, self._options))

    def _top(self) -> str:
        return self._folder if self.path else project_top(self._folder)

    def baseline_path(self) -> str:
        return os.path.join(self._top(), ".sitemap-guard-baseline.tsv")

    def unused_configs(self, paths: Iterable[str]) -> list[str]:
        """Find the other config files that lie between this one and any of `paths`."""
        top = self._top()
        folders = {x for folder in set(map(os.path.dirname, paths)) for x in ancestors(folder)}
        below = (folder for folder in folders if is_inside(folder, top) and folder != top)
        return sorted(each for folder in below for each in configs_in(folder))
