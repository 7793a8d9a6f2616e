"""The exception that reaches callers, and words for what went wrong."""


class CheckError(Exception):
    """The check could not run: bad usage or config, or a fault of the machine. Exit status 2."""


class StoppedError(CheckError):
    """The run cannot go on, but what it has found so far still holds."""


def reason(error: BaseException) -> str:
    """Say what went wrong, without Python's error numbers."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def nearest(word: str, choices: list[str]) -> str | None:
    """Return the choice that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    folded = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word[:100].lower(), folded, n=1, cutoff=0.7)
    return folded[close[0]] if close else None


def did_you_mean(word: str, choices: list[str]) -> str:
    """End a message about an unknown word with the nearest choice, or list a few choices."""
    if close := nearest(word, choices):
        return f"; did you mean {close}?"
    return f"; use one of {', '.join(choices)}" if len(choices) < 12 else ""
