"""Write docs/rules.md and the config's JSON Schema from the declarations in the source."""

import json
from pathlib import Path

from sitemap_guard.config.keys import HOSTS, OVERRIDE_KEYS, STYLES, TOP_KEYS, Key
from sitemap_guard.report.manual import rules_page
from sitemap_guard.rules.catalog import RULES
from sitemap_guard.sentences import LANGUAGES

PROJECT = Path(__file__).resolve().parent.parent
Schema = dict[str, object]

_TEXT: Schema = {"type": "string", "minLength": 1}
_URL: Schema = {"type": "string", "pattern": r"^[Hh][Tt][Tt][Pp][Ss]?://[^/?#@\s]+(/[^?#\s]*)?$"}


def _some(item: Schema) -> Schema:
    return {"anyOf": [{"type": "array", "items": item}, item]}


def _mapping(properties: dict[str, Schema], *required: str) -> Schema:
    """Any key may be left without a value, unless it is required."""
    return {
        "type": "object",
        "properties": {
            name: schema if name in required else _nullable(schema)
            for name, schema in properties.items()
        },
        "additionalProperties": False,
        **({"required": list(required)} if required else {}),
    }


def _nullable(schema: Schema) -> Schema:
    rest = {key: value for key, value in schema.items() if key != "description"}
    described = {key: value for key, value in schema.items() if key == "description"}
    return {**described, "anyOf": [rest, {"type": "null"}]}


def _keys(keys: dict[str, Key], *required: str) -> Schema:
    return _mapping(
        {name: {"description": key.meaning, **_reference(name)} for name, key in keys.items()},
        *required,
    )


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def config_schema() -> Schema:
    levels = {
        rule.id: {"description": rule.summary, **_reference("error" if rule.stops else "level")}
        for rule in RULES.values()
    }
    ignorable: Schema = {"enum": [rule.id for rule in RULES.values() if not rule.stops]}
    definitions: dict[str, Schema] = {
        "primary-mirror": _URL,
        "verified-origins": _some(_URL),
        "trailing-slash": {"enum": STYLES},
        "site-root": _TEXT,
        "check-pages": {"type": "boolean"},
        "host": {"enum": HOSTS},
        "max-drop": {
            "type": ["string", "number"],
            "pattern": r"^\d+([.,]\d+)?\s*%?$",
            "minimum": 0,
            "maximum": 100,
        },
        "language": {"enum": LANGUAGES},
        "exclude": _some(_TEXT),
        "files": _some(_TEXT),
        "rules": _mapping(levels),
        "ignore": _some(_mapping({"urls": _some(_TEXT), "rules": _some(ignorable)}, "urls")),
        "overrides": _some(_keys(OVERRIDE_KEYS, "files")),
        "level": {"enum": ["error", "warning", "off", True, False]},
        "error": {"enum": ["error", True]},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "sitemap-guard config",
        **_keys(TOP_KEYS),
        "type": ["object", "null"],
        "$defs": definitions,
    }


def generated() -> dict[str, str]:
    return {
        "docs/rules.md": "\n".join(rules_page()) + "\n",
        "docs/config.schema.json": json.dumps(config_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for name, content in generated().items():
        (PROJECT / name).write_text(content, "utf-8", newline="\n")
