"""Make the sentences that users read, in a way that a catalogue can translate.

A message is one whole sentence with named values, such as
`say("The file has {count:,} {count:entry|entries}", count=3)`. The English text is the key in a
catalogue. A count chooses among the forms that `|` separates.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datetime import datetime


def say(sentence: str, /, **values: object) -> str:
    if not values:
        return sentence
    if "|" in sentence:
        values = {name: _Count(x) if isinstance(x, int) else x for name, x in values.items()}
    return sentence.format_map(values)


def later(sentence: str) -> str:
    """Mark a constant as a sentence to translate. Whoever shows it passes it to `say`."""
    return sentence


_MONTHS = later(
    "January February March April May June July August September October November December"
)


def language() -> str:
    """Give the code of the language in which `say` speaks."""
    return "en"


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
