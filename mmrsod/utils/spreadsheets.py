"""Names come from users and files, so each stays plain text in a CSV file."""


def as_cell(value: str | float | None) -> str | float | None:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
