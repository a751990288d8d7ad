"""Errors that users read. Each message gives the cause and the remedy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """The input cannot be used as it is."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
        self.file: str | None = None

    def __str__(self) -> str:
        return f"{self.file}: {self.message}" if self.file else self.message


class Question(InputError):
    """The input can be read in more than one way; the reading option `option` settles it.

    `choices` maps each possible value to its description, and is empty where the answer is free text.
    """

    def __init__(self, message: str, option: str, choices: Mapping[str, str] | None = None, example: str = "") -> None:
        super().__init__(message)
        self.option = option
        self.choices = dict(choices or {})
        self.example = example

    def remedy(self, prefix: str = "", quote: Callable[[str], str] = str) -> str:
        """How to answer from a command line or a notebook."""
        key = f"{prefix}{self.option}"
        if not self.choices:
            return f"Set {key}, such as {key}={quote(self.example)}."
        values = [quote(choice) for choice in self.choices]
        if len(values) > 4:
            return f"Set {key} to one of: {', '.join(values[:40])}{', …' if len(values) > 40 else ''}."
        return "Set " + " or ".join(f"{key}={value}" for value in values) + "."


class NoRoom(InputError):
    """The input is sound, but the disk, a quota or the queue is full."""


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


@contextmanager
def reading(file: str) -> Iterator[None]:
    """Name `file` in any input error raised inside."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise
