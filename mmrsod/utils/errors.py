"""`UserError`, which commands show without a traceback, and helpers for writing messages."""

import re
from collections.abc import Collection, Iterable, Sequence

# `Path` turns a URL's "//" into one slash, or into a backslash on Windows.
_URL = re.compile(r"\b((?:https?|s3):[/\\]+)(?:[^\s/\\?]*@)?([^\s?]*)(?:\?\S*)?", re.IGNORECASE)


class UserError(Exception):
    """An error that the user can put right.

    Args:
        message: The cause and the remedy. Any URL in it loses its query and credentials.
        options: The names of the arguments that put it right. A command shows them as its flags.
    """

    def __init__(self, message: str, *options: str) -> None:
        super().__init__(without_url_secrets(message))
        self.options = options


def without_url_secrets(text: str) -> str:
    """Remove the query, the user name and the password from each URL in a text."""
    return _URL.sub(r"\1\2", text)


def count_of(number: int, noun: str) -> str:
    """Return the number with its noun, as in "1 image" and "2 images"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some_of(names: list[str], limit: int = 5) -> str:
    """List the first few names and count the rest, to keep a message short."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def group_warnings(warnings: Iterable[tuple[str, str]]) -> list[str]:
    """Turn pairs of a file name and a warning into one line for each distinct warning."""
    names_by_warning: dict[str, list[str]] = {}
    for name, warning in warnings:
        names_by_warning.setdefault(warning, []).append(name)
    return [f"{some_of(names)}: {warning}" for warning, names in names_by_warning.items()]


def raise_together(errors: Sequence[UserError], limit: int = 3) -> None:
    """Raise one error that shows the first few of `errors` and counts the rest, if any."""
    if errors:
        lines = [str(error) for error in errors[:limit]]
        if len(errors) > limit:
            lines.append(f"There are {len(errors) - limit} more errors.")
        raise UserError("\n".join(lines), *errors[0].options)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse an argument whose value is not one of `choices`."""
    if value not in choices:
        raise UserError(f"{name}={value!r} is unknown. Use {' or '.join(map(repr, choices))}.")


def refuse_empty_strings(**arguments: object) -> None:
    """Refuse any argument that is, or holds, an empty string.

    That is usually an unset variable, and would be taken for "none" or "the current folder".
    """
    for name, value in arguments.items():
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, str) and not item.strip() for item in items):
            raise UserError(f"{name} is an empty string. Give a value, or leave it out.", name)


def first_line(error: BaseException) -> str:
    """Return a library's error message without the paragraphs of advice that follow it."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
