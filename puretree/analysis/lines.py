"""Keep a rule or a row readable, however many features it names."""

from textwrap import fill

WIDEST = 400  # A few rows of a terminal. Ordinary rules stay on one line each, where a search can find them.


def wrapped(line: str) -> str:
    """Continue a very long line on indented ones. Nothing is cut, since half a rule would be a false one."""
    return line if len(line) <= WIDEST else fill(line, WIDEST, subsequent_indent="    ", break_on_hyphens=False)
