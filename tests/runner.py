"""What GitHub's runner makes of a step's output."""

import re


def _decoded(text, *more):
    for escape, character in (("%0D", "\r"), ("%0A", "\n"), *more, ("%25", "%")):
        text = text.replace(escape, character)
    return text


def commands(output):
    """Each command's name, properties and message."""
    found = []
    for line in re.split(r"\r\n|\r|\n", output):
        if command := re.fullmatch(r"\s*::(\S*?)(?: (.*?))?::(.*)", line):
            pairs = (each.split("=", 1) for each in (command[2] or "").split(",") if each)
            properties = {key: _decoded(value, ("%3A", ":"), ("%2C", ",")) for key, value in pairs}
            found.append((command[1], properties, _decoded(command[3])))
        elif "##[" in line:
            found.append((line, {}, ""))
    return found
