"""The error that commands show without a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


def some_of(names: list[str], limit: int = 5) -> str:
    """List the first few names and count the rest, to keep a message short."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
