"""Cells that a spreadsheet shows as text."""

import re

# Apostrophes that already lead such a cell get one more, so that a reader can always take one away.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(cell: str) -> str:
    """The cell, led by an apostrophe where a spreadsheet would run it as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell
