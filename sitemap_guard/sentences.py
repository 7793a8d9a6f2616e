"""Make the sentences that users read, in a way that a catalogue can translate.

A message is one whole sentence with named values, such as
`say("The file has {count:,} {count:entry|entries}", count=3)`. The English text is the key in the
Russian catalogue, ru.toml. A count chooses among the forms that `|` separates: two in English, and
in Russian three, as for 1, 2 and 5.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datetime import datetime

LANGUAGES = ["en", "ru"]
# A new thread or process does not inherit this, so whoever starts one must pass it on.
_language = ContextVar("language", default="en")


def language() -> str:
    """Give the code of the language in which `say` speaks."""
    return _language.get()


@contextmanager
def speaking(code: str) -> Iterator[None]:
    before = _language.set(code)
    try:
        yield
    finally:
        _language.reset(before)


@cache
def catalogue(code: str) -> dict[str, str]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), f"{code}.toml"), "rb") as file:
        return tomllib.load(file)


def say(sentence: str, /, **values: object) -> str:
    """Translate a sentence and fill in its values. One that the catalogue lacks stays English."""
    if (code := _language.get()) != "en" and sentence in catalogue(code):
        sentence = catalogue(code)[sentence]
        values = {name: _InRussian(x) for name, x in values.items()}
    elif "|" in sentence:
        values = {name: _Count(x) if isinstance(x, int) else x for name, x in values.items()}
    return sentence.format_map(values) if values else sentence


def later(sentence: str) -> str:
    """Mark a constant as a sentence to translate. Whoever shows it passes it to `say`."""
    return sentence


_MONTHS = later(
    "January February March April May June July August September October November December"
)


def date_in_words(moment: "datetime") -> str:
    """Write a moment that is in UTC. The locale has no say."""
    month = say(_MONTHS).split()[moment.month - 1]
    return say(
        "{day} {month} {year}, {time} UTC",
        day=moment.day,
        month=month,
        year=moment.year,
        time=f"{moment:%H:%M}",
    )


def and_list(names: Sequence[str]) -> str:
    """Join names as in "Netlify and Vercel"."""
    if len(names) < 2:
        return "".join(names)
    return say("{first} and {rest}", first=names[0], rest=and_list(names[1:]))


class _Count(int):
    def __format__(self, spec: str) -> str:
        if "|" not in spec:
            return super().__format__(spec)
        singular, plural = spec.split("|")
        return singular if self == 1 else plural


class _InRussian:
    """A value in a Russian sentence, where 1,234.5 is written 1 234,5."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __format__(self, spec: str) -> str:
        if not isinstance(number := self._value, int | float):
            return format(self._value, spec)
        if "|" not in spec:
            return format(number, spec).replace(",", " ").replace(".", ",")
        one, few, many = spec.split("|")
        if 11 <= number % 100 <= 14:
            return many
        return one if number % 10 == 1 else few if 2 <= number % 10 <= 4 else many
