"""Failures that users are meant to read. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, an argument or the installation is not as needed (exit status 2)."""


class RefusalError(Exception):
    """The input is sound, but the verdict is against it (exit status 1)."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, or else all of them."""
    options = sorted(choices)
    nearest = get_close_matches(word.lower(), options, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(options)}"
