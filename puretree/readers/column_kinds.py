"""Decide what a column of text holds, and whether a tree could learn anything from it."""

import re
from collections import defaultdict

from puretree.readers.text_column import TextColumn, in_other_notations

FEW_VALUES = 10
NEVER_REPEATS_ROWS = 20

_CODE = re.compile(r"0\d+")
_OPEN_END = re.compile(r"\d+ ?(\+|plus|(or )?more)")
_BOUND = re.compile(r"[<>~≤≥]=? ?-?[\d.]+")
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|row[\W_]?(names?|id)|unnamed: 0)|.*[a-z](Id|ID)|")
_COUNTER = re.compile(r"(?i)index|idx|#|row|(.*[\W_]|s|sr|row)?n[or]\.?|.{4,}id|.*(number|[\W_]num)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?i)(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{{4}}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([T ,]+\d\d?:\d\d.*)?"
)
_DRESSED_NUMBER = re.compile(r"([-+]?[$€£¥]? ?)-?\d[\d.,]*( ?[^\d]{0,12})")


def holds_numbers(column: TextColumn) -> bool:
    """Say whether a column is meant to hold numbers, even if some of its cells are not numbers."""
    if _holds_codes(column):
        return False
    dressed = {*in_other_notations(column.strays), *_with_the_usual_unit(column.strays)}
    if len(column.numbers) > FEW_VALUES:
        dressed.update(filter(_BOUND.fullmatch, column.strays))
    numbers, strays = [*column.numbers, *dressed], [text for text in column.strays if text not in dressed]
    if not numbers or not strays:
        return bool(numbers)
    good, bad = column.count(numbers), column.count(strays)
    if len(numbers) > FEW_VALUES:  # Too many values to be a scale such as 2, 3, 4, 5more.
        return len(strays) <= 5 or 4 * bad <= good
    if all(map(_OPEN_END.fullmatch, strays)):
        return False
    has_fractions = any(number % 1 for number in column.numbers.values())
    look_like_accidents = has_fractions or bad <= 2 or bad == len(strays) or not any(map(_is_word, strays))
    return 19 * bad <= good or (2 * bad <= good and look_like_accidents)


def _holds_codes(column: TextColumn) -> bool:
    """Whole numbers with leading zeros are codes, unless a rare zero pads a number to no usual width."""
    padded = list(filter(_CODE.fullmatch, column.numbers))
    if not padded or not all(map(str.isdigit, column.numbers)):
        return False
    others = column.numbers.keys() - padded
    return 19 * column.count(padded) > column.count(others) or max(map(len, padded)) >= min(map(len, others))


def _is_word(text: str) -> bool:
    return text[0] != "#" and any(map(str.isalnum, text))


def _with_the_usual_unit(texts: list[str]) -> list[str]:
    """Return the numbers that carry the most common currency sign or unit, if they are many."""
    by_unit = defaultdict(list)
    for text in texts:
        if (match := _DRESSED_NUMBER.fullmatch(text)) and any(unit := (match[1].strip("+- "), match[2].strip())):
            by_unit[unit].append(text)
    usual = max(by_unit.values(), key=len, default=[])
    return usual if len(usual) > FEW_VALUES else []


def reason_to_skip(column: TextColumn, header: str) -> str | None:
    """Say why a column would only let a tree memorise its rows, or None. `header` is its name in the file."""
    numbers, strays, rows = column.numbers, column.strays, len(column.cells)
    if not numbers and not strays and (not column.texts or rows >= NEVER_REPEATS_ROWS):
        return "it is empty"
    if dates := list(filter(_DATE.fullmatch, strays)):
        if column.count(dates) >= 0.8 * column.count([*strays, *numbers]):
            return "it holds dates"
    elif not strays and len(numbers) > max(1, 0.9 * rows) and _numbers_the_rows(column, header):
        return "it numbers the rows"
    values = [*strays, *numbers]
    if len(values) >= NEVER_REPEATS_ROWS and not holds_numbers(column) and 2 * column.count(values) < 3 * len(values):
        return "it is text that " + "almost " * (column.count(values) > len(values)) + "never repeats"
    return None


def _numbers_the_rows(column: TextColumn, header: str) -> bool:
    values = column.numbers.values()
    named = _IDENTIFIER.fullmatch(header) or (
        _COUNTER.fullmatch(header) and max(values) < min(values) + len(column.cells)
    )
    return bool(named) and column.count(column.numbers) == len(values) and not any(value % 1 for value in values)
