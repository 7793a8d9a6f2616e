"""Values that remember where they were written, whether in YAML, in Python or as an option."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from .. import limits
from ..errors import CheckError, reason
from ..paths import relative

if TYPE_CHECKING:
    import yaml

_DEEPEST = 6
_MOST_NODES = 300_000  # Aliases can make a small file stand for an enormous one.


class Node(NamedTuple):
    """Every scalar is text, so YAML's `off` stays a word. A key with no value holds None."""

    value: "str | list[Node] | dict[str, tuple[Node, Node]] | None"
    where: str

    def error(self, message: str) -> CheckError:
        return CheckError(f"{self.where}: {message}")


def from_python(value: object, where: str) -> Node:
    if isinstance(value, Mapping):
        entries = {str(x): (Node(str(x), where), from_python(value[x], where)) for x in value}
        return Node(entries, where)
    if isinstance(value, list | tuple | set | frozenset):
        return Node([from_python(each, where) for each in value], where)
    return Node(None if value is None else str(value), where)


def from_file(path: str) -> Node:
    import yaml

    name = relative(path)
    try:
        with open(path, "rb") as file:
            data = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise CheckError(f"cannot read the config {name}: {reason(error)}") from error
    if len(data) > limits.CONFIG_BYTES:
        raise CheckError(f"{name}: a config may be at most 1 MiB")
    try:
        root = yaml.compose(data, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise CheckError(_syntax_message(error, name)) from None
    except yaml.reader.ReaderError as error:
        line = data[: error.position].count(b"\n") + 1
        advice = "this is not plain text in UTF-8; save the file as UTF-8"
        raise CheckError(f"{name}:{line}: {advice}") from None
    except (RecursionError, ValueError, OverflowError):
        raise CheckError(f"{name}: this is nested too deep or is not valid YAML") from None
    return _converted(root, name, 0, count(1)) if root else Node(None, name)


def _syntax_message(error: "yaml.MarkedYAMLError", name: str) -> str:
    mark = error.problem_mark or error.context_mark
    words = f"{error.context} {error.problem}"
    lines = (mark.buffer or "").splitlines()[: mark.line + 1] if mark else []
    for number, line in enumerate(lines, 1):
        if re.search(r"(^|[:-]) *\xa0", line):
            return f"{name}:{number}: this line has a no-break space; type a plain one"
    if "alias" in words:
        advice = "a value that starts with * is not text in YAML; quote it"
    elif "'\\t'" in words:
        advice = "YAML does not allow a tab here; use spaces"
    elif "another document" in words:
        advice = "a second --- starts another YAML document; a config has only one"
    elif "escape" in words:
        advice = "a backslash in double quotes is an escape; use forward slashes or single quotes"
    else:
        advice = f"this is not valid YAML: {error.problem}"
    return f"{name}:{mark.line + 1 if mark else 1}: {advice}"


def _converted(node: "yaml.Node", name: str, depth: int, counter: Iterator[int]) -> Node:
    convert = partial(_converted, name=name, depth=depth + 1, counter=counter)
    empty = Node(None, f"{name}:{node.start_mark.line + 1}")
    if depth > _DEEPEST or next(counter) > _MOST_NODES:
        raise empty.error("this is nested too deep or repeated too often")
    if isinstance(node.value, str):
        if any(each == "\0" or "\ud800" <= each <= "\udfff" for each in set(node.value)):
            raise empty.error("this holds an escape that is no character")
        return empty if node.tag.endswith(":null") else Node(node.value, empty.where)
    if node.id == "sequence":  # type: ignore[attr-defined]
        return Node(list(map(convert, node.value)), empty.where)
    entries: dict[str, tuple[Node, Node]] = {}
    for key_node, value_node in node.value:
        key = convert(key_node)
        if not isinstance(key.value, str):
            raise key.error("a key must be a word")
        if (word := key.value.strip().lower()) in entries:
            raise key.error(f"{key.value} is given twice; the first is at {entries[word][0].where}")
        entries[word] = key, convert(value_node)
    return Node(entries, empty.where)
