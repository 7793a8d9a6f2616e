"""A run's configuration."""

import os
from collections.abc import Callable, Iterable, Mapping

from ..errors import CheckError
from ..hosts.static import RULE_FILES
from ..paths import ancestors, as_path, as_text, is_inside, names_in, relative, repository_root
from ..settings import Ignores, Settings
from .globs import Globs
from .keys import SETTING_KEYS, TOP_KEYS, Layer, read_layer
from .nodes import Node, from_file, from_python

FILE_NAMES = (".sitemap-guard.yaml", ".sitemap-guard.yml")


def governs_sitemaps(path: str) -> bool:
    """Whether a file, by its name, is no sitemap but can change the result of those near it."""
    name = os.path.basename(path)
    return name in ("robots.txt", "CNAME", *RULE_FILES) or name.lower() in FILE_NAMES


def configs_in(folder: str) -> list[str]:
    """In any letter case, so that the result is the same on every system."""
    return [os.path.join(folder, name) for name in names_in(folder) if name.lower() in FILE_NAMES]


def nearest_config() -> str | None:
    here = os.getcwd()
    top = repository_root(here) or here
    for folder in ancestors(here):
        found = configs_in(folder)
        if len(found) > 1:
            raise CheckError(
                f"there are two configs, {' and '.join(map(relative, found))}; keep one"
            )
        if found or folder == top:
            return found[0] if found else None
    return None


def _without_rules(node: Node) -> Node:
    """A config without its `rules` and `ignore` keys, at any depth."""
    if isinstance(node.value, list):
        return node._replace(value=list(map(_without_rules, node.value)))
    if not isinstance(node.value, dict):
        return node
    kept = {
        word: (key, _without_rules(value))
        for word, (key, value) in node.value.items()
        if word not in ("rules", "ignore")
    }
    return node._replace(value=kept)


class Config:
    """The config file's keys, with underscores: `Config(primary_mirror="https://example.com")`.

    Paths are relative to the current folder. A mistake raises CheckError.
    """

    def __init__(self, **keys: object) -> None:
        self.path: str | None = None
        self._options: Layer = {}
        self._read(
            from_python({name.replace("_", "-"): value for name, value in keys.items()}, "Config"),
            os.getcwd(),
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Config":
        """Read a config file; by default the one that the command would use, if there is one."""
        return cls._load(path, from_file)

    @classmethod
    def load_layout(cls, path: str | None, options: Mapping[str, object]) -> "Config":
        """Only where the sites lie, built or not. This is quick, as it imports no rule."""
        config = cls._load(path, lambda file: _without_rules(from_file(file)))
        config._read_options({name: options[name] for name in options if name != "rules"})
        return config

    @classmethod
    def _load(cls, path: str | os.PathLike[str] | None, read: Callable[[str], Node]) -> "Config":
        config = cls()
        if found := os.path.abspath(path) if path else nearest_config():
            config.path = found
            config._read(read(found), os.path.dirname(found))
        return config

    def _read(self, node: Node, folder: str) -> None:
        self._folder = folder
        self._base = read_layer(node, TOP_KEYS)
        self._exclude: Globs = self._base.pop("exclude", Globs())
        self._overrides: list[tuple[Globs, Layer]] = [
            (layer.pop("files"), layer) for layer in self._base.pop("overrides", [])
        ]
        self._merged: dict[tuple[tuple[bool, ...], bool], Settings] = {}
        for layer in (self._base, *(layer for _, layer in self._overrides)):
            if root := layer.get("site_root"):
                layer["site_root"] = self._site_root(root)

    def _site_root(self, node: Node) -> str:
        path = os.path.normpath(
            os.path.join(self._folder, as_path(str(node.value)).replace("\\", "/"))
        )
        # A pull request can edit the config, and must not get to read the rest of the machine.
        tops = [
            repository_root(self._folder) or self._folder,
            repository_root(os.getcwd()) or os.getcwd(),
        ]
        if self.path and not any(
            is_inside(os.path.realpath(path), os.path.realpath(top)) for top in tops
        ):
            raise node.error(f"site-root {node.value} is outside the repository")
        return path

    def take_options(self, options: Mapping[str, object]) -> None:
        """Options, by the name of their key, beat everything in the file."""
        self._read_options(options)
        if "site_root" in self._options and not os.path.isdir(self._options["site_root"]):
            given = options["site-root"]
            raise CheckError(f"--site-root: {given} is not a folder; build the site first")

    def _read_options(self, options: Mapping[str, object]) -> None:
        for name, value in options.items():
            flag = "--rule" if name == "rules" else f"--{name}"
            self._options |= read_layer(from_python({name: value}, flag), SETTING_KEYS)
        if root := self._options.get("site_root"):
            self._options["site_root"] = os.path.abspath(root.value)

    def settings(self, matched: tuple[bool, ...] = (), rooted: bool = True) -> Settings:
        """With no arguments: what holds for files that no override names."""
        if (matched, rooted) not in self._merged:
            overrides = [
                layer
                for (_, layer), applies in zip(self._overrides, matched, strict=False)
                if applies
            ]
            layers = [self._base, *overrides, self._options]
            merged = {name: value for layer in layers for name, value in layer.items()}
            merged["rules"] = {
                rule: level for layer in layers for rule, level in layer.get("rules", {}).items()
            }
            merged["ignore"] = Ignores(
                tuple(item for layer in layers for item in layer.get("ignore", ()))
            )
            settings = Settings(**merged)
            if settings.site_root and not rooted:
                settings = settings.outside()
            self._merged[matched, rooted] = settings
        return self._merged[matched, rooted]

    def settings_for(self, path: str | None) -> Settings | None:
        """None for a file that is excluded. `path` is None for what is not on disk."""
        if path is None:
            return self.settings(rooted=False)
        matched: tuple[bool, ...] = ()
        if self._exclude or self._overrides:
            name = as_text(relative(path, self._folder))
            if self._exclude.match(name):
                return None
            matched = tuple(globs.match(name) for globs, _ in self._overrides)
        root = self.settings(matched).site_root
        return self.settings(matched, rooted=bool(root and is_inside(path, root)))

    def site_roots(self) -> list[str]:
        """The main `site-root`, and those of the overrides."""
        layers = (
            [self._options]
            if "site_root" in self._options
            else [self._base, *(layer for _, layer in self._overrides)]
        )
        return list(dict.fromkeys(layer["site_root"] for layer in layers if "site_root" in layer))

    def checks_any_pages(self) -> bool:
        """Whether `check-pages` is on, for all files or in an override."""
        layers = [self._base, *(layer for _, layer in self._overrides), self._options]
        return any(layer.get("check_pages") for layer in layers)

    def _top(self) -> str:
        """The config's folder, or else the repository's root."""
        return self._folder if self.path else repository_root(self._folder) or self._folder

    def baseline_path(self) -> str:
        return os.path.join(self._top(), ".sitemap-guard-baseline.tsv")

    def unused_configs(self, paths: Iterable[str]) -> list[str]:
        """Other config files that lie between this one and any of `paths`."""
        top = self._top()
        folders = {
            above for folder in set(map(os.path.dirname, paths)) for above in ancestors(folder)
        }
        return sorted(
            each
            for folder in folders
            if is_inside(folder, top) and folder != top
            for each in configs_in(folder)
        )
