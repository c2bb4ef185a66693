"""The error that commands show without a traceback."""

from collections.abc import Collection, Iterable, Sequence


class UserError(Exception):
    """Something the user can put right. The message names the cause and the remedy.

    `options` are the arguments that put it right, which a command shows as its own flags.
    """

    def __init__(self, message: str, *options: str) -> None:
        super().__init__(message)
        self.options = options


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def some_of(names: list[str], limit: int = 5) -> str:
    """List the first few names and count the rest, to keep a message short."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def group_notes(notes: Iterable[tuple[str, str]]) -> list[str]:
    """From pairs of a file's name and a note, one line for each note."""
    names_by_note: dict[str, list[str]] = {}
    for name, note in notes:
        names_by_note.setdefault(note, []).append(name)
    return [f"{some_of(names)}: {note}" for note, names in names_by_note.items()]


def raise_together(errors: Sequence[UserError], limit: int = 3) -> None:
    """Show the first few and count the rest."""
    if errors:
        lines = [str(error) for error in errors[:limit]]
        if len(errors) > limit:
            lines.append(f"There are {len(errors) - limit} more faults.")
        raise UserError("\n".join(lines), *errors[0].options)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise UserError(f"{name}={value!r} is unknown. Use {' or '.join(map(repr, choices))}.")


def first_line(error: BaseException) -> str:
    """A library's reason, without the paragraphs of advice that follow it."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
