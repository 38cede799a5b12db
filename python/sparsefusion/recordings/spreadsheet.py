"""Keeping users' text from being run by a spreadsheet."""


def as_text(cell: str) -> str:
    """Spreadsheets take a cell that starts with one of these signs for a formula, even in quotes."""
    return (
        f"'{cell}"
        if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
        else cell
    )
