"""Keeping users' text from being run as a spreadsheet formula."""

import re

FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+(?:[eE][+-]?\d+)?$)")


def as_text(value: object) -> object:
    """A CSV cell's value, with an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
