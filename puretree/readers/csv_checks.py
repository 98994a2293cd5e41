"""Signs that a file is not the plain table that it seems to be."""

import re
from collections.abc import Sequence
from math import fsum, isclose

from puretree.base.errors import DataError
from puretree.readers.column_kinds import holds_numbers
from puretree.readers.csv_records import FOOTER_HINT, NO_HEADER_HINT, TITLE_HINT, Sheet
from puretree.readers.text_column import TextColumn, parse_numbers

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")


def check_header(sheet: Sheet, columns: Sequence[TextColumn]) -> None:
    """Refuse a first row that looks like a title or like data."""
    names = sheet.names
    for at, column in enumerate(columns):
        if at and not names[at] and column.texts:
            raise DataError(f"line {sheet.line}: column {at + 1} has no name; name it, or {TITLE_HINT}")
    named = [name for name in names if name]
    if named == [str(at) for at in range(len(named))]:  # How pandas names columns that have no names.
        return
    numeric = [name for name, column in zip(names, columns) if name and column.numbers and holds_numbers(column)]
    recurring = sum(name in column.texts for name, column in zip(names, columns))
    if (numeric and len(parse_numbers(numeric)) == len(numeric)) or 2 * recurring > len(names):
        raise DataError(
            f"line {sheet.line} looks like a row of data, or comes again below; {NO_HEADER_HINT}; if it is "
            "the header, say header=True (--header) and leave out any repeat with skip_lines= (--skip-lines)"
        )


def check_footer(columns: Sequence[TextColumn]) -> None:
    """Refuse a last row whose numbers are the sums of those above."""
    sums = []
    for column in columns:
        last = column.numbers.get(column.cells[-1].strip())
        if last is None or abs(last) > 1e300:
            continue
        if last != max(column.numbers.values()) and min(column.numbers.values()) >= 0:
            sums.append(False)
            continue
        above = [x for x in column.values(column.numbers)[:-1] if x and abs(x) < 1e300]
        sums.append(len(above) >= 10 and isclose(fsum(above), last, rel_tol=1e-4) and min(above) > 0)
    if 2 * sum(sums) > len(sums):
        raise DataError(f"line {columns[0].lines[-1]} holds the totals of the rows above; {FOOTER_HINT}")


def check_decimal_points(sheet: Sheet, columns: Sequence[TextColumn]) -> None:
    """Refuse a file with semicolons, as where the comma is decimal, whose every point could mark thousands."""
    if sheet.delimiter != ";" or not columns or columns[0].options.decimal or columns[0].options.thousands:
        return
    pointed = [(column, text) for column in columns if not column.strays for text in column.numbers if "." in text]
    if pointed and all(_GROUPED.fullmatch(text) for _, text in pointed):
        column, text = pointed[0]
        raise column.fault(
            text,
            "could have a decimal point or a thousands separator; say decimal='.' (--decimal .) or "
            "thousands='.' (--thousands .)",
        )
