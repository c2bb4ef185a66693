"""Checks the arguments that several Python functions share."""

from mmrsod.utils.errors import UserError


def refuse_empty_strings(**arguments: object) -> None:
    """An empty string is usually an unset variable, and would mean "none" or "this folder"."""
    for name, value in arguments.items():
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, str) and not item.strip() for item in items):
            raise UserError(f"{name} is an empty string. Give a value, or leave it out.", name)
