"""A finding before it has a line and column."""

from typing import NamedTuple

NO_EDIT = -1


class StoredFinding(NamedTuple):
    """What it lacks is an empty string. It sorts by its place."""

    place: int
    rule: str
    message: str
    url: str
    found: str
    suggestion: str
    repairable: bool
    part: str  # as in a Value
    edit_place: int  # the repair puts `suggestion` in the place of `old` there
    old: str
    cause_path: str  # absolute, and perhaps of a built copy
    cause_line: int
    basis: str  # the value of a Basis
    leads_to: str  # this and the next are as in a Problem
    url_count: int
